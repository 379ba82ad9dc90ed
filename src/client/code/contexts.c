#include "client/code/contexts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/text.h"
#include "client/code/adapters.h"
#include "client/core/task.h"
#include "client/start/start.h"

#define CONTEXT_MARK "dunemux-context"

/* A session that another client is starting has its name a moment before it is listed. */
enum {
	RELIST_DELAY_MS = 50,
	MAX_RELISTS = 20,
};

/* Places in the session's argv. */
enum {
	WORD_MARK = 3,
	WORD_NAME,
	WORD_LANGUAGE,
	WORD_TOKEN,
	WORD_COUNT
};

const char *code_language(const char *text, struct error *error)
{
	static const char *const names[][2] = {
		{"python", "py"}, {"javascript", "js"}, {"typescript", "ts"}};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (text_equals(text, names[i][0]) || text_equals(text, names[i][1]))
			return names[i][0];
	error_set(error, ERROR_USAGE, "there is no language \"%s\"", text);
	error_advise(error, "choose python, javascript or typescript");
	return NULL;
}

bool context_from_job(const struct sandbox_ref *sandbox, const struct job *job,
                      struct code_context *context)
{
	char *const *words = job->command.items;
	struct error ignored;
	if (job->kind != JOB_SESSION || job->command.count != WORD_COUNT ||
	    !text_equals(words[WORD_MARK], CONTEXT_MARK) ||
	    !job_name_check(words[WORD_NAME], &ignored))
		return false;
	*context = (struct code_context){
		.session = job_ref_make(sandbox, job->kind, job->id),
		.language = code_language(words[WORD_LANGUAGE], &ignored),
		.started_ms = job->started_ms,
	};
	snprintf(context->name, sizeof(context->name), "%s", words[WORD_NAME]);
	snprintf(context->token, sizeof(context->token), "%s", words[WORD_TOKEN]);
	return context->language &&
	       strspn(context->token, "0123456789abcdef") == CONTEXT_TOKEN_SIZE - 1;
}

const struct job *context_find(const struct sandbox_ref *sandbox, const struct job *jobs,
                               size_t count, const char *name, struct code_context *context)
{
	const struct job *found = NULL;
	for (size_t i = 0; i < count && (!found || found->exited); i++) {
		struct code_context candidate;
		if (context_from_job(sandbox, &jobs[i], &candidate) &&
		    text_equals(candidate.name, name)) {
			found = &jobs[i];
			*context = candidate;
		}
	}
	return found;
}

struct context_opening {
	struct task task;
	struct context_request request;
	struct error conflict; /* of an earlier start, which another client's may have caused */
	unsigned relists;
	bool replaces;
	struct code_context started, rival;
	context_opened *done;
};

static void report_failure(struct task *task, const struct error *error)
{
	((struct context_opening *)task)->done(task->context, error, NULL);
}

static void succeed(struct context_opening *opening, const struct code_context *opened)
{
	struct task *task = &opening->task;
	scope_detach(task->scope);
	opening->done(task->context, NULL, opened);
	scope_destroy(task->scope);
}

static void warn(void *context, const char *text)
{
	struct context_opening *opening = context;
	opening->request.warn(opening->task.context, text);
}

static void on_listed(void *context, const struct error *error, const struct job *jobs,
                      size_t count);

static void list_jobs(void *context)
{
	struct task *task = context;
	backend_list_jobs(task->backend, task->scope, task->sandbox.name, on_listed, task);
}

static void use_rival(void *context, const struct error *ignored)
{
	struct context_opening *opening = context;
	succeed(opening, &opening->rival);
}

/* Our session may have taken the other's name. */
static void return_name(void *context, const struct error *ignored)
{
	struct context_opening *opening = context;
	struct job_address rival = job_ref_address(&opening->rival.session);
	backend_rename_job(opening->task.backend, opening->task.scope, &rival, opening->rival.name,
	                   use_rival, opening);
}

/* A bridge lets two clients start the same name at once. Both then use the older session. */
static void look_for_rival(void *context, const struct error *error, const struct job *jobs,
                           size_t count)
{
	struct context_opening *opening = context;
	struct task *task = &opening->task;
	const struct code_context *own = &opening->started;
	const struct job *oldest =
		context_find(&task->sandbox, jobs, count, own->name, &opening->rival);
	struct job_address spare = job_ref_address(&own->session);
	if (oldest && !oldest->exited && !text_equals(oldest->id, spare.id) &&
	    opening->rival.language == own->language)
		backend_end_job(task->backend, task->scope, &spare, return_name, opening);
	else
		succeed(opening, own);
}

