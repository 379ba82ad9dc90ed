#include "backend/drivers/detect.h"

#include <string.h>

#include "backend/drivers/agent/driver.h"
#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge_0_12/driver.h"
#include "backend/drivers/known_kind.h"
#include "backend/drivers/worker/driver.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/request.h"
#include "base/text.h"

enum dialect {
	DIALECT_NONE,
	DIALECT_CREATE_TERMINAL,
	DIALECT_0_12,
};

struct detection {
	int awaited;
	enum dialect dialect;
	struct error failure; /* of the description's route, unless that is simply missing */
};

enum kind {
	KIND_BARE_AGENT,
	KIND_AGENT,
	KIND_WORKER,
	KIND_BRIDGE,
	KIND_LISTING_BRIDGE,
	KIND_0_12,
};

static const struct {
	const char *known_as; /* NULL: never presumed, since connecting starts a container there */
	const struct driver *driver;
} kinds[] = {
	[KIND_BARE_AGENT] = {"bare agent", &bare_agent_driver},
	[KIND_AGENT] = {"agent", &agent_driver},
	[KIND_WORKER] = {"worker", &worker_driver},
	[KIND_BRIDGE] = {"bridge", &bridge_driver},
	[KIND_LISTING_BRIDGE] = {"listing bridge", &listing_bridge_driver},
	[KIND_0_12] = {NULL, &bridge_0_12_driver},
};

static void become(struct call *call, enum kind kind)
{
	known_kind_write(call, kinds[kind].known_as);
	backend_become(call->backend, kinds[kind].driver);
	call_end(call, NULL);
}

static void forget_kind(struct call *call)
{
	known_kind_write(call, NULL);
}

/* So that attaching does not wait a round trip for what was true the last time. */
static void presume_known_kind(struct call *call, const struct error *error, json_t *kinds_by_url)
{
	const char *known = json_get_string(kinds_by_url, call_endpoint(call)->url);
	for (size_t i = 0; known && i < COUNT_OF(kinds); i++)
		if (text_equals(kinds[i].known_as, known))
			backend_presume(call->backend, kinds[i].driver, forget_kind);
}

static void end_no_bridge(struct call *call)
{
	call_fail_advising(call, ERROR_PROTOCOL,
	                   "check its URL: /v1/openapi.json must be found below it",
	                   "endpoint \"%s\" answers, but is no sandbox bridge or agent",
	                   backend_name(call->backend));
}

/* Every 0.12 bridge describes itself, so a healthy one that does not is the later kind. */
static void on_health(struct call *call, const struct reply *reply)
{
	if (json_get_flag(reply->json, "ok"))
		become(call, KIND_BRIDGE);
	else if (reply->status == 0)
		call_end(call, reply->error);
	else
		end_no_bridge(call);
}

static void decide(struct call *call)
{
	struct detection *detection = call->state;
	if (--detection->awaited > 0)
		return;
	if (detection->dialect == DIALECT_CREATE_TERMINAL) {
		become(call, KIND_BRIDGE);
	} else if (detection->dialect == DIALECT_0_12) {
		become(call, KIND_0_12);
	} else if (detection->failure.kind != ERROR_NONE) {
		call_end(call, &detection->failure);
	} else {
		struct request request = {.route = "/health", .from_root = true, .may_fail = true};
		request_send(call, &request, on_health);
	}
}

static bool offers(const json_t *answer, const char *capability)
{
	struct strv offered = {0};
	json_get_strings(answer, "capabilities", &offered);
	bool found = strv_contains(&offered, capability);
	strv_finish(&offered);
	return found;
}

static bool is_agent(const json_t *answer)
{
	static const char *const needed[] = {"list", "names", "signal", "stream", "exec", "fs"};
	for (size_t i = 0; i < COUNT_OF(needed); i++)
		if (!offers(answer, needed[i]))
			return false;
	return true;
}

static void on_capabilities(struct call *call, const struct reply *reply)
{
	if (is_agent(reply->json) && offers(reply->json, "lifecycle"))
		become(call, KIND_WORKER);
	else if (is_agent(reply->json) &&
	         text_equals(json_get_string(reply->json, "server"), "dunemux-agent"))
		become(call, KIND_BARE_AGENT);
	else if (is_agent(reply->json))
		become(call, KIND_AGENT);
	else if (offers(reply->json, "list"))
		become(call, KIND_LISTING_BRIDGE);
	else if (reply->error && reply->status != 404)
		call_end(call, reply->error);
	else
		decide(call);
}

static void on_description(struct call *call, const struct reply *reply)
{
	struct detection *detection = call->state;
	const char *path;
	json_t *unused;
	json_object_foreach (json_object_get(reply->json, "paths"), path, unused) {
		const char *last = strrchr(path, '/');
		if (text_equals(last, "/terminals"))
			detection->dialect = DIALECT_CREATE_TERMINAL;
		else if (text_equals(last, "/pty") && detection->dialect == DIALECT_NONE)
			detection->dialect = DIALECT_0_12;
	}
	if (reply->error && reply->status != 404)
		detection->failure = *reply->error;
	decide(call);
}

static void ask(struct call *call)
{
	struct detection *detection = scope_alloc(call->scope, sizeof(*detection));
	call->state = detection;
	stored_state_load(call, &known_kind_file, presume_known_kind);
	detection->awaited = 2;
	request_send(call, &(struct request){.route = "/capabilities", .may_fail = true},
	             on_capabilities);
	request_send(call, &(struct request){.route = "/openapi.json", .may_fail = true},
	             on_description);
}

static void on_credentials(void *context, const struct error *error, const char *key,
                           const char *const *headers)
{
	struct call *call = context;
	if (error) {
		call_end(call, error);
		return;
	}
	endpoint_set_credentials(call_endpoint(call), key, headers);
	ask(call);
}

static void identify(struct call *call)
{
	struct endpoint *endpoint = call_endpoint(call);
	if (endpoint->fetch_credentials)
		endpoint->fetch_credentials(endpoint->credentials_source, call->scope,
		                            on_credentials, call);
	else
		ask(call);
}

static bool init(struct backend *backend, const struct backend_config *config, struct error *error)
{
	char *url = endpoint_init(backend, config)->url;
	for (size_t end = strlen(url); url[end - 1] == '/'; end--)
		url[end - 1] = '\0';
	return true;
}

const struct driver detecting_driver = {.init = init, .identify = identify};
