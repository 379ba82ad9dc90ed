#include "backend/drivers/worker/operations.h"

static bool read_preview(struct call *call, const json_t *object, struct exposure *exposure)
{
	*exposure = (struct exposure){
		.port = (int)json_get_integer(object, "port", 1, UINT16_MAX, 0),
		.is_public = json_get_flag(object, "public"),
		.name = worker_read_text(call, object, "name"),
		.url = worker_read_text(call, object, "url"),
	};
	return exposure->port > 0 && exposure->url;
}

static void on_exposed(struct call *call, const struct reply *reply)
{
	struct exposure exposure;
	if (read_preview(call, reply->json, &exposure))
		call_return_exposures(call, &exposure, 1);
	else
		call_fail_bad_reply(call, "a preview");
}

DEFINE_LIST_HANDLER(on_listed, "previews", exposure, read_preview, call_return_exposures)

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

const struct exposure_operations worker_exposure_operations = {expose, unexpose, list};
