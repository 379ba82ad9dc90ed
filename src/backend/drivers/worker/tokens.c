#include "backend/drivers/worker/operations.h"
#include "backend/wire/endpoint.h"
#include "base/log.h"

static bool read_token(struct call *call, const json_t *object, struct token *token)
{
	*token = (struct token){
		.id = worker_read_text(call, object, "id"),
		.pattern = worker_read_text(call, object, "pattern"),
		.session = worker_read_text(call, object, "session"),
		.write = json_get_flag(object, "write"),
		.history = !json_is_false(json_object_get(object, "history")),
		.allowed = worker_read_settings(call, object),
		.created_ms = worker_read_time(object, "createdAt"),
		.expires_ms = worker_read_time(object, "expiresAt"),
	};
	return token->id && token->pattern;
}

static bool read_new_token(struct call *call, const json_t *object, struct token *token)
{
	const char *secret = worker_read_text(call, object, "token");
	if (!secret || !read_token(call, object, token))
		return false;
	log_mask(secret);
	/* After the #, it is in no request line and no referrer. */
	token->secret =
		call->job.id ? route_format(call, "%s/share/#%s", call_endpoint(call)->url, secret)
			     : secret;
	return true;
}

static void on_issued(struct call *call, const struct reply *reply)
{
	struct token token;
	if (read_new_token(call, reply->json, &token))
		call_return_tokens(call, &token, 1);
	else
		call_fail_bad_reply(call, "a token");
}

/* `body` is taken over. */
static void issue(struct call *call, const char *route, struct grant grant, json_t *body)
{
	json_object_set_new(body, "write", json_boolean(grant.write));
	if (grant.lifetime_ms > 0)
		json_object_set_new(body, "expiresIn", json_integer((json_int_t)grant.lifetime_ms));
	request_send(call, &(struct request){.method = "POST", .route = route, .json = body},
	             on_issued);
}

static void create(struct call *call, const char *pattern, struct grant grant)
{
	json_t *body = sandbox_settings_to_json(&grant.allowed, SETTINGS_OF_WORKER);
	json_object_set_new(body, "pattern", json_lossy_string(pattern));
	issue(call, "/tokens", grant, body);
}

static void share(struct call *call, struct grant grant)
{
	issue(call, route_of_job(call, "/share"), grant,
	      json_pack("{sb}", "history", grant.history));
}

DEFINE_LIST_HANDLER(on_listed, "tokens", token, read_token, call_return_tokens)

static void list(struct call *call)
{
	request_send(call, &(struct request){.route = "/tokens"}, on_listed);
}

static void revoke_token(struct call *call, const char *id)
{
	const char *route = route_format(call, "/tokens/%s", route_escape(call, id));
	request_send(call, &(struct request){.method = "DELETE", .route = route}, reply_ends_call);
}

const struct token_operations worker_token_operations = {create, share, list, revoke_token};
