#include "support/fake_backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge_0_12/driver.h"
#include "backend/drivers/local/driver.h"
#include "loop/scope.h"

static const char state_owner;

struct fake_sandbox *fake_find_sandbox(const struct fake_backend *fake, const char *name)
{
	LIST_FOR_EACH (struct fake_sandbox, sandbox, &fake->sandboxes, link)
		if (strcmp(sandbox->sandbox.name, name) == 0)
			return sandbox;
	return NULL;
}

struct fake_sandbox *fake_add_sandbox(struct fake_backend *fake, const char *name,
                                      enum sandbox_state state)
{
	struct fake_sandbox *sandbox = fake_find_sandbox(fake, name);
	if (!sandbox) {
		struct scope *scope = backend_scope(fake->backend);
		sandbox = xcalloc(1, sizeof(*sandbox));
		sandbox->sandbox.name = scope_strdup(scope, name);
		list_append(&fake->sandboxes, &sandbox->link);
	}
	sandbox->sandbox.state = state;
	return sandbox;
}

struct fake_job *fake_find_job(const struct fake_backend *fake, const char *sandbox,
                               const char *name)
{
	const struct fake_sandbox *home = fake_find_sandbox(fake, sandbox);
	LIST_FOR_EACH (struct fake_job, job, &fake->jobs, link)
		if (job->sandbox == home &&
		    (strcmp(job->job.name, name) == 0 || strcmp(job->job.id, name) == 0))
			return job;
	return NULL;
}

struct fake_job *fake_add_job(struct fake_backend *fake, const char *sandbox, enum job_kind kind,
                              const char *name)
{
	struct fake_job *job = xcalloc(1, sizeof(*job));
	job->fake = fake;
	job->sandbox = fake_add_sandbox(fake, sandbox, SANDBOX_RUNNING);
	job->job = (struct job){.kind = kind, .cols = 80, .rows = 24, .exit.code = -1};
	job->job.pid = 100 + (int)++fake->jobs_made;
	snprintf(job->job.id, sizeof(job->job.id), "%08x-fake", fake->jobs_made);
	snprintf(job->job.name, sizeof(job->job.name), "%s", name);
	strv_push(&job->job.command, "bash");
	list_append(&fake->jobs, &job->link);
	return job;
}

void fake_remove_job(struct fake_job *job)
{
	fake_release_links(job);
	list_remove(&job->link);
	job_finish(&job->job);
	strv_finish(&job->environment);
	buffer_finish(&job->input);
	free(job);
}

void fake_stop_sandbox(struct fake_backend *fake, const char *name)
{
	struct fake_sandbox *sandbox = fake_add_sandbox(fake, name, SANDBOX_STOPPED);
	LIST_FOR_EACH (struct fake_job, job, &fake->jobs, link)
		if (job->sandbox == sandbox)
			fake_remove_job(job);
}

static struct fake_backend *fake_of(const struct call *call)
{
	return backend_state(call->backend, &state_owner, sizeof(struct fake_backend));
}

static void fail(struct call *call, enum error_kind kind, const char *cause)
{
	struct error error;
	error_set(&error, kind, "%s", cause);
	call_end(call, &error);
}

/* When this or the next two say no, the call has been dealt with. */
static bool accepts(struct call *call)
{
	struct fake_backend *fake = fake_of(call);
	struct error failure = fake->failure;
	fake->requests++;
	if (fake->stalled)
		return false;
	if (failure.kind != ERROR_NONE)
		call_end(call, &failure);
	return failure.kind == ERROR_NONE;
}

static struct fake_sandbox *sandbox_of(struct call *call)
{
	if (!accepts(call))
		return NULL;
	struct fake_sandbox *sandbox = fake_find_sandbox(fake_of(call), call->sandbox);
	if (!sandbox)
		fail(call, ERROR_NOT_FOUND, "no such sandbox");
	return sandbox;
}

