#include "backend/jobs.h"

#include <string.h>

#include "backend/dispatch.h"
#include "base/text.h"
#include "loop/scope.h"

enum {
	SIGNAL_MAX = 64
};

void backend_list_jobs(struct backend *backend, struct scope *scope, const char *sandbox,
                       jobs_done *done, void *context)
{
	struct call_listener listener = {.jobs = done, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->only_looks = true;
	call_start_inside(call, &backend->jobs.list);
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
	call->wakes = true;
	call->job_options = *options;
	call->job_options.name = scope_strdup(call->scope, options->name);
	call->job_options.writer = scope_strdup(call->scope, options->writer);
	call->job_options.input_file = scope_strdup(call->scope, options->input_file);
	call->job_options.argv = call_copy_strings(call, options->argv);
	call->job_options.directory = scope_strdup(call->scope, options->directory);
	call->job_options.environment = call_copy_strings(call, options->environment);

	struct error error;
	if (check_options(&call->job_options, &error))
		call_start_inside(call, &backend->jobs.start);
	else
		call_refuse(call, &error);
}

static struct call *create_job_call(struct backend *backend, struct scope *scope,
                                    const struct job_address *job, backend_done *done,
                                    void *context)
{
	struct call *call = call_begin(backend, scope, job->sandbox, done, context);
	job_address_copy(call->scope, &call->job, job);
	return call;
}

void backend_rename_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                        const char *name, backend_done *done, void *context)
{
	struct call *call = create_job_call(backend, scope, job, done, context);
	call->name = scope_strdup(call->scope, name);
	struct error error;
	if (job_name_check(name, &error))
		call_start_inside(call, &backend->jobs.rename);
	else
		call_refuse(call, &error);
}

void backend_end_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                     backend_done *done, void *context)
{
	call_start_inside(create_job_call(backend, scope, job, done, context), &backend->jobs.end);
}

static void start_signal(struct call *call, int signal, operation *const *entry)
{
	call->signal = signal;
	if (signal >= 1 && signal <= SIGNAL_MAX) {
		call_start_inside(call, entry);
		return;
	}
	struct error error;
	error_set(&error, ERROR_USAGE, "%d is not a signal: they run from 1 to %d", signal,
	          SIGNAL_MAX);
	call_refuse(call, &error);
}

void backend_signal_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                        int signal, backend_done *done, void *context)
{
	start_signal(create_job_call(backend, scope, job, done, context), signal,
	             &backend->jobs.signal);
}

void backend_signal_pid(struct backend *backend, struct scope *scope, const char *sandbox, int pid,
                        int signal, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, done, context);
	call->pid = pid;
	if (pid > 0) {
		start_signal(call, signal, &backend->jobs.signal_pid);
		return;
	}
	/* To kill(2) these mean whole groups, or everything. */
	struct error error;
	error_set(&error, ERROR_USAGE, "%d is not a pid: they start at 1", pid);
	call_refuse(call, &error);
}

void backend_watch_size(struct backend *backend, struct scope *scope, const struct job_address *job,
                        void (*lines)(void *context, struct span bytes), backend_done *done,
                        void *context)
{
	struct call_listener listener = {.plain = done, .data = lines, .context = context};
	struct call *call = call_create(backend, scope, job->sandbox, listener);
	job_address_copy(call->scope, &call->job, job);
	call_start_inside(call, &backend->jobs.watch_size);
}

void backend_read_past(struct backend *backend, struct scope *scope, const struct job_address *job,
                       uint64_t before_ms, void (*data)(void *context, struct span bytes),
                       backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .data = data, .context = context};
	struct call *call = call_create(backend, scope, job->sandbox, listener);
	job_address_copy(call->scope, &call->job, job);
	call->before_ms = before_ms;
	call_start_inside(call, &backend->jobs.read_past);
}
