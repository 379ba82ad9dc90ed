#include "backend/tokens.h"

#include "backend/dispatch.h"
#include "loop/scope.h"

DEFINE_START_2(tokens, create, const char *, struct grant)
DEFINE_START_1(tokens, share, struct grant)
DEFINE_START_0(tokens, list)
DEFINE_START_1(tokens, revoke, const char *)

static struct call *call_for_tokens(struct backend *backend, struct scope *scope,
                                    const char *sandbox, tokens_done *done, void *context)
{
	return call_create(backend, scope, sandbox,
	                   (struct call_listener){.tokens = done, .context = context});
}

void backend_create_token(struct backend *backend, struct scope *scope, const char *pattern,
                          struct grant grant, tokens_done *done, void *context)
{
	struct call *call = call_for_tokens(backend, scope, NULL, done, context);
	grant.allowed = sandbox_settings_copy(call->scope, &grant.allowed);
	start_create(call, scope_strdup(call->scope, pattern), grant);
}

void backend_share_session(struct backend *backend, struct scope *scope,
                           const struct job_address *session, struct grant grant, tokens_done *done,
                           void *context)
{
	struct call *call = call_for_tokens(backend, scope, session->sandbox, done, context);
	job_address_copy(call->scope, &call->job, session);
	start_share(call, grant);
}

void backend_list_tokens(struct backend *backend, struct scope *scope, tokens_done *done,
                         void *context)
{
	start_list(call_for_tokens(backend, scope, NULL, done, context));
}

void backend_revoke_token(struct backend *backend, struct scope *scope, const char *id,
                          backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, NULL, done, context);
	start_revoke(call, scope_strdup(call->scope, id));
}
