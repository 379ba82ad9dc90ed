/* Each call is one job on a thread, since locks, disks and dying processes all take their time. */
#include "local/local.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/log.h"
#include "base/paths.h"
#include "local/lifecycle.h"
#include "local/settings.h"
#include "proto/target.h"

struct call;
typedef bool (*call_operation)(struct call *call, struct folder *folder, const struct work *work);

struct call {
	call_operation operation; /* on the named sandbox */
	char *name;
	bool may_create;
	struct local_settings wanted;
	union {
		local_callback plain;
		local_sandbox_callback sandbox;
		local_list_callback list;
	} done;

	bool succeeded;
	struct error error;
	struct local_sandbox sandbox;
	struct local_sandbox *sandboxes;
	size_t count;
};

static struct call *call_create(const char *name, call_operation operation,
                                const struct local_settings *wanted)
{
	struct call *call = xcalloc(1, sizeof(*call));
	call->name = xstrdup(name);
	call->operation = operation;
	call->may_create = wanted != NULL;
	if (wanted) {
		call->wanted = *wanted;
		call->wanted.directory = xstrdup(wanted->directory);
	}
	return call;
}

static void call_destroy(void *job)
{
	struct call *call = job;
	for (size_t i = 0; i < call->count; i++)
		lifecycle_release(&call->sandboxes[i]);
	free(call->sandboxes);
	lifecycle_release(&call->sandbox);
	settings_finish(&call->wanted);
	free(call->name);
	free(call);
}

static const struct error *error_of(const struct call *call)
{
	if (call->succeeded)
		return NULL;
	log_debug("local: %s", call->error.cause);
	return &call->error;
}

static void report_plain(void *context, void *job)
{
	const struct call *call = job;
	call->done.plain(context, error_of(call));
}

static void report_sandbox(void *context, void *job)
{
	const struct call *call = job;
	call->done.sandbox(context, error_of(call), call->succeeded ? &call->sandbox : NULL);
}

static void report_list(void *context, void *job)
{
	const struct call *call = job;
	call->done.list(context, error_of(call), call->sandboxes, call->count);
}

/* Takes `parent` over. */
static void run_in(char *parent, struct call *call, const struct work *work)
{
	struct folder folder;
	folder_init(&folder, parent, call->name);
	call->succeeded = call->operation(call, &folder, work);
	folder_finish(&folder);
	free(parent);
}

static void run_named(void *job, const struct work *work)
{
	struct call *call = job;
	if (sandbox_name_check(call->name, &call->error))
		run_in(folder_parent(), call, work);
}

/* Away from the real sandboxes, so that no listing ever shows it. */
static void run_aside(void *job, const struct work *work)
{
	struct call *call = job;
	char *parent = path_runtime_directory(&call->error);
	if (parent)
		run_in(parent, call, work);
}

static void run_list(void *job, const struct work *work)
{
	struct call *call = job;
	struct strv names = {0};
	char *parent = folder_parent();
	call->succeeded = folder_list(&names, &call->error);
	call->sandboxes = xcalloc(names.count + 1, sizeof(*call->sandboxes));
	for (size_t i = 0; i < names.count; i++) {
		struct folder folder;
		struct error ignored;
		folder_init(&folder, parent, names.items[i]);
		if (lifecycle_inspect(&folder, &call->sandboxes[call->count], &ignored))
			call->count++;
		folder_finish(&folder);
	}
	free(parent);
	strv_finish(&names);
}

static bool find(struct call *call, struct folder *folder, const struct work *work)
{
	return lifecycle_inspect(folder, &call->sandbox, &call->error) && !call->sandbox.damage;
}

static bool start(struct call *call, struct folder *folder, const struct work *work)
{
	return lifecycle_start(folder, call->may_create ? &call->wanted : NULL, work,
	                       &call->sandbox, &call->error);
}

static bool stop(struct call *call, struct folder *folder, const struct work *work)
{
	return lifecycle_stop(folder, work, &call->error);
}

static bool discard(struct call *call, struct folder *folder, const struct work *work)
{
	return lifecycle_remove(folder, work, &call->error);
}

static bool try_out(struct call *call, struct folder *folder, const struct work *work)
{
	return start(call, folder, work) && discard(call, folder, work);
}

static const struct work_type plain_call = {run_named, report_plain, call_destroy};
static const struct work_type sandbox_call = {run_named, report_sandbox, call_destroy};

void local_list(struct scope *scope, local_list_callback done, void *context)
{
	static const struct work_type type = {run_list, report_list, call_destroy};
	struct call *call = call_create(NULL, NULL, NULL);
	call->done.list = done;
	work_start(scope, &type, call, context);
}

void local_find(struct scope *scope, const char *name, local_sandbox_callback done, void *context)
{
	struct call *call = call_create(name, find, NULL);
	call->done.sandbox = done;
	work_start(scope, &sandbox_call, call, context);
}

void local_start(struct scope *scope, const char *name, const struct local_settings *wanted,
                 local_sandbox_callback done, void *context)
{
	struct call *call = call_create(name, start, wanted);
	call->done.sandbox = done;
	work_start(scope, &sandbox_call, call, context);
}

void local_stop(struct scope *scope, const char *name, local_callback done, void *context)
{
	struct call *call = call_create(name, stop, NULL);
	call->done.plain = done;
	work_start(scope, &plain_call, call, context);
}

void local_remove(struct scope *scope, const char *name, local_callback done, void *context)
{
	struct call *call = call_create(name, discard, NULL);
	call->done.plain = done;
	work_start(scope, &plain_call, call, context);
}

void local_check(struct scope *scope, const struct local_settings *settings, local_callback done,
                 void *context)
{
	static const struct work_type type = {run_aside, report_plain, call_destroy};
	char name[] = "check-00000000";
	char *digits = strchr(name, '0');
	random_hex(digits, strlen(digits) + 1);
	struct call *call = call_create(name, try_out, settings);
	call->done.plain = done;
	work_start(scope, &type, call, context);
}
