#include "client/start/start.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/link.h"
#include "base/digest.h"
#include "client/core/announcements.h"
#include "client/core/match.h"
#include "client/core/task.h"
#include "client/start/defaults.h"
#include "client/start/variables.h"

enum {
	STEP_INTERVAL_MS = 1000,
	/* An agent writes its history out in one go, which for this many takes some 50 ms. */
	KEPT_LINES_LIMIT = 100000,
};

/* A new sandbox's --dir is recorded while that starts. The later of the two to end goes on. */
struct early_record {
	unsigned awaited; /* of the two; 0 if there is no such record */
	struct sandbox sandbox;
	struct error error; /* of the sandbox's start */
};

struct start {
	struct task task;
	struct start_request request; /* with every string copied */
	struct strv argv;
	struct strv environment;
	char writer[WRITER_SIZE];
	bool is_new, was_running; /* the sandbox */
	bool has_store;           /* this machine keeps something about its files */
	bool found_restarted;
	struct early_record early;
	struct loop_timer *step_timer;
	char step[128]; /* the last that the endpoint told of */
	job_resolved *done;
};

static void start_failed(struct task *task, const struct error *error)
{
	((struct start *)task)->done(task->context, error, NULL, NULL);
}

static void start_release(void *context)
{
	struct start *start = context;
	strv_finish(&start->argv);
	strv_finish(&start->environment);
}

static void copy_request(struct start *start, const struct start_request *request)
{
	struct scope *scope = start->task.scope;
	const struct config *config = client_config(start->task.client);
	scope_on_destroy(scope, start_release, start);

	strv_extend(&start->argv, request->job.argv);
	if (start->argv.count == 0 && request->job.kind == JOB_SESSION)
		strv_extend(&start->argv, strv_items(&config->shell.words));
	strv_extend(&start->environment, request->job.environment);

	start->request = *request;
	start->request.settings = sandbox_settings_copy(scope, &request->settings);
	start->request.profile = scope_strdup(scope, request->profile);
	start->request.job.name = scope_strdup(scope, request->job.name);
	start->request.job.directory = scope_strdup(scope, request->job.directory);
	start->request.job.input_file = scope_strdup(scope, request->job.input_file);
	start->request.job.argv = strv_items(&start->argv);
	start->request.job.history_lines = MIN(config->scrollback, KEPT_LINES_LIMIT);
	start->request.job.found_restarted = &start->found_restarted;
	random_hex(start->writer, sizeof(start->writer));
	start->request.job.writer = request->followed ? start->writer : NULL;
}

/* Returns false if the listener cancelled the start. */
static bool tell(struct start *start, void (*listener)(void *context, const char *text),
                 const char *before, const char *after)
{
	if (!listener)
		return true;
	struct buffer text = {0};
	buffer_printf(&text, "%s%s%s", before, task_sandbox_text(&start->task).text, after);

	struct scope_guard guard;
	scope_guard_begin(&guard, start->task.scope);
	listener(start->task.context, buffer_text(&text));
	buffer_finish(&text);
	return scope_guard_end(&guard);
}

static void succeed(struct start *start, const struct job *job)
{
	struct task *task = &start->task;
	struct job_ref ref = job_ref_make(&task->sandbox, job->kind, job->id);
	scope_detach(task->scope);
	start->done(task->context, NULL, &ref, job);
	scope_destroy(task->scope);
}

static void job_started(void *context, const struct error *error, const struct job *job)
{
	struct start *start = context;
	struct task *task = &start->task;
	client_announce_change(task->client, &task->sandbox);
	if (error) {
		task_end(task, error);
		return;
	}
	struct job_ref ref = job_ref_make(&task->sandbox, job->kind, job->id);
	client_note_started(task->client, &ref, start->request.job.writer);
	if (!start->found_restarted ||
	    tell(start, start->request.warn, "sandbox ", " was restarted, and came back empty"))
		succeed(start, job);
}

