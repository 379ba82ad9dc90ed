/* A bridge cannot list its sandboxes, so we list those that were used from here. */
#include "backend/drivers/agent/driver.h"
#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/names.h"
#include "backend/drivers/bridge/notes.h"
#include "backend/drivers/bridge/script.h"
#include "backend/drivers/bridge/script_text.h"
#include "backend/drivers/bridge/tunnels.h"
#include "backend/drivers/bridge/wake.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/links.h"
#include "backend/wire/sandbox_api.h"
#include "base/text.h"

enum {
	PROBES_AT_ONCE = 8
};

struct state_survey {
	struct call *call;
	struct sandbox *sandboxes;
	size_t count;
	size_t asked;
	size_t answered;
};

static void note_state(struct call *probe, bool running)
{
	struct sandbox *sandbox = probe->state;
	sandbox->state = running ? SANDBOX_RUNNING : SANDBOX_STOPPED;
	call_end(probe, NULL);
}

static void continue_state_survey(struct state_survey *survey);

static void on_probed(void *context, const struct error *error)
{
	struct state_survey *survey = context;
	/* Trouble with one sandbox leaves its state unknown. Any other is the endpoint's. */
	if (error && error->kind != ERROR_REMOTE && error->kind != ERROR_BUSY) {
		call_end(survey->call, error);
		return;
	}
	survey->answered++;
	continue_state_survey(survey);
}

static void continue_state_survey(struct state_survey *survey)
{
	struct call *call = survey->call;
	size_t count = survey->count;
	if (survey->answered == count) {
		call_return_sandboxes(call, survey->sandboxes, count);
		return;
	}
	while (survey->asked < count && survey->asked - survey->answered < PROBES_AT_ONCE) {
		struct sandbox *sandbox = &survey->sandboxes[survey->asked++];
		struct call *probe =
			call_begin(call->backend, call->scope, sandbox->name, on_probed, survey);
		probe->state = sandbox;
		api_ask_running(probe, note_state);
	}
}

static void start_survey(struct call *call, struct sandbox *sandboxes, size_t count)
{
	struct state_survey survey = {call, sandboxes, count};
	continue_state_survey(call_keep(call, &survey, sizeof(survey)));
}

static void on_loaded(struct call *call, const struct error *failure, json_t *stored)
{
	sandboxes_handler **next = call->state;
	struct strv names = {0};
	struct error error;
	bool readable =
		!failure && remembered_sandboxes(stored, call_endpoint(call)->url, &names, &error);
	struct sandbox *sandboxes = scope_alloc(call->scope, names.count * sizeof(*sandboxes));
	size_t count = 0;
	for (size_t i = 0; i < names.count; i++)
		if (!call->sandbox || text_equals(names.items[i], call->sandbox))
			sandboxes[count++].name = scope_strdup(call->scope, names.items[i]);
	strv_finish(&names);
	sandboxes_sort(sandboxes, count);

	if (!readable)
		call_end(call, failure ? failure : &error);
	else if (call->sandbox && count == 0)
		api_end_no_sandbox(call);
	else
		(*next)(call, sandboxes, count);
}

void bridge_load_sandboxes(struct call *call, sandboxes_handler *next)
{
	call->state = call_keep(call, &next, sizeof(next));
	stored_state_load(call, &remembered_file, on_loaded);
}

static void list(struct call *call)
{
	bridge_load_sandboxes(call, start_survey);
}

static void return_sandbox(struct call *call, const struct error *error)
{
	if (error)
		call_end(call, error);
	else
		call_return_sandbox(call, call->state);
}

static void remember_and_return(struct call *call, bool running)
{
	struct sandbox sandbox = {call->sandbox, running ? SANDBOX_RUNNING : SANDBOX_STOPPED};
	wake_note_state(call, running);
	call->state = call_keep(call, &sandbox, sizeof(sandbox));
	if (!running)
		tunnels_forget(call);
	names_add_sandbox(call, return_sandbox);
}

static void return_stopped(struct call *call, struct sandbox *sandboxes, size_t count)
{
	remember_and_return(call, false);
}

static void return_if_known(struct call *call, bool running)
{
	if (running)
		remember_and_return(call, true);
	else
		bridge_load_sandboxes(call, return_stopped);
}

