#include "client/core/resolve.h"

#include "base/text.h"
#include "client/core/match.h"
#include "client/core/task.h"

struct sandbox_search {
	struct task task;
	sandbox_resolved *done;
};

static void sandbox_search_failed(struct task *task, const struct error *error)
{
	((struct sandbox_search *)task)->done(task->context, error, NULL, NULL);
}

/* A listing that failed only means that there is no suggestion. */
static void report_missing_sandbox(void *context, const struct error *ignored,
                                   const struct sandbox *sandboxes, size_t count)
{
	struct task *task = context;
	struct strv names = {0};
	for (size_t i = 0; i < count; i++)
		strv_push(&names, sandboxes[i].name);
	const char *slip = text_suggest(task->sandbox.name, strv_items(&names));

	struct error error;
	error_set(&error, ERROR_NOT_FOUND, "there is no sandbox \"%s\" on %s", task->sandbox.name,
	          task->sandbox.endpoint);
	if (slip) {
		struct sandbox_ref meant = sandbox_ref_make(task->sandbox.endpoint, slip);
		error_advise(&error, "did you mean \"%s\"?",
		             sandbox_ref_format(task->client, &meant, NULL).text);
	} else if (backend_can(task->backend, HAS_CONTAINERS)) {
		error_advise(&error, "only those that are running count: see dunemux ls");
	} else {
		error_advise(&error, "create it with: dunemux new %s",
		             sandbox_ref_operand(task->client, &task->sandbox).text);
	}
	strv_finish(&names);
	task_end(task, &error);
}

static void sandbox_found(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct sandbox_search *search = context;
	struct task *task = &search->task;
	if (error && error->kind == ERROR_NOT_FOUND &&
	    !backend_can(task->backend, IS_ONE_SANDBOX)) {
		backend_list_sandboxes(task->backend, task->scope, report_missing_sandbox, task);
	} else if (error) {
		task_end(task, error);
	} else {
		scope_detach(task->scope);
		search->done(task->context, NULL, &task->sandbox, sandbox);
		scope_destroy(task->scope);
	}
}

void client_find_sandbox(struct client *client, struct scope *scope, const struct sandbox_ref *ref,
                         sandbox_resolved *done, void *context)
{
	struct sandbox_search *search =
		task_create(client, scope, sizeof(*search), sandbox_search_failed, context);
	struct task *task = &search->task;
	search->done = done;
	if (task_aim(task, ref->endpoint, ref->name))
		backend_find_sandbox(task->backend, task->scope, ref->name, sandbox_found, search);
}

void client_resolve_sandbox(struct client *client, struct scope *scope, const struct target *target,
                            sandbox_resolved *done, void *context)
{
	struct sandbox_ref ref = sandbox_ref_make(target->endpoint, target->sandbox);
	client_find_sandbox(client, scope, &ref, done, context);
}

struct pattern_search {
	struct task task;
	struct target target;
	pattern_resolved *done;
};

static void pattern_search_failed(struct task *task, const struct error *error)
{
	((struct pattern_search *)task)->done(task->context, error, NULL, NULL, 0);
}

static void pattern_search_end(struct pattern_search *search, const struct sandbox_ref *refs,
                               const struct sandbox *sandboxes, size_t count)
{
	scope_detach(search->task.scope);
	search->done(search->task.context, NULL, refs, sandboxes, count);
	scope_destroy(search->task.scope);
}

static void plain_name_resolved(void *context, const struct error *error,
                                const struct sandbox_ref *ref, const struct sandbox *sandbox)
{
	if (error)
		task_end(context, error);
	else
		pattern_search_end(context, ref, sandbox, 1);
}

static void report_no_match(struct task *task)
{
	struct error error;
	error_set(&error, ERROR_NOT_FOUND, "no sandbox on %s matches \"%s\"",
	          task->sandbox.endpoint, task->sandbox.name);
	error_advise(&error, "list them with: dunemux ls");
	task_end(task, &error);
}

