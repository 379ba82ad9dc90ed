#include <stdlib.h>
#include <string.h>

#include "backend/drivers/worker/operations.h"
#include "backend/wire/api_error.h"
#include "base/text.h"
#include "loop/scope.h"

enum {
	MAX_SANDBOXES = 1000 * 1000
};

struct pages {
	struct sandbox *sandboxes;
	size_t count;
	size_t capacity;
};

static const char *read_hosts(struct call *call, const json_t *object)
{
	struct strv hosts = {0};
	json_get_strings(object, "allowHosts", &hosts);
	char *joined = strv_join(&hosts, ",");
	const char *kept = hosts.count > 0 ? scope_strdup(call->scope, joined) : NULL;
	free(joined);
	strv_finish(&hosts);
	return kept;
}

static struct sandbox_options read_options(struct call *call, const json_t *object)
{
	struct container_options container = {
		.image = worker_read_text(call, object, "image"),
		.instance = worker_read_text(call, object, "instance"),
		.allowed_hosts = read_hosts(call, object),
		.max_life_ms = (uint64_t)json_get_integer(object, "maxLife", 0, INT64_MAX, 0),
	};
	int64_t idle_ms = json_get_integer(object, "idle", 0, INT64_MAX, -1);
	if (idle_ms >= 0)
		container.idle_ms = idle_ms > 0 ? (uint64_t)idle_ms : IDLE_NEVER;
	return (struct sandbox_options){
		.network = json_get_flag(object, "internet") ? SANDBOX_NETWORK_INTERNET
	                                                     : SANDBOX_NETWORK_NONE,
		.from = worker_read_text(call, object, "from"),
		.container = container,
	};
}

static bool read_sandbox(struct call *call, const json_t *object, void *item)
{
	const char *name = json_get_string(object, "name");
	const char *state = json_get_string(object, "state");
	struct error ignored;
	if (!name || !state || !sandbox_name_check(name, &ignored))
		return false;
	struct sandbox *sandbox = item;
	/* One that is starting or stopping has a container, and is paid for. */
	bool stopped = text_equals(state, "stopped");
	*sandbox = (struct sandbox){
		.name = scope_strdup(call->scope, name),
		.state = stopped ? SANDBOX_STOPPED : SANDBOX_RUNNING,
		.options = read_options(call, object),
		.started_ms = stopped ? 0 : worker_read_time(object, "startedAt"),
		.progress = worker_read_text(call, object, "progress"),
		.notice = worker_read_text(call, object, "notice"),
	};
	if (!stopped && !sandbox->progress && !text_equals(state, "running"))
		sandbox->progress = worker_read_text(call, object, "state");
	return true;
}

static void on_page(struct call *call, const struct reply *reply)
{
	struct pages *pages = call->state;
	size_t count;
	struct sandbox *page =
		worker_read_items(call, reply, "sandboxes", read_sandbox, sizeof(*page), &count);
	if (!page)
		return;
	pages->sandboxes =
		xgrow(pages->sandboxes, &pages->capacity, pages->count + count + 1, sizeof(*page));
	memcpy(pages->sandboxes + pages->count, page, count * sizeof(*page));
	pages->count += count;

	const char *next = json_get_string(reply->json, "next");
	if (!next) {
		sandboxes_sort(pages->sandboxes, pages->count);
		call_return_sandboxes(call, pages->sandboxes, pages->count);
	} else if (count == 0 || pages->count > MAX_SANDBOXES ||
	           (call->name && strcmp(next, call->name) <= 0)) {
		call_fail_bad_reply(call, "a list of sandboxes that ends");
	} else {
		call->name = scope_strdup(call->scope, next);
		const char *route =
			route_format(call, "/sandboxes?after=%s", route_escape(call, next));
		request_send(call, &(struct request){.route = route}, on_page);
	}
}

static void release_pages(void *context)
{
	struct pages *pages = context;
	free(pages->sandboxes);
}

static void list(struct call *call)
{
	call->state = scope_alloc(call->scope, sizeof(struct pages));
	scope_on_destroy(call->scope, release_pages, call->state);
	request_send(call, &(struct request){.route = "/sandboxes"}, on_page);
}

static void on_sandbox(struct call *call, const struct reply *reply)
{
	size_t count;
	struct sandbox *sandbox =
		worker_read_items(call, reply, NULL, read_sandbox, sizeof(*sandbox), &count);
	if (sandbox)
		call_return_sandboxes(call, sandbox, count);
}

static void find(struct call *call)
{
	request_send(call, &(struct request){.route = ""}, on_sandbox);
}

static void set_text(json_t *object, const char *key, const char *text)
{
	if (text)
		json_object_set_new(object, key, json_lossy_string(text));
}

static json_t *hosts_as_json(const char *hosts)
{
	json_t *array = json_array();
	char *copy = xstrdup(hosts);
	char *rest = copy;
	for (const char *host; (host = strsep(&rest, ","));)
		json_array_append_new(array, json_lossy_string(host));
	free(copy);
	return array;
}

static json_t *options_as_json(const struct sandbox_options *options)
{
	const struct container_options *container = &options->container;
	json_t *object = json_object();
	set_text(object, "from", options->from);
	set_text(object, "image", container->image);
	set_text(object, "instance", container->instance);
	if (options->network != SANDBOX_NETWORK_UNSPECIFIED)
		json_object_set_new(object, "internet",
		                    json_boolean(options->network == SANDBOX_NETWORK_INTERNET));
	if (container->allowed_hosts)
		json_object_set_new(object, "allowHosts", hosts_as_json(container->allowed_hosts));
	if (container->idle_ms > 0)
		json_object_set_new(object, "idle",
		                    json_integer(container->idle_ms == IDLE_NEVER
		                                         ? 0
		                                         : (json_int_t)container->idle_ms));
	if (container->max_life_ms > 0)
		json_object_set_new(object, "maxLife",
		                    json_integer((json_int_t)container->max_life_ms));
	return object;
}

static void create(struct call *call)
{
	if (call_refuse_options(call, OPTIONS_INTERNET | OPTIONS_SNAPSHOT | OPTIONS_CONTAINER))
		return;
	struct request request = {
		.method = "PUT",
		.route = "",
		.json = options_as_json(&call->sandbox_options),
		.may_be_silent = true,
		.timeout_ms = WORKER_TIMEOUT_MS,
	};
	request_send(call, &request, on_sandbox);
}

static void end_by(struct call *call, const char *method, const char *route)
{
	struct request request = {
		.method = method,
		.route = route,
		.may_be_silent = true,
		.timeout_ms = WORKER_TIMEOUT_MS,
	};
	request_send(call, &request, reply_ends_call);
}

static void stop(struct call *call)
{
	end_by(call, "POST", "/stop");
}

static void remove_sandbox(struct call *call)
{
	end_by(call, "DELETE", "");
}

const struct sandbox_operations worker_sandbox_operations = {
	.list = list,
	.find = find,
	.create = create,
	.stop = stop,
	.remove = remove_sandbox,
};