struct fake_job *fake_job_of(struct call *call)
{
	struct fake_sandbox *sandbox = sandbox_of(call);
	if (!sandbox)
		return NULL;
	struct fake_job *job = fake_find_job(fake_of(call), call->sandbox, call->job.id);
	if (!job && sandbox->sandbox.state == SANDBOX_STOPPED)
		fail(call, ERROR_STOPPED, "the sandbox has stopped");
	else if (!job)
		fail(call, ERROR_NOT_FOUND, "no such job");
	return job;
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct sandbox *)left)->name, ((const struct sandbox *)right)->name);
}

static void list_sandboxes(struct call *call)
{
	if (!accepts(call))
		return;
	const struct list *all = &fake_of(call)->sandboxes;
	struct sandbox *sandboxes = scope_alloc(call->scope, list_count(all) * sizeof(*sandboxes));
	size_t count = 0;
	LIST_FOR_EACH (struct fake_sandbox, sandbox, all, link)
		sandboxes[count++] = sandbox->sandbox;
	qsort(sandboxes, count, sizeof(*sandboxes), by_name);
	call_return_sandboxes(call, sandboxes, count);
}

static void find_sandbox(struct call *call)
{
	struct fake_sandbox *sandbox = sandbox_of(call);
	if (sandbox)
		call_return_sandbox(call, &sandbox->sandbox);
}

static void create_sandbox(struct call *call, const struct sandbox_settings *settings)
{
	struct fake_backend *fake = fake_of(call);
	if (!accepts(call))
		return;
	struct fake_sandbox *sandbox = fake_find_sandbox(fake, call->sandbox);
	if (!sandbox) {
		sandbox = fake_add_sandbox(fake, call->sandbox, SANDBOX_STOPPED);
		sandbox->sandbox.settings =
			sandbox_settings_copy(backend_scope(fake->backend), settings);
	}
	call_return_sandbox(call, &sandbox->sandbox);
}

static void stop_sandbox(struct call *call)
{
	if (!sandbox_of(call))
		return;
	fake_stop_sandbox(fake_of(call), call->sandbox);
	call_end(call, NULL);
}

static void remove_sandbox(struct call *call)
{
	struct fake_sandbox *sandbox = sandbox_of(call);
	if (!sandbox)
		return;
	fake_stop_sandbox(fake_of(call), call->sandbox);
	list_remove(&sandbox->link);
	free(sandbox);
	call_end(call, NULL);
}

static void list_jobs(struct call *call)
{
	struct fake_sandbox *sandbox = sandbox_of(call);
	if (!sandbox)
		return;
	struct job_list jobs = {0};
	for (enum job_kind kind = JOB_SESSION; kind <= JOB_PROCESS; kind++)
		LIST_FOR_EACH (struct fake_job, job, &fake_of(call)->jobs, link)
			if (job->sandbox == sandbox && job->job.kind == kind)
				job_list_add(&jobs, &job->job);
	call_return_jobs(call, jobs.items, jobs.count);
	job_list_finish(&jobs);
}

static bool name_is_free(const struct call *call, const char *name)
{
	const struct fake_job *holder = fake_find_job(fake_of(call), call->sandbox, name);
	return !holder || holder->job.exited;
}

static void apply_options(struct fake_job *job, const struct job_options *options)
{
	if (options->argv[0]) {
		strv_finish(&job->job.command);
		strv_extend(&job->job.command, options->argv);
	}
	strv_extend(&job->environment, options->environment);
	job->job.cwd = xstrdup(options->directory);
	if (options->cols > 0) {
		job->job.cols = options->cols;
		job->job.rows = options->rows;
	}
}