static void start_job(void *context, const struct error *error, const struct strv *notices)
{
	struct start *start = context;
	struct task *task = &start->task;
	if (error) {
		client_announce_change(task->client, &task->sandbox);
		task_end(task, error);
		return;
	}
	for (size_t i = 0; notices && i < notices->count; i++) {
		char notice[1024];
		snprintf(notice, sizeof(notice), ": %s", notices->items[i]);
		if (!tell(start, start->request.warn, "sandbox ", notice))
			return;
	}
	backend_start_job(task->backend, task->scope, task->sandbox.name, &start->request.job,
	                  job_started, start);
}

static struct copy_request copy_wanted(const struct start *start)
{
	const struct start_request *request = &start->request;
	return (struct copy_request){start->task.sandbox, request->settings.copy,
	                             strv_items(&request->settings.includes),
	                             request->from_checkpoint};
}

/* Also with no --copy, since no job is to start in a copy that was cut off. */
static void make_copy(struct start *start)
{
	struct task *task = &start->task;
	struct copy_request copy = copy_wanted(start);
	if (!copy.folder && !start->has_store)
		start_job(start, NULL, NULL);
	else if (!copy.folder || !start->is_new ||
	         tell(start, start->request.progress, "copying the project into ", ""))
		client_prepare_copy(task->client, task->scope, &copy,
		                    start->is_new && start->has_store, start_job, start);
}

static void store_was_checked(void *context, const struct error *error,
                              const struct copy_request *checked, bool has_store)
{
	((struct start *)context)->has_store = has_store;
	make_copy(context);
}

/* `sandbox` may be NULL. */
static void complete_job(struct start *start, const struct sandbox *sandbox)
{
	const char *shell = sandbox ? variables_shell(&sandbox->settings.environment) : NULL;
	if (start->argv.count == 0 && shell && shell[0])
		strv_push(&start->argv, shell);
	start->request.job.argv = strv_items(&start->argv);
	variables_complete(&start->environment, start->request.job.kind,
	                   sandbox ? &sandbox->settings : NULL);
	start->request.job.environment = strv_items(&start->environment);
}

/* `sandbox` may be NULL. */
static void prepare_files(struct start *start, const struct sandbox *sandbox)
{
	struct task *task = &start->task;
	complete_job(start, sandbox);
	bool is_here = sandbox && sandbox->host_path;
	if (is_here && sandbox->settings.directory && !start->was_running)
		client_record_shared_folder(task->client, task->scope, &task->sandbox,
		                            &sandbox->settings, start_job, start);
	else if (start->request.create)
		make_copy(start);
	else if (is_here && !sandbox->settings.copy)
		start_job(start, NULL, NULL);
	else
		client_check_copy(task->scope, &(struct copy_request){task->sandbox},
		                  store_was_checked, start);
}

/* Returns false if the start was cancelled meanwhile. */
static bool pass_notice_on(struct start *start, const struct sandbox *known)
{
	/* Not with each process that is run in a sandbox that is up. */
	if (!known || !known->notice || (known->state == SANDBOX_RUNNING && !start->request.create))
		return true;
	char notice[512];
	snprintf(notice, sizeof(notice), ": %s", known->notice);
	return tell(start, start->request.warn, "sandbox ", notice);
}

static void early_record_forgotten(void *context, const struct error *error)
{
	task_end(context, &((struct start *)context)->early.error);
}

static void join_early_record(void *context, const struct error *error, const struct strv *notices)
{
	struct start *start = context;
	struct task *task = &start->task;
	if (--start->early.awaited > 0)
		return;
	if (start->early.error.kind != ERROR_NONE) {
		client_forget_copy(task->scope, &task->sandbox, early_record_forgotten, start);
	} else if (pass_notice_on(start, &start->early.sandbox)) {
		complete_job(start, &start->early.sandbox);
		start_job(start, NULL, NULL);
	}
}

