#include "backend/drivers/agent/driver.h"
#include "backend/drivers/worker/operations.h"

static bool read_preview(struct call *call, const json_t *object, void *item)
{
	struct exposure *exposure = item;
	*exposure = (struct exposure){
		.port = (int)json_get_integer(object, "port", 1, UINT16_MAX, 0),
		.is_public = json_get_flag(object, "public"),
		.name = worker_read_text(call, object, "name"),
		.url = worker_read_text(call, object, "url"),
	};
	return exposure->port > 0 && exposure->url;
}

static void return_previews(struct call *call, const struct reply *reply, const char *key)
{
	size_t count;
	struct exposure *exposures =
		worker_read_items(call, reply, key, read_preview, sizeof(*exposures), &count);
	if (exposures)
		call_return_exposures(call, exposures, count);
}

static void on_exposed(struct call *call, const struct reply *reply)
{
	return_previews(call, reply, NULL);
}

static void on_listed(struct call *call, const struct reply *reply)
{
	return_previews(call, reply, "previews");
}

static void expose(struct call *call, const struct exposure *wanted)
{
	struct request request = {
		.method = "PUT",
		.route = route_format(call, "/previews/%d", wanted->port),
		.json = json_pack("{s:b, s:o*}", "public", wanted->is_public, "name",
	                          wanted->name ? json_lossy_string(wanted->name) : NULL),
	};
	request_send(call, &request, on_exposed);
}

static void unexpose(struct call *call, int port)
{
	request_send(call,
	             &(struct request){.method = "DELETE",
	                               .route = route_format(call, "/previews/%d", port)},
	             reply_ends_call);
}

static void list(struct call *call)
{
	request_send(call, &(struct request){.route = "/previews"}, on_listed);
}

const struct inspect_operations worker_inspect_operations = {
	.take_census = agent_take_census,
	.connect_port = agent_connect_port,
	.expose = expose,
	.unexpose = unexpose,
	.list_exposures = list,
};