static void start_job(struct call *call, const struct job_options *options)
{
	struct fake_sandbox *sandbox = sandbox_of(call);
	if (!sandbox)
		return;
	if (options->name && !name_is_free(call, options->name)) {
		fail(call, ERROR_CONFLICT, "that name is taken");
		return;
	}

	char number[16] = "1";
	for (int next = 2; fake_find_job(fake_of(call), call->sandbox, number); next++)
		snprintf(number, sizeof(number), "%d", next);
	fake_of(call)->starts += sandbox->sandbox.state != SANDBOX_RUNNING;
	struct fake_job *job = fake_add_job(fake_of(call), call->sandbox, options->kind,
	                                    options->name ? options->name : number);
	apply_options(job, options);
	call_return_job(call, &job->job);
}

static void rename_job(struct call *call, const char *name)
{
	struct fake_job *job = fake_job_of(call);
	if (!job)
		return;
	if (!name_is_free(call, name)) {
		fail(call, ERROR_CONFLICT, "that name is taken");
		return;
	}
	snprintf(job->job.name, sizeof(job->job.name), "%s", name);
	call_end(call, NULL);
}

static void end_job(struct call *call)
{
	struct fake_job *job = fake_job_of(call);
	if (!job)
		return;
	if (!job->job.exited)
		fake_exit(job, 129);
	fake_remove_job(job);
	call_end(call, NULL);
}

static void signal_job(struct call *call, int signal)
{
	struct fake_job *job = fake_job_of(call);
	if (!job)
		return;
	job->signal = signal;
	call_end(call, NULL);
}

static void signal_pid(struct call *call, int pid, int signal)
{
	if (sandbox_of(call))
		call_end(call, NULL);
}

/* Tells the size once, and never ends. */
static void watch_size(struct call *call)
{
	struct fake_job *job = fake_job_of(call);
	if (!job)
		return;
	char line[32];
	snprintf(line, sizeof(line), "%d %d\n", job->job.rows, job->job.cols);
	call_deliver_data(call, span_of(line));
}

static void list_files(struct call *call, const char *path)
{
	if (sandbox_of(call))
		call_return_files(call, NULL, 0);
}

static const struct sandbox_operations sandbox_operations = {
	.list = list_sandboxes,
	.find = find_sandbox,
	.create = create_sandbox,
	.stop = stop_sandbox,
	.remove = remove_sandbox,
};

static const struct job_operations job_operations = {
	.list = list_jobs,
	.start = start_job,
	.rename = rename_job,
	.end = end_job,
	.signal = signal_job,
	.signal_pid = signal_pid,
	.watch_size = watch_size,
};

static const struct file_operations file_operations = {.list = list_files};

static const struct driver driver = {
	.kind = "fake",
	.sandboxes = &sandbox_operations,
	.jobs = &job_operations,
	.links = &fake_link_operations,
	.files = &file_operations,
};

static void destroy(void *state)
{
	struct fake_backend *fake = state;
	for (struct list *link; (link = list_pop(&fake->jobs));)
		fake_remove_job(CONTAINER_OF(link, struct fake_job, link));
	for (struct list *link; (link = list_pop(&fake->sandboxes));)
		free(CONTAINER_OF(link, struct fake_sandbox, link));
}

struct fake_backend *fake_backend_create(struct loop *loop, const char *name, enum fake_kind kind)
{
	static const struct driver *const models[] = {
		[FAKE_LOCAL] = &local_driver,
		[FAKE_BRIDGE] = &bridge_driver,
		[FAKE_0_12] = &bridge_0_12_driver,
	};
	struct backend *backend = backend_create_with(loop, name, &driver);
	struct fake_backend *fake = backend_state(backend, &state_owner, sizeof(*fake));
	scope_on_destroy(backend_scope(backend), destroy, fake);
	fake->kind = kind;
	list_init(&fake->sandboxes);
	list_init(&fake->jobs);
	list_init(&fake->connections);
	fake->backend = backend;
	fake->driver = driver;
	fake->driver.capabilities = driver_capabilities(models[kind]);
	fake->driver.settings = models[kind]->settings;
	backend_become(backend, &fake->driver);
	return fake;
}
