/* [profile.default], as far as an endpoint can honour it. */
#pragma once

#include "client/core/client.h"
#include "proto/settings.h"

/*
 * Puts it beneath `settings`, less what the profile `chosen` (which may be NULL) turns off. Adds
 * the names of those that the endpoint, whose kind must be known, does not take to `passed_over`.
 */
void defaults_apply(const struct client *client, const struct backend *backend, const char *chosen,
                    struct sandbox_settings *settings, struct strv *passed_over);
