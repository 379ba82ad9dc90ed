#include <stdlib.h>

#include "backend/drivers/bridge/tunnels.h"
#include "backend/wire/api_error.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/sandbox_api.h"
#include "base/log.h"
#include "base/text.h"
#include "loop/scope.h"
#include "store/state_file.h"

/* {"tunnels": [{"endpoint": URL, "sandbox", "port", "url", "name"?}]}, the oldest first. */
static const struct state_file tunnels_file = {"tunnels.json", 1};

enum {
	REMEMBERED_LIMIT = 1000,
	EVERY_PORT = 0,
};

struct replacement {
	const struct call *call;
	int port;
	json_t *record; /* NULL only forgets */
};

static int port_of(const json_t *record)
{
	return (int)json_get_integer(record, "port", 1, UINT16_MAX, 0);
}

static bool is_about(const json_t *record, const struct call *call, int port)
{
	return text_equals(json_get_string(record, "endpoint"), call_endpoint(call)->url) &&
	       text_equals(json_get_string(record, "sandbox"), call->sandbox) &&
	       (port == EVERY_PORT || port == port_of(record));
}

static bool check_shape(const json_t *root, struct error *error)
{
	const json_t *records = json_object_get(root, "tunnels");
	return !records || json_is_array(records) ||
	       state_file_damaged(&tunnels_file, "\"tunnels\" is not a list", error);
}

static bool replace_records(void *context, json_t *root, struct error *error)
{
	const struct replacement *replacement = context;
	if (!check_shape(root, error))
		return false;
	if (replacement->record && !json_object_get(root, "tunnels"))
		json_object_set_new(root, "tunnels", json_array());
	json_t *records = json_object_get(root, "tunnels");
	for (size_t i = json_array_size(records); i-- > 0;) {
		if (is_about(json_array_get(records, i), replacement->call, replacement->port))
			json_array_remove(records, i);
	}
	if (replacement->record)
		json_array_append(records, replacement->record);
	if (json_array_size(records) > REMEMBERED_LIMIT)
		json_array_remove(records, 0);
	return true;
}

static bool remember(const struct call *call, int port, json_t *record, struct error *error)
{
	struct replacement replacement = {call, port, record};
	return state_file_update(&tunnels_file, replace_records, &replacement, error);
}

static struct exposure exposure_of(struct call *call, const json_t *record)
{
	return (struct exposure){port_of(record), true,
	                         call_printable(call, json_get_string(record, "name")),
	                         call_printable(call, json_get_string(record, "url"))};
}

static const struct exposure *wanted_by(const struct call *call)
{
	return call->state;
}

static const char *tunnel_route(struct call *call)
{
	return route_format(call, "/tunnel/%d", wanted_by(call)->port);
}

static void on_exposed(struct call *call, const struct reply *reply)
{
	const char *url = json_get_string(reply->json, "url");
	if (!url) {
		call_fail_bad_reply(call, "a tunnel's URL");
		return;
	}
	json_t *record = json_pack("{so ss si ss ss*}", "endpoint",
	                           json_lossy_string(call_endpoint(call)->url), "sandbox",
	                           call->sandbox, "port", wanted_by(call)->port, "url", url, "name",
	                           json_get_string(reply->json, "name"));
	struct exposure exposure = exposure_of(call, record);
	struct error error;
	bool remembered = remember(call, exposure.port, record, &error);
	json_decref(record);
	if (remembered) {
		call_return_exposures(call, &exposure, 1);
		return;
	}
	error_wrap(&error, "the port is public at %s, but that could not be noted", exposure.url);
	call_end(call, &error);
}

static void expose_if_running(struct call *call, bool running)
{
	if (!running) {
		api_end_stopped(call);
		return;
	}
	struct request request = {
		.method = "POST",
		.route = tunnel_route(call),
		.json = wanted_by(call)->name ? json_pack("{so}", "name",
	                                                  json_lossy_string(wanted_by(call)->name))
	                                      : NULL,
	};
	request_send(call, &request, on_exposed);
}

void tunnels_expose(struct call *call, const struct exposure *wanted)
{
	if (wanted->is_public) {
		call->state = call_keep(call, wanted, sizeof(*wanted));
		api_ask_running(call, expose_if_running);
		return;
	}
	struct error error;
	error_set(&error, ERROR_USAGE,
	          "on endpoint \"%s\", anybody who has a port's URL can open it",
	          backend_name(call->backend));
	error_advise(&error, "if that is what you want, add --public");
	call_end(call, &error);
}

void tunnels_forget(const struct call *call)
{
	struct error error;
	json_t *root = state_file_read(&tunnels_file, &error);
	const json_t *records = json_object_get(root, "tunnels");
	bool has_any = false;
	for (size_t i = 0; i < json_array_size(records); i++)
		has_any |= is_about(json_array_get(records, i), call, EVERY_PORT);
	json_decref(root);
	if (has_any && !remember(call, EVERY_PORT, NULL, &error))
		log_debug("%s", error.cause);
}

static void end_with_none(struct call *call)
{
	tunnels_forget(call);
	call_end(call, NULL);
}

static void on_unexposed(struct call *call, const struct reply *reply)
{
	struct error error;
	call_end(call, remember(call, wanted_by(call)->port, NULL, &error) ? NULL : &error);
}

static void unexpose_if_running(struct call *call, bool running)
{
	if (running)
		request_send(call,
		             &(struct request){.method = "DELETE", .route = tunnel_route(call)},
		             on_unexposed);
	else
		end_with_none(call);
}

void tunnels_unexpose(struct call *call, int port)
{
	call->state = call_keep(call, &(struct exposure){.port = port}, sizeof(struct exposure));
	api_ask_running(call, unexpose_if_running);
}

static int compare_ports(const void *left, const void *right)
{
	return ((const struct exposure *)left)->port - ((const struct exposure *)right)->port;
}

static void return_remembered(struct call *call, const json_t *records)
{
	struct exposure *exposures =
		scope_alloc(call->scope, (json_array_size(records) + 1) * sizeof(*exposures));
	size_t count = 0;
	for (size_t i = 0; i < json_array_size(records); i++) {
		const json_t *record = json_array_get(records, i);
		if (is_about(record, call, EVERY_PORT) && json_get_string(record, "url"))
			exposures[count++] = exposure_of(call, record);
	}
	qsort(exposures, count, sizeof(*exposures), compare_ports);
	call_return_exposures(call, exposures, count);
}

void tunnels_list_unchecked(struct call *call)
{
	struct error error;
	json_t *root = state_file_read(&tunnels_file, &error);
	if (root && check_shape(root, &error))
		return_remembered(call, json_object_get(root, "tunnels"));
	else
		call_end(call, &error);
	json_decref(root);
}

static void list_if_running(struct call *call, bool running)
{
	(running ? tunnels_list_unchecked : end_with_none)(call);
}

void tunnels_list(struct call *call)
{
	api_ask_running(call, list_if_running);
}