static void sandbox_made(void *context, const struct sandbox_settings *settings)
{
	struct start *start = context;
	struct task *task = &start->task;
	if (!settings->directory || start->early.awaited > 0)
		return;
	start->early.awaited = 2;
	client_record_shared_folder(task->client, task->scope, &task->sandbox, settings,
	                            join_early_record, start);
}

static void sandbox_created(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct start *start = context;
	if (start->early.awaited > 0) {
		if (error)
			start->early.error = *error;
		else
			start->early.sandbox = sandbox_copy(start->task.scope, sandbox);
		join_early_record(start, NULL, NULL);
	} else if (error) {
		task_end(context, error);
	} else if (!start->is_new || pass_notice_on(start, sandbox)) {
		prepare_files(start, sandbox);
	}
}

static void step_found(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct start *start = context;
	loop_timer_start(start->step_timer, STEP_INTERVAL_MS);
	if (error || !sandbox->progress)
		return;
	char step[sizeof(start->step)];
	snprintf(step, sizeof(step), ": %s", sandbox->progress);
	if (strcmp(step, start->step) == 0)
		return;
	memcpy(start->step, step, sizeof(step));
	tell(start, start->request.progress, "starting sandbox ", step);
}

static void ask_for_step(void *context)
{
	struct task *task = context;
	backend_find_sandbox(task->backend, task->scope, task->sandbox.name, step_found, task);
}

/* Returns false if the start was cancelled meanwhile. */
static bool announce_waking(struct start *start, const struct sandbox *known)
{
	if (!pass_notice_on(start, known))
		return false;
	if (known && known->state == SANDBOX_RUNNING && !known->progress)
		return true;
	if (start->request.progress && backend_can(start->task.backend, WAKEFUL_WHILE_BUSY)) {
		start->step_timer = loop_timer_create(start->task.scope, ask_for_step, start);
		loop_timer_start(start->step_timer, STEP_INTERVAL_MS);
	}
	if (known && known->state == SANDBOX_STOPPED &&
	    !backend_can(start->task.backend, CAN_KEEP_FILES) &&
	    !tell(start, start->request.warn, "sandbox ",
	          " had stopped, and this endpoint keeps no files: it starts empty"))
		return false;
	return tell(start, start->request.progress, "starting sandbox ", "");
}

/* Returns false if the start was cancelled meanwhile. */
static bool add_defaults(struct start *start)
{
	struct task *task = &start->task;
	struct sandbox_settings settings = sandbox_settings_clone(&start->request.settings);
	struct strv passed_over = {0};
	defaults_apply(task->client, task->backend, start->request.profile, &settings,
	               &passed_over);
	start->request.settings = sandbox_settings_copy(task->scope, &settings);
	char *names = strv_join(&passed_over, ", ");
	char *text = xasprintf(
		" goes without these of [profile.default], which its endpoint does not take: %s",
		names);
	bool goes_on = passed_over.count == 0 || tell(start, start->request.warn, "sandbox ", text);
	free(text);
	free(names);
	strv_finish(&passed_over);
	sandbox_settings_finish(&settings);
	return goes_on;
}

static void copy_was_checked(void *context, const struct error *error,
                             const struct copy_request *checked, bool has_store)
{
	struct start *start = context;
	struct task *task = &start->task;
	if (error) {
		task_end(task, error);
		return;
	}
	start->has_store = has_store;
	struct sandbox_settings settings = start->request.settings;
	settings.copy = checked->folder;
	/* A profile or a project may name files to include for whenever a copy is made. */
	settings.includes = (struct strv){0};
	strv_extend(&settings.includes, checked->folder ? checked->includes : NULL);
	start->request.settings = sandbox_settings_copy(task->scope, &settings);
	strv_finish(&settings.includes);
	/* Also for one that exists, which the settings may contradict. */
	backend_create_sandbox(task->backend, task->scope, task->sandbox.name,
	                       &start->request.settings, sandbox_made, sandbox_created, start);
}

