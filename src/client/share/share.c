#include "client/share/share.h"

#include "backend/tokens.h"
#include "client/core/client.h"
#include "client/share/relay.h"

struct hosted_share {
	struct scope *scope;
	const struct share_callbacks *callbacks;
	void *context;
	struct share_link link;
	bool history;
};

bool share_needs_relay(struct client *client, const struct share_options *options)
{
	struct error unknown;
	struct backend *backend = client_endpoint(client, options->job.sandbox.endpoint, &unknown);
	return options->address || options->certificate || !backend ||
	       !backend_can(backend, CAN_ISSUE_TOKENS);
}

static void on_issued(void *context, const struct error *error, const struct token *token,
                      size_t count)
{
	struct hosted_share *share = context;
	if (error) {
		share->callbacks->ended(share->context, error);
		return;
	}
	share->link.url = scope_strdup(share->scope, token->secret);
	share->link.token_id = scope_strdup(share->scope, token->id);
	if (token->history && !share->history)
		share->link.warnings[0] =
			"this link also shows what came before it, because the Worker is an older one: deploy it again";
	share->callbacks->opened(share->context, &share->link);
}

bool share_start(struct client *client, struct scope *scope, const struct share_options *given,
                 const struct share_callbacks *callbacks, void *context, struct error *error)
{
	struct share_options options = *given;
	if (options.lifetime_ms == 0)
		options.lifetime_ms = (uint64_t)SHARE_DEFAULT_HOURS * 3600 * 1000;
	if (share_needs_relay(client, &options))
		return relay_start(client, scope, &options, callbacks, context, error);

	struct hosted_share *share = scope_alloc(scope, sizeof(*share));
	*share = (struct hosted_share){scope, callbacks, context,
	                               .link.lifetime_ms = options.lifetime_ms,
	                               .history = options.history};
	struct job_address session = job_ref_address(&options.job);
	backend_share_session(client_endpoint(client, options.job.sandbox.endpoint, error), scope,
	                      &session,
	                      (struct grant){.write = options.write,
	                                     .history = options.history,
	                                     .lifetime_ms = options.lifetime_ms},
	                      on_issued, share);
	return true;
}
