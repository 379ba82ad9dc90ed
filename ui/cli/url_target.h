/* The URL of one terminal, where `attach` would take a TARGET. */
#pragma once

#include "cli/lookup.h"

/* Whether the operand is a URL, or "-" for one on stdin. */
bool url_target_is(const char *operand);

/* Contacts nothing. Of stdin it reads one line and no more. */
bool url_target_open(struct invocation *invocation, const char *operand, struct found_job *session,
                     struct error *error);
