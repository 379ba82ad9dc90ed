/* Even asking whether a sandbox runs would start it, so that is asked only to wake it. */
#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/names.h"
#include "backend/drivers/bridge/notes.h"
#include "backend/drivers/bridge/tunnels.h"
#include "backend/drivers/bridge/wake.h"
#include "backend/drivers/bridge_0_12/driver.h"
#include "backend/drivers/bridge_0_12/records.h"

enum {
	WAKE_TIMEOUT_MS = 5 * 60 * 1000,
	/* As long as a socket may take to open: the link's owner tries again. */
	LINK_WAKE_TIMEOUT_MS = 30 * 1000,
};

static void return_remembered(struct call *call, struct sandbox *sandboxes, size_t count)
{
	if (call->sandbox)
		call_return_sandbox(call, sandboxes);
	else
		call_return_sandboxes(call, sandboxes, count);
}

/* A call to list them names no sandbox. */
static void list_or_find(struct call *call)
{
	bridge_load_sandboxes(call, return_remembered);
}

static void return_created(struct call *call, const struct error *error)
{
	if (error)
		call_end(call, error);
	else
		call_return_sandbox(call, &(struct sandbox){.name = call->sandbox});
}

static void create(struct call *call, const struct sandbox_settings *settings)
{
	names_add_sandbox(call, return_created);
}

static void on_stopped(struct call *call, const struct reply *reply)
{
	wake_note_state(call, false);
	records_drop(call, NULL, call_end);
}

static void on_records_dropped(struct call *call, const struct error *error)
{
	if (error)
		call_end(call, error);
	else
		names_forget_sandbox(call);
}

static void on_removed(struct call *call, const struct reply *reply)
{
	notes_forget(call, &mount_notes);
	wake_note_state(call, false);
	records_drop(call, NULL, on_records_dropped);
}

static const struct request deletion = {.method = "DELETE", .route = ""};

static void stop(struct call *call)
{
	request_send(call, &deletion, on_stopped);
}

static void remove_sandbox(struct call *call)
{
	request_send(call, &deletion, on_removed);
}

static const struct sandbox_operations sandbox_operations = {
	.list = list_or_find,
	.find = list_or_find,
	.create = create,
	.stop = stop,
	.remove = remove_sandbox,
	.report_waking = bridge_0_12_report_waking,
};

static void wake(struct call *call)
{
	struct request request = {
		.route = "/running", .may_be_silent = true, .timeout_ms = WAKE_TIMEOUT_MS};
	request_send(call, &request, reply_ends_call);
}

static void wake_for_link(struct call *call)
{
	request_send(call,
	             &(struct request){.route = "/running", .timeout_ms = LINK_WAKE_TIMEOUT_MS},
	             reply_ends_call);
}

static void reach(struct call *call, operation *proceed)
{
	if (call->bookkeeping || (call->link && call->link->options.passive))
		proceed(call);
	else
		wake_then(call, call->link ? wake_for_link : wake, proceed);
}

static void expose_awake(struct call *call)
{
	tunnels_expose(call, call->state);
}

static void expose(struct call *call, const struct exposure *wanted)
{
	call->state = call_keep(call, wanted, sizeof(*wanted));
	if (wanted->is_public)
		reach(call, expose_awake);
	else
		tunnels_expose(call, wanted); /* which refuses, with no request */
}

static const struct exposure_operations exposure_operations = {expose, tunnels_unexpose,
                                                               tunnels_list_unchecked};

const struct driver bridge_0_12_driver = {
	.kind = "0.12 bridge",
	.capabilities = WAKEFUL_FOR_CLIENTS,
	.sandboxes = &sandbox_operations,
	.jobs = &bridge_0_12_job_operations,
	.links = &bridge_0_12_session_link_operations,
	.process_links = &bridge_0_12_process_link_operations,
	.files = &bridge_file_operations,
	.inspect = &bridge_inspect_operations,
	.buckets = &bridge_bucket_operations,
	.exposures = &exposure_operations,
	.reach = reach,
	.is_settled = scripts_are_settled,
};
