#include "tui/features/detach/shutdown.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/units.h"
#include "client/core/client.h"
#include "client/manage/manage.h"
#include "client/transfer/queue.h"
#include "loop/loop.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"

/* It lives in the scope of `waiting`, so dismissing that cancels it. */
struct shutdown {
	struct app *app;
	struct modal *waiting;
	struct sandbox_ref *sandboxes;
	size_t count, next;
	struct transfer_queue *backups; /* NULL if none are wanted */
	char file[REF_NAME_SIZE + 32];
	struct error failure;
};

static void take_next(struct shutdown *shutdown);

static struct ref_text current_name(const struct shutdown *shutdown)
{
	return sandbox_ref_format(shutdown->app->client, &shutdown->sandboxes[shutdown->next],
	                          NULL);
}

static void give_up(void *context)
{
	struct shutdown *shutdown = context;
	error_wrap(&shutdown->failure, "%s was not stopped", current_name(shutdown).text);
	notice_error(shutdown->app, &shutdown->failure);
	modal_close(shutdown->waiting);
}

/* Not at once: the queue cannot be destroyed from inside its own listener. */
static void fail(struct shutdown *shutdown, const struct error *error)
{
	shutdown->failure = *error;
	loop_defer(shutdown->waiting->scope, give_up, shutdown);
}

static void on_stopped(void *context, const struct error *error)
{
	struct shutdown *shutdown = context;
	struct app *app = shutdown->app;
	if (error) {
		fail(shutdown, error);
		return;
	}
	buffer_printf(&app->last_words, "Stopped %s.\n", current_name(shutdown).text);
	struct job_ref stopped = {.sandbox = shutdown->sandboxes[shutdown->next++]};
	lifetimes_forget(&app->lifetimes, &stopped.sandbox);
	workspace_close_all(&app->workspace, &stopped);
	take_next(shutdown);
}

static void stop(struct shutdown *shutdown)
{
	modal_show_progress(shutdown->waiting, "stopping %s", current_name(shutdown).text);
	client_end_sandbox(shutdown->app->client, shutdown->waiting->scope,
	                   &shutdown->sandboxes[shutdown->next], SANDBOX_STOP, on_stopped,
	                   shutdown);
}

static void on_backup(void *context, const struct transfer_status *status)
{
	struct shutdown *shutdown = context;
	if (status->state == TRANSFER_FAILED) {
		fail(shutdown, &status->error);
	} else if (status->state == TRANSFER_DONE) {
		buffer_printf(&shutdown->app->last_words, "Backed up %s to %s.\n",
		              current_name(shutdown).text, shutdown->file);
		stop(shutdown);
	} else {
		modal_show_progress(shutdown->waiting, "backing up %s: %s",
		                    current_name(shutdown).text,
		                    format_size(status->done_bytes).text);
	}
}

/* Namesakes on two endpoints get a number, since their backups may fall in one second. */
static void name_file(struct shutdown *shutdown)
{
	const char *name = shutdown->sandboxes[shutdown->next].name;
	struct short_text number = {""};
	for (size_t i = 0; i < shutdown->next; i++) {
		if (text_equals(shutdown->sandboxes[i].name, name))
			snprintf(number.text, sizeof(number.text), "-%zu", shutdown->next + 1);
	}
	time_t now = (time_t)(clock_wall_ms() / 1000);
	struct tm local;
	struct short_text when;
	strftime(when.text, sizeof(when.text), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	snprintf(shutdown->file, sizeof(shutdown->file), "%s-%s%s.tar", name, when.text,
	         number.text);
}

static void back_up_and_stop(struct shutdown *shutdown)
{
	const struct sandbox_ref *sandbox = &shutdown->sandboxes[shutdown->next];
	struct error error;
	struct place workspace = {client_endpoint(shutdown->app->client, sandbox->endpoint, &error),
	                          sandbox->name, ""};
	if (!workspace.backend) {
		fail(shutdown, &error);
		return;
	}
	name_file(shutdown);
	transfer_queue_add(shutdown->backups, &workspace, &(struct place){.path = shutdown->file},
	                   &(struct transfer_options){.archive = true});
}

static void take_next(struct shutdown *shutdown)
{
	if (shutdown->next == shutdown->count)
		app_leave(shutdown->app);
	else if (shutdown->backups)
		back_up_and_stop(shutdown);
	else
		stop(shutdown);
}

static void release_queue(void *queue)
{
	transfer_queue_destroy(queue);
}

void shutdown_begin(struct app *app, const struct sandbox_ref *sandboxes, size_t count,
                    bool back_up)
{
	struct modal *waiting =
		modal_open_waiting(app, "Before you go", "dunemux leaves when this is done.");
	struct shutdown *shutdown = scope_alloc(waiting->scope, sizeof(*shutdown));
	size_t size = count * sizeof(*sandboxes);
	*shutdown = (struct shutdown){
		app, waiting, memcpy(scope_alloc(waiting->scope, size), sandboxes, size), count};
	if (back_up) {
		shutdown->backups =
			transfer_queue_create(scope_loop(app->scope), on_backup, shutdown);
		scope_on_destroy(waiting->scope, release_queue, shutdown->backups);
	}
	take_next(shutdown);
}
