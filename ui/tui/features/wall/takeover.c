#include "client/attachment/attachment.h"
#include "client/inventory/inventory.h"
#include "loop/loop.h"
#include "tui/features/session/session.h"
#include "tui/features/wall/state.h"

enum {
	CHECK_MS = 50,
	UNCONFIRMED_MS = 500, /* for a size to arrive, where the server does not report it */
	TIMEOUT_MS = 5000,
};

/* The writable view stays attached, unseen, until its last keys and the old size have arrived. */
struct handback {
	struct scope *scope;
	struct view *writable;
	struct loop_timer *timer;
	int cols, rows;
	uint64_t waited_ms;
};

static bool has_arrived(const struct handback *handback)
{
	const struct stream *stream = attachment_stream(handback->writable->attachment);
	const struct terminal *terminal = attachment_terminal(handback->writable->attachment);
	const struct stream_status *status = stream_status(stream);
	if (stream_state_is_final(status->state))
		return true;
	if (status->state != STREAM_LIVE || stream_pending_input(stream) > 0)
		return false;
	if (!status->can.report_size || handback->cols == 0)
		return handback->waited_ms >= UNCONFIRMED_MS;
	return terminal_cols(terminal) == handback->cols &&
	       terminal_rows(terminal) == handback->rows;
}

static void check(void *context)
{
	struct handback *handback = context;
	handback->waited_ms += CHECK_MS;
	if (has_arrived(handback) || handback->waited_ms >= TIMEOUT_MS)
		scope_destroy(handback->scope);
	else
		loop_timer_start(handback->timer, CHECK_MS);
}

static void release(void *context)
{
	struct handback *handback = context;
	view_destroy(handback->writable);
}

void takeover_end(struct wall *wall)
{
	struct app *app = wall->view.app;
	struct view *writable = wall->writable;
	if (!writable)
		return;
	wall->writable = NULL;
	wall->view.attachment = NULL;
	view_hide(writable);
	if (wall->cols_before > 0)
		attachment_resize(writable->attachment, wall->cols_before, wall->rows_before);
	notice_show(app, TONE_GOOD, "Handed back%s",
	            wall->cols_before > 0 ? "" : "; its old size is unknown");

	struct scope *scope = scope_create(app_scope(app));
	struct handback *handback = scope_alloc(scope, sizeof(*handback));
	*handback = (struct handback){scope, writable, loop_timer_create(scope, check, handback),
	                              wall->cols_before, wall->rows_before};
	app_delay_exit(app, scope);
	scope_on_destroy(scope, release, handback);
	loop_timer_start(handback->timer, CHECK_MS);
}

void takeover_begin(struct wall *wall)
{
	struct app *app = wall->view.app;
	struct view *tile = tiles_selected(wall);
	if (!tile || tile->subject.kind != JOB_SESSION || view_is_over(tile)) {
		notice_show(app, TONE_WARNING, "Only a running session can be taken over");
		return;
	}
	const struct stream_status *status = view_stream_status(tile);
	const struct job *job = inventory_find_job(app_inventory(app), &tile->subject);
	const struct terminal *terminal = attachment_terminal(tile->attachment);
	wall->cols_before = status->sized ? terminal_cols(terminal) : job ? job->cols : 0;
	wall->rows_before = status->sized ? terminal_rows(terminal) : job ? job->rows : 0;
	if (tile->above)
		view_close(tile->above);
	wall->zoomed = true;
	wall->writable = session_view_create(app, &tile->subject, job);
	grid_arrange(wall);
}
