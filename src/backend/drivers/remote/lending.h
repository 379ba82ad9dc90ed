/*
 * A sandbox's settings may name variables and secrets whose values come from this machine. An ssh
 * host keeps those settings and is not trusted, so it gets only what the user has named for it
 * here.
 */
#pragma once

#include "backend/driver.h"

typedef void items_handler(struct call *call, const json_t *items);

/* The `state` of a call on the host's src/local. The functions below need it. */
struct far_call {
	json_t *arguments;
	items_handler *handler;
	struct lending *lending;
};

/* First: notes the names in `given`, which may be NULL, and reads those that were noted before. */
void lending_start(struct call *call, const struct sandbox_settings *given, operation *next);

/* Takes each bare NAME that the host may not have out of `variables`. */
void lending_filter_variables(const struct call *call, struct strv *variables);

/*
 * If `error` is the host's want of a secret that it may have: returns true, and then adds the value
 * to the call's arguments and runs `again`, or ends the call.
 */
bool lending_add_secret(struct call *call, const struct error *error, operation *again);
