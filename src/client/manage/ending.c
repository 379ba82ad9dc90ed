#include "client/manage/ending.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "client/core/task.h"
#include "client/transfer/queue.h"

struct ending_item {
	struct ending_task *ending;
	struct sandbox_ref sandbox;
	char backup[REF_NAME_SIZE + 48];
	bool backed_up, over;
	struct error error;
};

struct ending_task {
	struct task task;
	struct ending_request request;
	struct ending_item *items;
	size_t begun, reported;
	struct transfer_queue *backups;
	backend_done *done;
};

static void advance(void *context);

/* Not at once: the queue of backups cannot be destroyed from inside its own listener. */
static void item_ended(void *context, const struct error *error)
{
	struct ending_item *item = context;
	item->over = true;
	if (error)
		item->error = *error;
	loop_defer(item->ending->task.scope, advance, item->ending);
}

static void end_item(struct ending_item *item)
{
	struct task *task = &item->ending->task;
	client_end_sandbox(task->client, task->scope, &item->sandbox, item->ending->request.action,
	                   item_ended, item);
}

static void on_backup(void *context, const struct transfer_status *status)
{
	struct ending_task *ending = context;
	struct ending_item *item = &ending->items[ending->begun - 1];
	item->backed_up = status->state == TRANSFER_DONE;
	if (item->backed_up) {
		end_item(item);
	} else if (status->state == TRANSFER_FAILED) {
		item_ended(item, &status->error);
	} else {
		char *step = xasprintf(
			"backing up %s: %s",
			sandbox_ref_format(ending->task.client, &item->sandbox, NULL).text,
			format_size(status->done_bytes).text);
		ending->request.progress(ending->task.context, step);
		free(step);
	}
}

/* Namesakes on two endpoints get a number, since their backups may fall in one second. */
static void name_backup(struct ending_item *item)
{
	const struct ending_item *first = item->ending->items;
	struct short_text number = {""}, when;
	for (const struct ending_item *earlier = first; earlier < item; earlier++)
		if (text_equals(earlier->sandbox.name, item->sandbox.name))
			snprintf(number.text, sizeof(number.text), "-%td", item - first + 1);
	time_t now = (time_t)(clock_wall_ms() / 1000);
	strftime(when.text, sizeof(when.text), "%Y%m%d-%H%M%S", localtime_r(&now, &(struct tm){0}));
	snprintf(item->backup, sizeof(item->backup), "%s-%s%s.tar", item->sandbox.name, when.text,
	         number.text);
}

static void back_up_item(struct ending_item *item)
{
	struct error error;
	struct place workspace = {
		client_endpoint(item->ending->task.client, item->sandbox.endpoint, &error),
		item->sandbox.name, ""};
	name_backup(item);
	if (workspace.backend)
		transfer_queue_add(item->ending->backups, &workspace,
		                   &(struct place){.path = item->backup},
		                   &(struct transfer_options){.archive = true});
	else
		item_ended(item, &error);
}

static void advance(void *context)
{
	struct ending_task *ending = context;
	struct task *task = &ending->task;
	const struct ending_request *request = &ending->request;
	while (ending->reported < request->count && ending->items[ending->reported].over) {
		const struct ending_item *item = &ending->items[ending->reported++];
		struct scope_guard guard;
		scope_guard_begin(&guard, task->scope);
		request->ended(task->context, item->error.kind ? &item->error : NULL,
		               &item->sandbox, item->backed_up ? item->backup : NULL);
		if (!scope_guard_end(&guard))
			return;
	}
	size_t at_once = request->back_up ? 1 : SANDBOXES_AT_ONCE;
	while (ending->begun < request->count && ending->begun < ending->reported + at_once)
		(request->back_up ? back_up_item : end_item)(&ending->items[ending->begun++]);
	if (ending->reported < request->count)
		return;
	scope_detach(task->scope);
	ending->done(task->context, NULL);
	scope_destroy(task->scope);
}

static void release_backups(void *queue)
{
	transfer_queue_destroy(queue);
}

void client_end_sandboxes(struct client *client, struct scope *scope,
                          const struct ending_request *request, backend_done *done, void *context)
{
	struct ending_task *ending = task_create(client, scope, sizeof(*ending), NULL, context);
	ending->request = *request;
	ending->done = done;
	ending->items = scope_alloc(ending->task.scope, request->count * sizeof(*ending->items));
	for (size_t i = 0; i < request->count; i++)
		ending->items[i] = (struct ending_item){ending, request->sandboxes[i]};
	if (request->back_up) {
		ending->backups = transfer_queue_create(client_loop(client), on_backup, ending);
		scope_on_destroy(ending->task.scope, release_backups, ending->backups);
	}
	advance(ending);
}
