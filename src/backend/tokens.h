/* Limited keys, and share links, which the endpoint itself enforces. Needs CAN_ISSUE_TOKENS. */
#pragma once

#include <stdint.h>

#include "backend/jobs.h"
#include "backend/sandboxes.h"

struct grant {
	bool write;
	bool history;         /* a link also shows what came before it */
	uint64_t lifetime_ms; /* 0 leaves it to the endpoint */
	/* The largest size, and the networks, that a key that writes may choose for a sandbox. */
	struct sandbox_settings allowed;
};

struct token {
	const char *id;
	const char *pattern; /* of the sandboxes that it reaches */
	const char *session; /* the one session of a link; otherwise NULL */
	bool write;
	bool history;                    /* as in a grant */
	struct sandbox_settings allowed; /* it has an instance if the endpoint limits the choice */
	uint64_t created_ms, expires_ms; /* since 1970; 0 if unknown */
	const char *secret; /* the key, or the whole link; NULL except when it is new */
};

typedef void tokens_done(void *context, const struct error *error, const struct token *tokens,
                         size_t count);

/* These two give one result. */
void backend_create_token(struct backend *backend, struct scope *scope, const char *pattern,
                          struct grant grant, tokens_done *done, void *context);
void backend_share_session(struct backend *backend, struct scope *scope,
                           const struct job_address *session, struct grant grant, tokens_done *done,
                           void *context);

void backend_list_tokens(struct backend *backend, struct scope *scope, tokens_done *done,
                         void *context);
/* Whoever is connected with it is cut off. */
void backend_revoke_token(struct backend *backend, struct scope *scope, const char *id,
                          backend_done *done, void *context);
