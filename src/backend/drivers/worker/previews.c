#include "backend/drivers/agent/inspect.h"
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

/* A call that names a port is answered with its preview. */
static void on_previews(struct call *call, const struct reply *reply)
{
	size_t count;
	const char *key = call->inspection.port > 0 ? NULL : "previews";
	struct exposure *exposures =
		worker_read_items(call, reply, key, read_preview, sizeof(*exposures), &count);
	if (exposures)
		call_return_exposures(call, exposures, count);
}

static const char *preview_route(struct call *call)
{
	return route_format(call, "/previews/%d", call->inspection.port);
}

static void expose(struct call *call)
{
	struct request request = {
		.method = "PUT",
		.route = preview_route(call),
		.json = json_pack("{s:b, s:o*}", "public", call->inspection.is_public, "name",
	                          call->name ? json_lossy_string(call->name) : NULL),
	};
	request_send(call, &request, on_previews);
}

static void unexpose(struct call *call)
{
	request_send(call, &(struct request){.method = "DELETE", .route = preview_route(call)},
	             reply_ends_call);
}

static void list(struct call *call)
{
	request_send(call, &(struct request){.route = "/previews"}, on_previews);
}

static void take_census(struct call *call)
{
	agent_inspect_operations.take_census(call);
}

static void connect_port(struct call *call)
{
	agent_inspect_operations.connect_port(call);
}

const struct inspect_operations worker_inspect_operations = {
	.take_census = take_census,
	.connect_port = connect_port,
	.expose = expose,
	.unexpose = unexpose,
	.list_exposures = list,
};
