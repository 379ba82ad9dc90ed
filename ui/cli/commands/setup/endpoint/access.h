/* What `endpoint add` and `endpoint key` share: reading how to get in, and reporting the result. */
#pragma once

#include "cli/outcome.h"
#include "client/endpoints/edit.h"

/* Rows of a `struct flag` array. */
#define ACCESS_FLAGS \
	{"key-stdin", 0, NULL, "read the key from standard input"}, \
		{"key-command", 0, "COMMAND", "store no key: run this shell command to get it"}, \
	{ \
		"no-check", 0, NULL, "do not test the endpoint first" \
	}

/*
 * With neither key flag, `question` asks for the key on a terminal, unless it is NULL; an empty
 * answer is no key. What `access` points to lasts as long as the invocation's scope.
 */
bool access_read(struct invocation *invocation, const char *question,
                 struct endpoint_access *access, struct error *error);

/* An endpoint_saved whose context is an outcome. It says what the endpoint was found to be. */
void access_report(void *context, const struct error *error, const struct endpoint_record *record);
