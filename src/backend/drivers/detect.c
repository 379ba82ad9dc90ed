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

struct detection {
	int awaited;
	const struct driver *described; /* by /openapi.json; or NULL */
	struct error failure; /* of the description's route, unless that is simply missing */
};

/* Their names in endpoint-kinds.json. 0.12 is never presumed: connecting starts a container. */
static const struct {
	const char *known_as;
	const struct driver *driver;
} kinds[] = {
	{"bare agent", &bare_agent_driver},
	{"agent", &agent_driver},
	{"worker", &worker_driver},
	{"bridge", &bridge_driver},
	{"listing bridge", &listing_bridge_driver},
};

static void become(struct call *call, const struct driver *driver)
{
	const char *known_as = NULL;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].driver == driver)
			known_as = kinds[i].known_as;
	known_kind_write(call, known_as);
	backend_become(call->backend, driver);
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

/* Every 0.12 bridge describes itself, so a healthy one that does not is the later kind. */
static void on_health(struct call *call, const struct reply *reply)
{
	if (json_get_flag(reply->json, "ok"))
		become(call, &bridge_driver);
	else if (reply->status == 0)
		call_end(call, reply->error);
	else
		call_fail_advising(call, ERROR_PROTOCOL,
		                   "check its URL: /v1/openapi.json must be found below it",
		                   "endpoint \"%s\" answers, but is no sandbox bridge or agent",
		                   backend_name(call->backend));
}

static void decide(struct call *call)
{
	struct detection *detection = call->state;
	if (--detection->awaited > 0)
		return;
	if (detection->described) {
		become(call, detection->described);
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
		become(call, &worker_driver);
	else if (is_agent(reply->json) &&
	         text_equals(json_get_string(reply->json, "server"), "dunemux-agent"))
		become(call, &bare_agent_driver);
	else if (is_agent(reply->json))
		become(call, &agent_driver);
	else if (offers(reply->json, "list"))
		become(call, &listing_bridge_driver);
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
			detection->described = &bridge_driver;
		else if (text_equals(last, "/pty") && !detection->described)
			detection->described = &bridge_0_12_driver;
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
