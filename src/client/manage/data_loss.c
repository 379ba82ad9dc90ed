/* What stopping or removing a sandbox would take with it: client_assess_data_loss. */
#include "base/text.h"
#include "client/changes/changes.h"
#include "client/changes/prepare.h"
#include "client/core/resolve.h"
#include "client/core/task.h"
#include "client/manage/manage.h"

struct loss_assessment {
	struct task task;
	enum sandbox_action action;
	bool loses_files;
	const char *mounted_directory;
	size_t unapplied; /* files */
	bool is_copy_unreadable;
	bool may_be_running; /* its endpoint cannot tell, and so only a look finds its changes */
	data_loss_done *done;
};

static void assessment_failed(struct task *task, const struct error *error)
{
	((struct loss_assessment *)task)->done(task->context, error, NULL);
}

static void describe(const struct loss_assessment *assessment, struct data_loss *loss)
{
	if (!loss->files && loss->running_jobs == 0)
		return;

	struct buffer text = {0};
	buffer_printf(&text, "%s %s", assessment->action == SANDBOX_STOP ? "Stopping" : "Removing",
	              task_sandbox_text(&assessment->task).text);
	if (loss->running_jobs > 0)
		buffer_printf(&text, " ends %zu running %s%s", loss->running_jobs,
		              loss->running_jobs == 1 ? "program" : "programs",
		              loss->files ? " and" : "");
	if (loss->files && assessment->mounted_directory)
		buffer_printf(&text, " deletes its home folder; %s is kept",
		              assessment->mounted_directory);
	else if (loss->files)
		buffer_append_text(&text, " deletes all its files");
	if (assessment->unapplied > 0)
		buffer_printf(&text, ", with changes to %zu %s that were never applied",
		              assessment->unapplied, assessment->unapplied == 1 ? "file" : "files");
	else if (loss->files && assessment->is_copy_unreadable)
		buffer_append_text(&text, ", with any changes that were never applied");
	buffer_append_byte(&text, '.');

	text_copy_printable(loss->text, sizeof(loss->text), buffer_span(&text));
	buffer_finish(&text);
}

/* A sandbox that cannot list its jobs may be the very one that needs stopping. */
static void count_jobs(void *context, const struct error *ignored, const struct job *jobs,
                       size_t count)
{
	struct loss_assessment *assessment = context;
	struct task *task = &assessment->task;
	struct data_loss loss = {.files = assessment->loses_files};
	for (size_t i = 0; i < count; i++)
		loss.running_jobs += !jobs[i].exited;
	describe(assessment, &loss);

	scope_detach(task->scope);
	assessment->done(task->context, NULL, &loss);
	scope_destroy(task->scope);
}

static void list_jobs(struct task *task)
{
	backend_list_jobs(task->backend, task->scope, task->sandbox.name, count_jobs, task);
}

static void count_changes(void *context, const struct error *error, const struct changes *changes)
{
	struct loss_assessment *assessment = context;
	assessment->is_copy_unreadable = error || changes->is_last_seen;
	if (!error && !changes->is_on_branch)
		assessment->unapplied = changes->files.count;
	assessment->loses_files |= assessment->unapplied > 0;
	list_jobs(context);
}

static void look_at_copy(void *context, const struct error *error,
                         const struct copy_request *checked, bool has_store)
{
	struct task *task = context;
	bool wakes = ((struct loss_assessment *)task)->may_be_running;
	if (has_store)
		client_list_changes(task->client, task->scope,
		                    &(struct changes_request){task->sandbox, .wakes = wakes},
		                    count_changes, task);
	else
		list_jobs(task);
}

static void report_unsupported(struct task *task, bool stopping)
{
	struct error error;
	error_set(&error, ERROR_UNSUPPORTED, "%s cannot %s sandbox \"%s\"", task->sandbox.endpoint,
	          stopping ? "stop" : "remove", task->sandbox.name);
	error_advise(&error, "end a session in it with: dunemux kill %s/NAME",
	             sandbox_ref_operand(task->client, &task->sandbox).text);
	task_end(task, &error);
}

static void assess(void *context, const struct error *error, const struct sandbox_ref *ref,
                   const struct sandbox *sandbox)
{
	struct loss_assessment *assessment = context;
	struct task *task = &assessment->task;
	bool stopping = assessment->action == SANDBOX_STOP;
	if (error) {
		task_end(task, error);
		return;
	}
	if (!backend_can(task->backend, stopping ? CAN_STOP_SANDBOX : CAN_REMOVE_SANDBOX)) {
		report_unsupported(task, stopping);
		return;
	}

	if (backend_can(task->backend, CAN_KEEP_FILES))
		assessment->loses_files = !stopping;
	else
		assessment->loses_files = sandbox->state != SANDBOX_STOPPED;
	assessment->may_be_running = sandbox->state == SANDBOX_UNKNOWN;
	assessment->mounted_directory = scope_strdup(task->scope, sandbox->settings.directory);
	if (!assessment->mounted_directory && (assessment->loses_files || !stopping))
		client_check_copy(task->scope, &(struct copy_request){task->sandbox}, look_at_copy,
		                  task);
	else
		list_jobs(task);
}

void client_assess_data_loss(struct client *client, struct scope *scope,
                             const struct sandbox_ref *sandbox, enum sandbox_action action,
                             data_loss_done *done, void *context)
{
	struct loss_assessment *assessment =
		task_create(client, scope, sizeof(*assessment), assessment_failed, context);
	struct task *task = &assessment->task;
	assessment->action = action;
	assessment->done = done;
	if (task_aim(task, sandbox->endpoint, sandbox->name))
		client_find_sandbox(client, task->scope, &task->sandbox, assess, assessment);
}
