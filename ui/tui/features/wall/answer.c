/* Typing into the chosen session over a link with no size, so that its screen stays as it is. */
#include "client/attachment/attachment.h"
#include "loop/loop.h"
#include "tui/core/subjects.h"
#include "tui/core/typing.h"
#include "tui/features/wall/state.h"

enum {
	DELIVERY_TIMEOUT_MS = 5000
};

struct wall_answer {
	struct app *app;
	struct scope *scope;
	struct job_ref job;
	struct stream *stream;
	struct paste paste;
	struct buffer outgoing;
};

static void warn(const struct wall_answer *answer, const char *text)
{
	notice_show(answer->app, TONE_DANGER, "%s: %s",
	            subject_text(answer->app, &answer->job).text, text);
}

static void on_notice(void *context, enum stream_notice notice)
{
	warn(context, stream_notice_text(notice));
}

static void on_delivered(void *context)
{
	scope_destroy(((struct wall_answer *)context)->scope);
}

static void give_up(void *context)
{
	struct wall_answer *answer = context;
	if (stream_pending_input(answer->stream) > 0)
		warn(answer, "the answer did not arrive");
	scope_destroy(answer->scope);
}

static void release(void *context)
{
	struct wall_answer *answer = context;
	stream_destroy(answer->stream);
	buffer_finish(&answer->outgoing);
}

void answer_begin(struct wall *wall)
{
	static const struct stream_callbacks callbacks = {.notice = on_notice,
	                                                  .delivered = on_delivered};
	struct app *app = wall->view.app;
	const struct view *tile = tiles_selected(wall);
	if (app_options(app)->read_only) {
		notice_show(app, TONE_WARNING, "This view is read-only");
		return;
	}
	if (!tile || tile->subject.kind != JOB_SESSION ||
	    view_stream_status(tile)->state != STREAM_LIVE) {
		notice_show(app, TONE_WARNING, "Only a running session can be answered");
		return;
	}
	struct scope *scope = scope_create(app_scope(app));
	struct wall_answer *answer = wall->answer = scope_alloc(scope, sizeof(*answer));
	*answer = (struct wall_answer){app, scope, tile->subject};
	answer->stream =
		stream_open(app_client(app), &(struct stream_options){.job = tile->subject},
	                    &callbacks, answer);
	scope_on_destroy(scope, release, answer);
}

void answer_end(struct wall *wall)
{
	struct wall_answer *answer = wall->answer;
	wall->answer = NULL;
	if (!answer)
		return;
	if (stream_pending_input(answer->stream) == 0) {
		scope_destroy(answer->scope);
		return;
	}
	app_delay_exit(answer->app, answer->scope);
	loop_timer_start(loop_timer_create(answer->scope, give_up, answer), DELIVERY_TIMEOUT_MS);
	stream_await_delivery(answer->stream);
}

void answer_check(struct wall *wall)
{
	if (wall->answer &&
	    (wall->writable || !job_ref_equals(&wall->answer->job, &wall->view.subject)))
		answer_end(wall);
}

void answer_input(struct wall *wall, const struct input_event *event)
{
	if (event->kind == INPUT_MOUSE)
		return;
	struct wall_answer *answer = wall->answer;
	struct attachment *shown = tiles_selected(wall)->attachment;
	if (input_key(event).code != KEYCODE_ESCAPE &&
	    typing_encode(terminal_modes(attachment_terminal(shown)), event, &answer->paste,
	                  &answer->outgoing)) {
		if (answer->outgoing.length > 0 &&
		    stream_send(answer->stream, buffer_span(&answer->outgoing)))
			attachment_note_typing(shown);
		else if (answer->outgoing.length > 0)
			warn(answer, "that key was not sent");
		buffer_truncate(&answer->outgoing, 0);
	}
	if (input_key(event).code == KEYCODE_ESCAPE || input_is_enter(event))
		answer_end(wall);
}
