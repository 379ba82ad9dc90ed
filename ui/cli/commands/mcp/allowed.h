/* The sandboxes that the user has given to a model. Every tool call passes these checks. */
#pragma once

#include "client/core/ref.h"
#include "proto/settings.h"

struct allowed_pattern {
	struct target target;
	struct backend *backend;
};

struct allowed {
	struct client *client;
	struct allowed_pattern *patterns;
	size_t count;
};

/* `operands` are names or patterns, NULL-terminated. What it fills in goes with `scope`. */
bool allowed_init(struct allowed *allowed, struct client *client, struct scope *scope,
                  const char *const *operands, struct error *error);

bool allowed_includes(const struct allowed *allowed, const struct backend *backend,
                      const char *name);
/*
 * The endpoint and the sandbox that a model means by `text`; it need not exist. NULL if it was not
 * given, with an error that tells nothing of what else there is.
 */
struct backend *allowed_resolve(const struct allowed *allowed, const char *text,
                                struct sandbox_ref *sandbox, struct error *error);
/* Whatever its name, a sandbox with no isolation is the host. `settings` may be NULL. */
bool allowed_check_settings(const struct sandbox_settings *settings, struct error *error);
/* The patterns, with commas between. */
void allowed_describe(const struct allowed *allowed, struct buffer *out);
