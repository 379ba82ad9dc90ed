#include "client/core/task.h"

struct task_failure {
	struct task *task;
	struct error error;
};

void *task_create(struct client *client, struct scope *parent, size_t size,
                  void (*report)(struct task *task, const struct error *error), void *context)
{
	struct scope *scope = scope_create(parent);
	struct task *task = scope_alloc(scope, size);
	task->client = client;
	task->scope = scope;
	task->report = report;
	task->context = context;
	return task;
}

bool task_aim(struct task *task, const char *endpoint, const char *sandbox)
{
	struct error error;
	task->backend = client_endpoint(task->client, endpoint, &error);
	if (!task->backend) {
		task_fail_soon(task, &error);
		return false;
	}
	task->sandbox = sandbox_ref_make(backend_name(task->backend), sandbox);
	return true;
}

void task_end(struct task *task, const struct error *error)
{
	scope_detach(task->scope);
	task->report(task, error);
	scope_destroy(task->scope);
}

static void report_deferred(void *context)
{
	struct task_failure *failure = context;
	task_end(failure->task, &failure->error);
}

void task_fail_soon(struct task *task, const struct error *error)
{
	struct task_failure *failure = scope_alloc(task->scope, sizeof(*failure));
	*failure = (struct task_failure){task, *error};
	loop_defer(task->scope, report_deferred, failure);
}

struct ref_text task_sandbox_text(const struct task *task)
{
	return sandbox_ref_format(task->client, &task->sandbox, NULL);
}
