/* What a sandbox and its gateway each get of its secrets, and of this machine's authorities. */
#pragma once

#include "proto/settings.h"

#define SANDBOX_AUTHORITIES "/run/dunemux/authorities.pem"

/* Fails as a start would, for a secret that has no value. */
bool gateway_setup_check(const struct sandbox_settings *settings, struct error *error);

/* Zero-filled is empty. */
struct gateway_setup {
	json_t *secrets;   /* for the gateway's stdin (gateway/control.h); or NULL */
	char *authorities; /* for the file SANDBOX_AUTHORITIES; or NULL */
};

/* Also adds the placeholders, and the variables that name that file, to `environment`. */
bool gateway_setup_init(struct gateway_setup *setup, const struct sandbox_settings *settings,
                        struct strv *environment, struct error *error);
void gateway_setup_finish(struct gateway_setup *setup);
