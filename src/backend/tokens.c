#include "backend/tokens.h"

#include "backend/dispatch.h"
#include "loop/scope.h"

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
	call->name = scope_strdup(call->scope, pattern);
	call->grant = grant;
	call_start(call, &backend->tokens.create);
}

void backend_share_session(struct backend *backend, struct scope *scope,
                           const struct job_address *session, struct grant grant, tokens_done *done,
                           void *context)
{
	struct call *call = call_for_tokens(backend, scope, session->sandbox, done, context);
	job_address_copy(call->scope, &call->job, session);
	call->grant = grant;
	call_start(call, &backend->tokens.share);
}

void backend_list_tokens(struct backend *backend, struct scope *scope, tokens_done *done,
                         void *context)
{
	call_start(call_for_tokens(backend, scope, NULL, done, context), &backend->tokens.list);
}

void backend_revoke_token(struct backend *backend, struct scope *scope, const char *id,
                          backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, NULL, done, context);
	call->name = scope_strdup(call->scope, id);
	call_start(call, &backend->tokens.revoke);
}
