#include "local/local.h"

#include <stdlib.h>

#include "backend/drivers/agent/driver.h"
#include "backend/drivers/local/driver.h"
#include "backend/wire/api_error.h"
#include "backend/wire/record_link.h"
#include "backend/wire/secrets.h"
#include "base/paths.h"
#include "base/text.h"
#include "local/limits/limits.h"
#include "net/transport/origin.h"
#include "remote/machine.h"

static struct sandbox describe(const struct local_sandbox *local)
{
	return (struct sandbox){local->name,
	                        local->running ? SANDBOX_RUNNING : SANDBOX_STOPPED,
	                        local->settings,
	                        .notice = local->notice,
	                        .report = local->report,
	                        .host_path = local->workspace};
}

static void on_listed(void *context, const struct error *error, const struct local_sandbox *locals,
                      size_t count)
{
	struct call *call = context;
	if (error) {
		call_end(call, error);
		return;
	}
	struct sandbox *sandboxes = scope_alloc(call->scope, count * sizeof(*sandboxes));
	for (size_t i = 0; i < count; i++)
		sandboxes[i] = describe(&locals[i]);
	call_return_sandboxes(call, sandboxes, count);
}

static void on_found(void *context, const struct error *error, const struct local_sandbox *local)
{
	if (error) {
		call_end(context, error);
		return;
	}
	struct sandbox sandbox = describe(local);
	call_return_sandbox(context, &sandbox);
}

void local_end_call(void *context, const struct error *error)
{
	call_end(context, error);
}

static void list(struct call *call)
{
	local_list(call->scope, on_listed, call);
}

static void tell_of_change(void *context)
{
	call_deliver_data(context, span_of(""));
}

static void follow(struct call *call)
{
	if (local_watch(call->scope, tell_of_change, call))
		tell_of_change(call);
	else
		call_fail(call, ERROR_UNSUPPORTED, "the folder of sandboxes cannot be watched");
}

static void find(struct call *call)
{
	local_find(call->scope, call->sandbox, on_found, call);
}

static void create_again(void *context);

static void on_created(void *context, const struct error *error, const struct local_sandbox *local)
{
	if (!call_retry_unlocked(context, error, create_again, context))
		on_found(context, error, local);
}

static void on_made(void *context, const struct sandbox_settings *settings)
{
	call_report_made(context, settings);
}

static void create_again(void *context)
{
	struct call *call = context;
	local_create(call->scope, call->sandbox, call->state, on_made, on_created, call);
}

static void create(struct call *call, const struct sandbox_settings *settings)
{
	call->state = (void *)settings;
	create_again(call);
}

static void change_again(void *context);

static void on_changed(void *context, const struct error *error, const struct local_sandbox *local)
{
	if (!call_retry_unlocked(context, error, change_again, context))
		on_found(context, error, local);
}

static void change_again(void *context)
{
	struct call *call = context;
	local_change(call->scope, call->sandbox, call->state, on_changed, call);
}

static void change(struct call *call, const struct settings_edit *edit)
{
	call->state = (void *)edit;
	change_again(call);
}

static void report(struct call *call)
{
	local_report(call->scope, call->sandbox, on_found, call);
}

static void stop(struct call *call)
{
	local_stop(call->scope, call->sandbox, local_end_call, call);
}

static void remove_sandbox(struct call *call)
{
	local_remove(call->scope, call->sandbox, local_end_call, call);
}

struct approach {
	struct call *call;
	operation *proceed;
	struct origin origin;
};

static void wake(void *context);

static void fail_as_gone(struct call *call, const char *what)
{
	struct error error;
	error_set(&error, ERROR_STOPPED, "sandbox \"%s\" %s, and all that ran in it has ended",
	          call->sandbox, what);
	error_advise(&error, "start it again with: dunemux new %s@local", call->sandbox);
	call_end(call, &error);
}

static void fail_as_stopped(struct call *call)
{
	fail_as_gone(call, "is stopped");
}

static void proceed_to(struct approach *approach, const char *socket_path)
{
	struct call *call = approach->call;
	approach->origin = (struct origin){ORIGIN_SOCKET,
	                                   .socket_path = scope_strdup(call->scope, socket_path)};
	call->origin = &approach->origin;
	approach->proceed(call);
}

static void on_reached(void *context, const struct error *error, const struct local_sandbox *local)
{
	struct approach *approach = context;
	struct call *call = approach->call;
	if (call_retry_unlocked(call, error, wake, approach))
		return;
	if (!error && local->running) {
		proceed_to(approach, local->socket_path);
	} else if (!error && call->takes_records) {
		call->records_folder = scope_strdup(call->scope, local->records);
		approach->proceed(call);
	} else if (!error && call->link) {
		record_link_open(call->link, fail_as_stopped);
	} else if (!error) {
		fail_as_stopped(call);
	} else if (call->link && error->kind == ERROR_NOT_FOUND) {
		fail_as_gone(call, "was removed");
	} else {
		call_end(call, error);
	}
}

static void wake(void *context)
{
	const struct approach *approach = context;
	local_start(approach->call->scope, approach->call->sandbox, NULL, on_reached, context);
}

static void on_machine_reached(void *context, const struct error *error, const char *socket_path)
{
	struct approach *approach = context;
	struct error gone;
	if (error && error->kind == ERROR_STOPPED && approach->call->link) {
		api_error_agent_gone(approach->call, &gone);
		error = &gone;
	}
	if (error)
		call_end(approach->call, error);
	else
		proceed_to(approach, socket_path);
}

static void reach_machine(struct approach *approach)
{
	struct call *call = approach->call;
	char *folder = path_user_directory(USER_STATE), *home = path_expand_home("~");
	struct machine_request request = {folder, home[0] == '/' ? home : "/",
	                                  call->wakes || call->starts_machine};
	machine_reach(call->scope, &request, on_machine_reached, approach);
	free(home);
	free(folder);
}

static void reach(struct call *call, operation *proceed)
{
	struct approach *approach = scope_alloc(call->scope, sizeof(*approach));
	*approach = (struct approach){call, proceed};
	if (text_equals(call->sandbox, MACHINE_SANDBOX))
		reach_machine(approach);
	else if (call->wakes)
		wake(approach);
	else
		local_find(call->scope, call->sandbox, on_reached, approach);
}

static const struct sandbox_operations sandbox_operations = {
	.list = list,
	.follow = follow,
	.find = find,
	.create = create,
	.change = change,
	.report = report,
	.stop = stop,
	.remove = remove_sandbox,
};

const struct driver local_driver = {
	.kind = "local",
	.settings = SETTINGS_OF_LOCAL,
	.lacks_means = limits_lack_means,
	.capabilities = AGENT_CAPABILITIES | CAN_KEEP_FILES | IS_NEARBY | HAS_MACHINE,
	.sandboxes = &sandbox_operations,
	.snapshots = &local_snapshot_operations,
	.network = &local_network_operations,
	AGENT_OPERATIONS,
	.reach = reach,
};
