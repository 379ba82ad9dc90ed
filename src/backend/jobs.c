#include "backend/jobs.h"

#include <string.h>

#include "backend/dispatch.h"
#include "base/text.h"
#include "loop/scope.h"

DEFINE_START_0(jobs, list)
DEFINE_START_0(jobs, follow)
DEFINE_START_1(jobs, start, const struct job_options *)
DEFINE_START_1(jobs, rename, const char *)
DEFINE_START_0(jobs, end)
DEFINE_START_1(jobs, signal, int)
DEFINE_START_2(jobs, signal_pid, int, int)
DEFINE_START_0(jobs, watch_size)
DEFINE_START_1(jobs, read_past, uint64_t)
DEFINE_START_1(jobs, read_record, bool)

enum {
	SIGNAL_MAX = 64
};

static void list_jobs(struct backend *backend, struct scope *scope, const char *sandbox,
                      bool only_running, jobs_done *done, void *context)
{
	struct call_listener listener = {.jobs = done, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->inside = call->only_looks = call->bookkeeping = call->takes_records = true;
	call->only_running = only_running;
	start_list(call);
}

void backend_list_jobs(struct backend *backend, struct scope *scope, const char *sandbox,
                       jobs_done *done, void *context)
{
	list_jobs(backend, scope, sandbox, false, done, context);
}

void backend_list_running_jobs(struct backend *backend, struct scope *scope, const char *sandbox,
                               jobs_done *done, void *context)
{
	list_jobs(backend, scope, sandbox, true, done, context);
}

void backend_follow_jobs(struct backend *backend, struct scope *scope, const char *sandbox,
                         void (*changed)(void *context, struct span bytes), backend_done *done,
                         void *context)
{
	struct call_listener listener = {.plain = done, .data = changed, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->inside = call->bookkeeping = true;
	start_follow(call);
}

/* These travel in JSON, where any other bytes would be changed in silence. */
static bool check_text(const char *text, struct error *error)
{
	if (!text || utf8_valid(span_of(text)))
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" is not UTF-8, so it cannot be sent to a sandbox",
	          text);
	return error_advise(error, "spell such bytes in a shell command, as in: printf '\\377'");
}

static bool check_options(const struct job_options *options, struct error *error)
{
	if (options->name && !job_name_check(options->name, error))
		return false;
	if (options->kind == JOB_PROCESS && !options->argv[0])
		return error_set(error, ERROR_USAGE, "a process needs a command");
	for (const char *const *word = options->argv; *word; word++) {
		if (!check_text(*word, error))
			return false;
	}
	for (const char *const *setting = options->environment; *setting; setting++) {
		if (**setting == '=' || !strchr(*setting, '='))
			return error_set(error, ERROR_USAGE, "\"%s\" is not NAME=value", *setting);
		if (!check_text(*setting, error))
			return false;
	}
	return check_text(options->directory, error);
}

void backend_start_job(struct backend *backend, struct scope *scope, const char *sandbox,
                       const struct job_options *options, job_done *done, void *context)
{
	struct call_listener listener = {.job = done, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->inside = call->wakes = true;
	struct job_options *copy = call_keep(call, options, sizeof(*options));
	copy->name = scope_strdup(call->scope, options->name);
	copy->writer = scope_strdup(call->scope, options->writer);
	copy->input_file = scope_strdup(call->scope, options->input_file);
	copy->argv = call_copy_strings(call, options->argv);
	copy->directory = scope_strdup(call->scope, options->directory);
	copy->environment = call_copy_strings(call, options->environment);

	struct error error;
	if (check_options(copy, &error))
		start_start(call, copy);
	else
		call_refuse(call, &error);
}

static struct call *create_job_call(struct backend *backend, struct scope *scope,
                                    const struct job_address *job, data_listener *data,
                                    backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .data = data, .context = context};
	struct call *call = call_create(backend, scope, job->sandbox, listener);
	call->inside = true;
	job_address_copy(call->scope, &call->job, job);
	return call;
}

void backend_rename_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                        const char *name, backend_done *done, void *context)
{
	struct call *call = create_job_call(backend, scope, job, NULL, done, context);
	call->bookkeeping = true;
	struct error error;
	if (job_name_check(name, &error))
		start_rename(call, scope_strdup(call->scope, name));
	else
		call_refuse(call, &error);
}

void backend_end_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                     backend_done *done, void *context)
{
	struct call *call = create_job_call(backend, scope, job, NULL, done, context);
	call->takes_records = true;
	start_end(call);
}

static bool check_signal(int signal, struct error *error)
{
	return (signal >= 1 && signal <= SIGNAL_MAX) ||
	       error_set(error, ERROR_USAGE, "%d is not a signal: they run from 1 to %d", signal,
	                 SIGNAL_MAX);
}

void backend_signal_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                        int signal, backend_done *done, void *context)
{
	struct call *call = create_job_call(backend, scope, job, NULL, done, context);
	struct error error;
	if (check_signal(signal, &error))
		start_signal(call, signal);
	else
		call_refuse(call, &error);
}

void backend_signal_pid(struct backend *backend, struct scope *scope, const char *sandbox, int pid,
                        int signal, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, done, context);
	call->inside = true;
	struct error error;
	/* To kill(2) the others mean whole groups, or everything. */
	bool is_pid =
		pid > 0 || error_set(&error, ERROR_USAGE, "%d is not a pid: they start at 1", pid);
	if (is_pid && check_signal(signal, &error))
		start_signal_pid(call, pid, signal);
	else
		call_refuse(call, &error);
}

void backend_watch_size(struct backend *backend, struct scope *scope, const struct job_address *job,
                        void (*lines)(void *context, struct span bytes), backend_done *done,
                        void *context)
{
	start_watch_size(create_job_call(backend, scope, job, lines, done, context));
}

void backend_read_past(struct backend *backend, struct scope *scope, const struct job_address *job,
                       uint64_t before_ms, void (*data)(void *context, struct span bytes),
                       backend_done *done, void *context)
{
	start_read_past(create_job_call(backend, scope, job, data, done, context), before_ms);
}

void backend_read_record(struct backend *backend, struct scope *scope,
                         const struct job_address *job, bool newest_only,
                         void (*data)(void *context, struct span record), backend_done *done,
                         void *context)
{
	struct call *call = create_job_call(backend, scope, job, data, done, context);
	call->takes_records = true;
	start_read_record(call, newest_only);
}