static void match_pattern(void *context, const struct error *error, const struct sandbox *sandboxes,
                          size_t count)
{
	struct pattern_search *search = context;
	struct task *task = &search->task;
	if (error) {
		task_end(task, error);
		return;
	}

	struct sandbox_ref *refs = scope_alloc(task->scope, count * sizeof(*refs));
	struct sandbox *matches = scope_alloc(task->scope, count * sizeof(*matches));
	size_t found = 0;
	for (size_t i = 0; i < count; i++) {
		if (target_matches(&search->target, sandboxes[i].name)) {
			refs[found] = sandbox_ref_make(task->sandbox.endpoint, sandboxes[i].name);
			matches[found++] = sandboxes[i];
		}
	}
	if (found == 0)
		report_no_match(task);
	else
		pattern_search_end(search, refs, matches, found);
}

void client_resolve_pattern(struct client *client, struct scope *scope, const struct target *target,
                            pattern_resolved *done, void *context)
{
	struct pattern_search *search =
		task_create(client, scope, sizeof(*search), pattern_search_failed, context);
	struct task *task = &search->task;
	search->target = *target;
	search->done = done;
	if (!target_is_pattern(target))
		client_resolve_sandbox(client, task->scope, target, plain_name_resolved, search);
	else if (task_aim(task, target->endpoint, target->sandbox))
		backend_list_sandboxes(task->backend, task->scope, match_pattern, search);
}

struct job_search {
	struct task task;
	struct target target;
	job_resolved *done;
	struct error no_match;
};

static void job_search_failed(struct task *task, const struct error *error)
{
	((struct job_search *)task)->done(task->context, error, NULL, NULL);
}

static void explain_no_jobs(void *context, const struct error *error, const struct sandbox_ref *ref,
                            const struct sandbox *sandbox)
{
	struct job_search *search = context;
	if (!error && sandbox->state == SANDBOX_STOPPED)
		error_advise(&search->no_match, "it is stopped; start it with: dunemux new %s",
		             sandbox_ref_operand(search->task.client, &search->task.sandbox).text);
	task_end(&search->task, error ? error : &search->no_match);
}

static void end_job_search(struct job_search *search, const struct job *job)
{
	struct task *task = &search->task;
	struct job_ref ref = job_ref_make(&task->sandbox, job->kind, job->id);
	scope_detach(task->scope);
	search->done(task->context, NULL, &ref, job);
	scope_destroy(task->scope);
}

static void match_job(void *context, const struct error *error, const struct job *jobs,
                      size_t count)
{
	struct job_search *search = context;
	struct task *task = &search->task;
	if (error && error->kind != ERROR_NOT_FOUND) {
		task_end(task, error);
		return;
	}

	struct ref_text where = sandbox_ref_operand(task->client, &task->sandbox);
	const char *name = search->target.name;
	const struct job *job =
		*name ? match_named_job(jobs, count, name, where.text, &search->no_match)
		      : match_only_job(jobs, count, where.text, &search->no_match);
	if (job) {
		end_job_search(search, job);
	} else if (count == 0) {
		client_find_sandbox(task->client, task->scope, &task->sandbox, explain_no_jobs,
		                    search);
	} else {
		task_end(task, &search->no_match);
	}
}

/* No job that has ended outranks the running one of that name, or the only one that runs. */
static void match_running_job(void *context, const struct error *error, const struct job *jobs,
                              size_t count)
{
	struct job_search *search = context;
	struct task *task = &search->task;
	const char *name = search->target.name;
	const struct job *found = NULL;
	size_t matches = 0;
	for (size_t i = 0; i < count; i++) {
		if (!jobs[i].exited && (!*name || text_equals(jobs[i].name, name))) {
			found = &jobs[i];
			matches++;
		}
	}
	if (matches == 1)
		end_job_search(search, found);
	else if (error)
		match_job(search, error, jobs, count);
	else
		backend_list_jobs(task->backend, task->scope, task->sandbox.name, match_job,
		                  search);
}

/* Listing wakes nothing, so it comes first: a job that is there costs one round trip. */
void client_resolve_job(struct client *client, struct scope *scope, const struct target *target,
                        job_resolved *done, void *context)
{
	struct job_search *search =
		task_create(client, scope, sizeof(*search), job_search_failed, context);
	struct task *task = &search->task;
	search->target = *target;
	search->done = done;
	if (!task_aim(task, target->endpoint, target->sandbox))
		return;
	/* Nearby, reading a long list takes longer than asking twice. */
	if (backend_can(task->backend, IS_NEARBY))
		backend_list_running_jobs(task->backend, task->scope, target->sandbox,
		                          match_running_job, search);
	else
		backend_list_jobs(task->backend, task->scope, target->sandbox, match_job, search);
}
