/* A bridge cannot list its sandboxes, so we list those that were used from here. */
#include "backend/bridge/operations.h"
#include "backend/drivers.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/links.h"
#include "backend/wire/stock.h"
#include "store/remembered.h"

enum {
	PROBES_AT_ONCE = 8
};

struct census {
	struct call *call;
	struct strv names;
	struct sandbox *sandboxes;
	size_t asked;
	size_t answered;
};

static void release_census(void *context)
{
	struct census *census = context;
	strv_finish(&census->names);
}

static void note_state(struct call *probe, bool running)
{
	struct sandbox *sandbox = probe->state;
	sandbox->state = running ? SANDBOX_RUNNING : SANDBOX_STOPPED;
	call_end(probe, NULL);
}

static void continue_census(struct census *census);

static void on_probed(void *context, const struct error *error)
{
	struct census *census = context;
	/* Trouble with one sandbox leaves its state unknown. Any other is the endpoint's. */
	if (error && error->kind != ERROR_REMOTE && error->kind != ERROR_BUSY) {
		call_end(census->call, error);
		return;
	}
	census->answered++;
	continue_census(census);
}

static void continue_census(struct census *census)
{
	struct call *call = census->call;
	size_t count = census->names.count;
	if (census->answered == count) {
		call_return_sandboxes(call, census->sandboxes, count);
		return;
	}
	while (census->asked < count && census->asked - census->answered < PROBES_AT_ONCE) {
		struct sandbox *sandbox = &census->sandboxes[census->asked++];
		struct call *probe =
			call_begin(call->backend, call->scope, sandbox->name, on_probed, census);
		probe->state = sandbox;
		stock_ask_running(probe, note_state);
	}
}

static void list(struct call *call)
{
	struct census *census = scope_alloc(call->scope, sizeof(*census));
	census->call = call;
	scope_on_destroy(call->scope, release_census, census);
	struct error error;
	if (!remembered_sandboxes(call_endpoint(call)->url, &census->names, &error)) {
		call_end(call, &error);
		return;
	}
	census->sandboxes =
		scope_alloc(call->scope, census->names.count * sizeof(*census->sandboxes));
	for (size_t i = 0; i < census->names.count; i++)
		census->sandboxes[i].name = census->names.items[i];
	sandboxes_sort(census->sandboxes, census->names.count);
	continue_census(census);
}

static void remember_and_return(struct call *call, bool running)
{
	struct sandbox sandbox = {call->sandbox, running ? SANDBOX_RUNNING : SANDBOX_STOPPED};
	struct error error;
	if (remembered_add_sandbox(call_endpoint(call)->url, call->sandbox, &error))
		call_return_sandboxes(call, &sandbox, 1);
	else
		call_end(call, &error);
}

static void return_if_known(struct call *call, bool running)
{
	struct strv names = {0};
	struct error error;
	bool readable = remembered_sandboxes(call_endpoint(call)->url, &names, &error);
	bool known = strv_contains(&names, call->sandbox);
	strv_finish(&names);
	if (!readable)
		call_end(call, &error);
	else if (known || running)
		remember_and_return(call, running);
	else
		stock_end_no_sandbox(call);
}

static void find(struct call *call)
{
	stock_ask_running(call, return_if_known);
}

/* An id needs no making: its container starts with its first job. */
static void create(struct call *call)
{
	if (!stock_refuse_sandbox_options(call))
		stock_ask_running(call, remember_and_return);
}

static void stop(struct call *call)
{
	request_send(call, &(struct request){.method = "DELETE", .route = ""}, reply_ends_call);
}

static void forget(struct call *call, const struct reply *reply)
{
	struct error error;
	bool forgotten = remembered_forget_sandbox(call_endpoint(call)->url, call->sandbox, &error);
	call_end(call, forgotten ? NULL : &error);
}

static void remove_sandbox(struct call *call)
{
	request_send(call, &(struct request){.method = "DELETE", .route = ""}, forget);
}

static const struct sandbox_operations sandbox_operations = {
	.list = list,
	.find = find,
	.create = create,
	.stop = stop,
	.remove = remove_sandbox,
};

const struct driver bridge_driver = {
	.kind = "createTerminal bridge",
	.sandboxes = &sandbox_operations,
	.jobs = &bridge_job_operations,
	.links = &socket_link_operations,
	.process_links = &log_link_operations,
	.files = &bridge_file_operations,
};
