/* Finding and starting contexts. One is known by its session's command, so nothing is stored. */
#pragma once

#include "client/core/ref.h"

enum {
	CONTEXT_TOKEN_SIZE = 17
};

/* A plain value, whose texts are safe to print. */
struct code_context {
	struct job_ref session;
	char name[NAME_MAX_LENGTH + 1];
	const char *language;           /* static */
	char token[CONTEXT_TOKEN_SIZE]; /* names its folder in the sandbox */
	uint64_t started_ms;
	bool replaces; /* it was started just now, in place of one that is listed as ended */
};

/* The static name of the language that `text` names; or NULL, with ERROR_USAGE. */
const char *code_language(const char *text, struct error *error);

/* False if the job is no context. */
bool context_from_job(const struct sandbox_ref *sandbox, const struct job *job,
                      struct code_context *context);
/* The running job that is the context of that name, or else the last that was; or NULL. */
const struct job *context_find(const struct sandbox_ref *sandbox, const struct job *jobs,
                               size_t count, const char *name, struct code_context *context);

typedef void context_opened(void *context, const struct error *error,
                            const struct code_context *opened);

struct context_request {
	struct sandbox_ref sandbox;
	const char *name, *language; /* as in struct cell_request */
	void (*warn)(void *context, const char *text);
};

/* Finds the context, or starts it. It may not be ready yet: requests wait for that. */
void client_open_context(struct client *client, struct scope *scope,
                         const struct context_request *request, context_opened *done,
                         void *context);