static void on_started(void *context, const struct error *error, const struct job_ref *ref,
                       const struct job *job)
{
	struct context_opening *opening = context;
	struct task *task = &opening->task;
	struct error failure;
	if (error && error->kind == ERROR_CONFLICT) {
		opening->conflict = *error;
		error_advise(&opening->conflict, "give the context another name, with --context");
		list_jobs(task);
	} else if (error) {
		task_end(task, error);
	} else if (!context_from_job(&task->sandbox, job, &opening->started)) {
		error_set(&failure, ERROR_PROTOCOL,
		          "the endpoint did not start what was asked for");
		task_end(task, &failure);
	} else {
		opening->started.replaces = opening->replaces;
		backend_list_jobs(task->backend, task->scope, task->sandbox.name, look_for_rival,
		                  task);
	}
}

static void start_session(struct context_opening *opening, const char *language)
{
	struct task *task = &opening->task;
	const char *name = opening->request.name;
	bool is_python = text_equals(language, "python");
	char token[CONTEXT_TOKEN_SIZE];
	random_hex(token, sizeof(token));
	struct strv texts = {0};
	strv_pushf(&texts, "DUNEMUX_SCRIPT=%s", adapter_launch_sh);
	strv_pushf(&texts, "DUNEMUX_HOST=%s", is_python ? adapter_host_py : adapter_host_cjs);
	strv_pushf(&texts, "DUNEMUX_KERNEL=%s", is_python ? adapter_kernel_py : adapter_kernel_cjs);
	const char *argv[] = {ADAPTER_COMMAND, CONTEXT_MARK, name, language, token, NULL};
	struct start_request request = {
		.sandbox = task->sandbox,
		.job = {JOB_SESSION, name, argv, .environment = strv_items(&texts)},
		.warn = warn,
	};
	client_start(task->client, task->scope, &request, on_started, opening);
	strv_finish(&texts);
}

static void on_listed(void *context, const struct error *error, const struct job *jobs,
                      size_t count)
{
	struct context_opening *opening = context;
	struct task *task = &opening->task;
	/* Of a missing sandbox, the start gives the better account. */
	if (error && error->kind != ERROR_NOT_FOUND) {
		task_end(task, error);
		return;
	}
	const char *language = opening->request.language;
	struct code_context found;
	const struct job *job =
		context_find(&task->sandbox, jobs, count, opening->request.name, &found);
	struct error failure = opening->conflict;
	if (job && !job->exited && (!language || language == found.language)) {
		succeed(opening, &found);
	} else if (job && !job->exited) {
		error_set(&failure, ERROR_CONFLICT, "context %s runs %s, not %s", found.name,
		          found.language, language);
		error_advise(&failure, "name another one, with --context");
		task_end(task, &failure);
	} else if (failure.kind != ERROR_NONE && opening->relists++ < MAX_RELISTS) {
		loop_timer_start(loop_timer_create(task->scope, list_jobs, task), RELIST_DELAY_MS);
	} else if (failure.kind != ERROR_NONE) {
		task_end(task, &failure);
	} else {
		opening->replaces = job != NULL;
		language = language ? language : code_language(opening->request.name, &failure);
		start_session(opening, language ? language : job ? found.language : "python");
	}
}

void client_open_context(struct client *client, struct scope *scope,
                         const struct context_request *request, context_opened *done, void *context)
{
	struct context_opening *opening =
		task_create(client, scope, sizeof(*opening), report_failure, context);
	struct task *task = &opening->task;
	struct error error;
	const char *language = request->language ? code_language(request->language, &error) : NULL;
	const char *name = request->name ? request->name : language ? language : "python";
	opening->done = done;
	opening->request = *request;
	opening->request.language = language;
	opening->request.name = scope_strdup(task->scope, name);
	if ((request->language && !language) || !job_name_check(name, &error))
		task_fail_soon(task, &error);
	else if (task_aim(task, request->sandbox.endpoint, request->sandbox.name))
		list_jobs(task);
}