static void find(struct call *call)
{
	api_ask_running(call, return_if_known);
}

/* An id needs no making: its container starts with its first job. */
static void create(struct call *call, const struct sandbox_settings *settings)
{
	api_ask_running(call, remember_and_return);
}

static void on_stopped(struct call *call, const struct reply *reply)
{
	wake_note_state(call, false);
	tunnels_forget(call);
	call_end(call, NULL);
}

static void stop(struct call *call)
{
	request_send(call, &(struct request){.method = "DELETE", .route = ""}, on_stopped);
}

static void forget(struct call *call, const struct reply *reply)
{
	wake_note_state(call, false);
	tunnels_forget(call);
	notes_forget(call, &mount_notes);
	names_forget_sandbox(call);
}

static void remove_sandbox(struct call *call)
{
	request_send(call, &(struct request){.method = "DELETE", .route = ""}, forget);
}

/* The bridge starts the container before the process, so the latter's failure does not matter. */
static void on_wake_answered(struct call *call, const struct reply *reply)
{
	call_end(call, text_equals(reply->code, "process_error") ? NULL : reply->error);
}

static void wake_unless_running(struct call *call, bool running)
{
	wake_note_state(call, running);
	if (running) {
		call_end(call, NULL);
		return;
	}
	tunnels_forget(call);
	call->wakes = true;
	struct request request = {
		.method = "POST",
		.route = "/processes",
		.json = json_pack("{s[ssss]}", "argv", "sh", "-c", ":", SCRIPT_NAME),
		.may_fail = true,
	};
	request_send(call, &request, on_wake_answered);
}

static void wake(struct call *call)
{
	api_ask_running(call, wake_unless_running);
}

static void reach(struct call *call, operation *proceed)
{
	if (call->wakes)
		wake_then(call, wake, proceed);
	else
		proceed(call);
}

static void return_woken(struct call *call)
{
	call_return_sandbox(call, call->state);
}

static void report_waking(struct call *call)
{
	struct sandbox sandbox = {call->sandbox, SANDBOX_RUNNING};
	if (wake_found_stopped(call))
		sandbox.notice = "had stopped, and this endpoint keeps no files: it starts empty";
	call->state = call_keep(call, &sandbox, sizeof(sandbox));
	bridge_restore_buckets(call, return_woken);
}

static const struct sandbox_operations sandbox_operations = {
	.list = list,
	.find = find,
	.create = create,
	.stop = stop,
	.remove = remove_sandbox,
	.report_waking = report_waking,
};

#define BRIDGE_OPERATIONS \
	.jobs = &bridge_job_operations, .links = &terminal_link_operations, \
	.process_links = &log_link_operations, .files = &bridge_file_operations, \
	.inspect = &bridge_inspect_operations, .prepare_link = terminal_link_prepare, \
	.reach = reach, .is_settled = scripts_are_settled, .exposures = &exposure_operations

static const struct exposure_operations exposure_operations = {tunnels_expose, tunnels_unexpose,
                                                               tunnels_list};

const struct driver bridge_driver = {
	.kind = "createTerminal bridge",
	.capabilities = WAKEFUL_FOR_JOBS,
	.sandboxes = &sandbox_operations,
	.buckets = &bridge_bucket_operations,
	BRIDGE_OPERATIONS,
};

static void find_among(void *context, const struct error *error, const struct sandbox *sandboxes,
                       size_t count)
{
	struct call *call = context;
	for (size_t i = 0; !error && i < count; i++) {
		if (text_equals(sandboxes[i].name, call->sandbox)) {
			call_return_sandbox(call, &sandboxes[i]);
			return;
		}
	}
	if (error)
		call_end(call, error);
	else
		find(call);
}

static void find_listed(struct call *call)
{
	backend_list_sandboxes(call->backend, call->scope, find_among, call);
}

static const struct sandbox_operations listing_operations = {
	.list = agent_list_sandboxes,
	.find = find_listed,
	.create = create,
	.report_waking = report_waking,
};

const struct driver listing_bridge_driver = {
	.kind = "createTerminal application",
	.capabilities = WAKEFUL_FOR_JOBS,
	.sandboxes = &listing_operations,
	BRIDGE_OPERATIONS,
};
