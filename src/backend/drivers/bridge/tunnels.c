#include <stdlib.h>

#include "backend/drivers/bridge/notes.h"
#include "backend/drivers/bridge/tunnels.h"
#include "backend/wire/api_error.h"
#include "backend/wire/sandbox_api.h"
#include "loop/scope.h"

static struct exposure exposure_of(struct call *call, const json_t *note)
{
	return (struct exposure){(int)json_get_integer(note, "port", 1, UINT16_MAX, 0), true,
	                         call_printable(call, json_get_string(note, "name")),
	                         call_printable(call, json_get_string(note, "url"))};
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
	json_t *note = json_pack("{si ss ss*}", "port", wanted_by(call)->port, "url", url, "name",
	                         json_get_string(reply->json, "name"));
	*(struct exposure *)call->state = exposure_of(call, note);
	notes_set(call, &tunnel_notes, note, return_exposure);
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
	notes_forget(call, &tunnel_notes);
}

static void end_with_none(struct call *call)
{
	tunnels_forget(call);
	call_end(call, NULL);
}

static void on_unexposed(struct call *call, const struct reply *reply)
{
	notes_set(call, &tunnel_notes, json_pack("{si}", "port", wanted_by(call)->port), call_end);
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
	const json_t *notes = notes_parse(call, &tunnel_notes, failure, root);
	if (!notes)
		return;
	struct exposure *exposures =
		scope_alloc(call->scope, (json_array_size(notes) + 1) * sizeof(*exposures));
	size_t count = 0;
	for (size_t i = 0; i < json_array_size(notes); i++) {
		exposures[count] = exposure_of(call, json_array_get(notes, i));
		count += exposures[count].url != NULL;
	}
	qsort(exposures, count, sizeof(*exposures), compare_ports);
	call_return_exposures(call, exposures, count);
}

void tunnels_list_unchecked(struct call *call)
{
	stored_state_load(call, &tunnel_notes.file, return_remembered);
}

static void list_if_running(struct call *call, bool running)
{
	(running ? tunnels_list_unchecked : end_with_none)(call);
}

void tunnels_list(struct call *call)
{
	api_ask_running(call, list_if_running);
}