static void sandbox_looked_up(void *context, const struct error *error,
                              const struct sandbox *sandbox)
{
	struct start *start = context;
	struct task *task = &start->task;
	if (error && !(start->request.create && error->kind == ERROR_NOT_FOUND)) {
		task_end(task, error);
		return;
	}
	if (!announce_waking(start, error ? NULL : sandbox))
		return;
	start->is_new = error != NULL;
	if (start->is_new && !add_defaults(start))
		return;
	start->was_running = !error && sandbox->state == SANDBOX_RUNNING;
	struct copy_request copy = copy_wanted(start);
	if (start->request.create)
		client_check_copy(task->scope, &copy, copy_was_checked, start);
	else
		prepare_files(start, sandbox);
}

static void sandbox_resolved_for_start(void *context, const struct error *error,
                                       const struct sandbox_ref *ref, const struct sandbox *sandbox)
{
	sandbox_looked_up(context, error, sandbox);
}

static void look_up_sandbox(struct start *start)
{
	struct task *task = &start->task;
	if (start->request.create)
		backend_find_sandbox(task->backend, task->scope, task->sandbox.name,
		                     sandbox_looked_up, start);
	else
		client_find_sandbox(task->client, task->scope, &task->sandbox,
		                    sandbox_resolved_for_start, start);
}

/* Before anything is made, so that a bad request leaves nothing behind. */
static bool check_request(const struct start *start, struct error *error)
{
	const struct start_request *request = &start->request;
	if (request->job.name && !job_name_check(request->job.name, error))
		return false;
	if (request->job.kind == JOB_PROCESS && start->argv.count == 0)
		return error_set(error, ERROR_USAGE, "a process needs a command to run");
	return true;
}

void client_start(struct client *client, struct scope *scope, const struct start_request *request,
                  job_resolved *done, void *context)
{
	struct start *start = task_create(client, scope, sizeof(*start), start_failed, context);
	start->done = done;
	copy_request(start, request);

	struct error error;
	if (!check_request(start, &error))
		task_fail_soon(&start->task, &error);
	else if (task_aim(&start->task, request->sandbox.endpoint, request->sandbox.name))
		look_up_sandbox(start);
}

static void report_no_session(void *context, const struct error *error,
                              const struct sandbox_ref *ref, const struct sandbox *sandbox)
{
	struct task *task = context;
	struct ref_text where = sandbox_ref_operand(task->client, &task->sandbox);
	struct error none;
	error_set(&none, ERROR_NOT_FOUND, "sandbox \"%s\" has no running session", where.text);
	error_advise(&none, "start one with: dunemux new %s", where.text);
	task_end(task, error ? error : &none);
}

static void choose_among(void *context, const struct error *error, const struct job *jobs,
                         size_t count)
{
	struct start *start = context;
	struct task *task = &start->task;
	const struct job *newest = match_newest_session(jobs, count);
	bool may_start_shell = start->request.job.argv != NULL;

	if (error && error->kind != ERROR_NOT_FOUND)
		task_end(task, error);
	else if (newest)
		succeed(start, newest);
	else if (may_start_shell)
		look_up_sandbox(start);
	else
		client_find_sandbox(task->client, task->scope, &task->sandbox, report_no_session,
		                    task);
}

void client_choose_session(struct client *client, struct scope *scope, const struct target *target,
                           const struct start_request *shell, job_resolved *done, void *context)
{
	struct error ignored;
	struct backend *backend = client_endpoint(client, target->endpoint, &ignored);
	if (backend)
		backend_prepare_link(backend, scope);
	if (target->name[0]) {
		client_resolve_job(client, scope, target, done, context);
		return;
	}

	struct start *start = task_create(client, scope, sizeof(*start), start_failed, context);
	struct task *task = &start->task;
	start->done = done;
	if (shell)
		copy_request(start, shell);
	start->request.create = false;
	if (task_aim(task, target->endpoint, target->sandbox))
		backend_list_jobs(task->backend, task->scope, target->sandbox, choose_among, start);
}
