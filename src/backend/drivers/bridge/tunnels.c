#include <stdlib.h>

#include "backend/drivers/bridge/tunnels.h"
#include "backend/wire/api_error.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/sandbox_api.h"
#include "backend/wire/stored_state.h"
#include "base/text.h"
#include "loop/scope.h"

/* {"tunnels": [{"endpoint": URL, "sandbox", "port", "url", "name"?}]}, the oldest first. */
static const struct state_file tunnels_file = {"tunnels.json", 1};

enum {
	REMEMBERED_LIMIT = 1000,
	EVERY_PORT = 0,
};

/* Which records are meant, and what takes their place. */
struct tunnel_change {
	const char *endpoint, *sandbox;
	int port;
	const char *url, *name; /* a NULL `url` only forgets */
};

static int port_of(const json_t *record)
{
	return (int)json_get_integer(record, "port", 1, UINT16_MAX, 0);
}

static bool is_about(const json_t *record, const struct tunnel_change *change)
{
	return text_equals(json_get_string(record, "endpoint"), change->endpoint) &&
	       text_equals(json_get_string(record, "sandbox"), change->sandbox) &&
	       (change->port == EVERY_PORT || change->port == port_of(record));
}

static bool check_shape(const json_t *root, struct error *error)
{
	const json_t *records = json_object_get(root, "tunnels");
	return !records || json_is_array(records) ||
	       state_file_damaged(&tunnels_file, "\"tunnels\" is not a list", error);
}

static bool replace_records(void *context, json_t *root, struct error *error)
{
	const struct tunnel_change *change = context;
	if (!check_shape(root, error))
		return false;
	if (change->url && !json_object_get(root, "tunnels"))
		json_object_set_new(root, "tunnels", json_array());
	json_t *records = json_object_get(root, "tunnels");
	for (size_t i = json_array_size(records); i-- > 0;) {
		if (is_about(json_array_get(records, i), change))
			json_array_remove(records, i);
	}
	if (change->url)
		json_array_append_new(records,
		                      json_pack("{so ss si ss ss*}", "endpoint",
		                                json_lossy_string(change->endpoint), "sandbox",
		                                change->sandbox, "port", change->port, "url",
		                                change->url, "name", change->name));
	if (json_array_size(records) > REMEMBERED_LIMIT)
		json_array_remove(records, 0);
	return true;
}

static struct tunnel_change *change_create(struct scope *scope, const struct call *call, int port)
{
	struct tunnel_change *change = scope_alloc(scope, sizeof(*change));
	*change = (struct tunnel_change){scope_strdup(scope, call_endpoint(call)->url),
	                                 scope_strdup(scope, call->sandbox), port};
	return change;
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

static void return_exposure(struct call *call, const struct error *failure)
{
	if (!failure) {
		call_return_exposures(call, wanted_by(call), 1);
		return;
	}
	struct error error = *failure;
	error_wrap(&error, "the port is public at %s, but that could not be noted",
	           wanted_by(call)->url);
	call_end(call, &error);
}

static void on_exposed(struct call *call, const struct reply *reply)
{
	const char *url = json_get_string(reply->json, "url");
	if (!url) {
		call_fail_bad_reply(call, "a tunnel's URL");
		return;
	}
	struct tunnel_change *change = change_create(call->scope, call, wanted_by(call)->port);
	change->url = scope_strdup(call->scope, url);
	change->name = scope_strdup(call->scope, json_get_string(reply->json, "name"));
	*(struct exposure *)call->state = (struct exposure){
		change->port, true, call_printable(call, change->name), call_printable(call, url)};
	stored_state_change(call, &tunnels_file, replace_records, change, return_exposure);
}

static void request_tunnel(struct call *call)
{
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
		api_require_running(call, request_tunnel);
		return;
	}
	call_fail_advising(call, ERROR_USAGE, "if that is what you want, add --public",
	                   "on endpoint \"%s\", anybody who has a port's URL can open it",
	                   backend_name(call->backend));
}

void tunnels_forget(const struct call *call)
{
	struct scope *scope = scope_create(call->scope);
	stored_state_change_later(scope, &tunnels_file, replace_records,
	                          change_create(scope, call, EVERY_PORT));
}

static void end_with_none(struct call *call)
{
	tunnels_forget(call);
	call_end(call, NULL);
}

static void on_unexposed(struct call *call, const struct reply *reply)
{
	stored_state_change(call, &tunnels_file, replace_records,
	                    change_create(call->scope, call, wanted_by(call)->port), call_end);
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

static void return_remembered(struct call *call, const struct error *failure, json_t *root)
{
	struct error error;
	if (failure || !check_shape(root, &error)) {
		call_end(call, failure ? failure : &error);
		return;
	}
	const json_t *records = json_object_get(root, "tunnels");
	const struct tunnel_change *ours = change_create(call->scope, call, EVERY_PORT);
	struct exposure *exposures =
		scope_alloc(call->scope, (json_array_size(records) + 1) * sizeof(*exposures));
	size_t count = 0;
	for (size_t i = 0; i < json_array_size(records); i++) {
		const json_t *record = json_array_get(records, i);
		if (is_about(record, ours) && json_get_string(record, "url"))
			exposures[count++] = exposure_of(call, record);
	}
	qsort(exposures, count, sizeof(*exposures), compare_ports);
	call_return_exposures(call, exposures, count);
}

void tunnels_list_unchecked(struct call *call)
{
	stored_state_load(call, &tunnels_file, return_remembered);
}

static void list_if_running(struct call *call, bool running)
{
	(running ? tunnels_list_unchecked : end_with_none)(call);
}

void tunnels_list(struct call *call)
{
	api_ask_running(call, list_if_running);
}
