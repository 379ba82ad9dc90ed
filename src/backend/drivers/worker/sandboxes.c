#include <stdlib.h>
#include <string.h>

#include "backend/drivers/worker/operations.h"
#include "backend/wire/api_error.h"
#include "base/text.h"
#include "loop/scope.h"

struct pages {
	struct sandbox *sandboxes;
	size_t count;
	size_t capacity;
	const char *after; /* what the last request asked to go on from */
};

static bool read_sandbox(struct call *call, const json_t *object, struct sandbox *sandbox)
{
	const char *name = json_get_string(object, "name");
	const char *state = json_get_string(object, "state");
	struct error ignored;
	if (!name || !state || !sandbox_name_check(name, &ignored))
		return false;
	/* One that is starting or stopping has a container, and is paid for. */
	bool stopped = text_equals(state, "stopped");
	*sandbox = (struct sandbox){
		.name = scope_strdup(call->scope, name),
		.state = stopped ? SANDBOX_STOPPED : SANDBOX_RUNNING,
		.settings = worker_read_settings(call, object),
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
	const json_t *page = api_list_of(call, reply->json, "sandboxes");
	size_t count = json_array_size(page);
	if (!page ||
	    call_refuse_long_list(call, pages->count + count, LISTED_ITEMS_MAX, "sandboxes"))
		return;
	pages->sandboxes = xgrow(pages->sandboxes, &pages->capacity, pages->count + count + 1,
	                         sizeof(*pages->sandboxes));
	for (size_t i = 0; i < count; i++) {
		if (!read_sandbox(call, json_array_get(page, i),
		                  &pages->sandboxes[pages->count++])) {
			call_fail_bad_reply(call, "sandboxes");
			return;
		}
	}

	const char *next = json_get_string(reply->json, "next");
	if (!next) {
		sandboxes_sort(pages->sandboxes, pages->count);
		call_return_sandboxes(call, pages->sandboxes, pages->count);
	} else if (count == 0 || (pages->after && strcmp(next, pages->after) <= 0)) {
		call_fail_bad_reply(call, "a list of sandboxes that ends");
	} else {
		pages->after = scope_strdup(call->scope, next);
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
	struct sandbox sandbox;
	if (read_sandbox(call, reply->json, &sandbox))
		call_return_sandbox(call, &sandbox);
	else
		call_fail_bad_reply(call, "a sandbox");
}

static void find(struct call *call)
{
	request_send(call, &(struct request){.route = ""}, on_sandbox);
}

static void create(struct call *call, const struct sandbox_settings *settings)
{
	struct request request = {
		.method = "PUT",
		.route = "",
		.json = sandbox_settings_to_json(settings, SETTINGS_OF_WORKER),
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

static void on_stopped_for_change(struct call *call, const struct reply *reply)
{
	const struct settings_edit *edit = call->state;
	create(call, &edit->set);
}

/* While a sandbox is stopped, the Worker takes a new size, times and record budget alone. */
static bool changes_more(const struct sandbox *sandbox, const struct settings_edit *edit)
{
	struct sandbox_settings others = edit->set,
				after = sandbox_settings_clone(&sandbox->settings);
	others.instance = NULL;
	others.idle_ms = others.max_life_ms = others.record_budget = 0;
	sandbox_settings_merge(&after, &others);
	bool more = edit->unset.count > 0 || edit->no_network ||
	            !sandbox_settings_equal(&after, &sandbox->settings);
	sandbox_settings_finish(&after);
	return more;
}

static void on_found_for_change(struct call *call, const struct reply *reply)
{
	const struct settings_edit *edit = call->state;
	struct request stopping = {.method = "POST",
	                           .route = "/stop",
	                           .may_be_silent = true,
	                           .timeout_ms = WORKER_TIMEOUT_MS};
	struct sandbox sandbox;
	if (!read_sandbox(call, reply->json, &sandbox))
		call_fail_bad_reply(call, "a sandbox");
	else if (changes_more(&sandbox, edit))
		call_fail_advising(
			call, ERROR_UNSUPPORTED,
			"save a snapshot, and start a new sandbox --from it",
			"on the Worker only --instance, --idle, --max-life and --record can change");
	else if (sandbox.state == SANDBOX_STOPPED)
		create(call, &edit->set);
	else if (edit->restart)
		request_send(call, &stopping, on_stopped_for_change);
	else
		call_fail(call, ERROR_BUSY, "sandbox \"%s\" must restart for that", call->sandbox);
}

static void change(struct call *call, const struct settings_edit *edit)
{
	call->state = call_keep(call, edit, sizeof(*edit));
	request_send(call, &(struct request){.route = ""}, on_found_for_change);
}

const struct sandbox_operations worker_sandbox_operations = {
	.list = list,
	.find = find,
	.create = create,
	.change = change,
	.stop = stop,
	.remove = remove_sandbox,
};
