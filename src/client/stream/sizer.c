#include "client/stream/sizer.h"

enum {
	/* A bridge does not say when another client resizes, and ignores a size that it has. */
	REPEAT_AFTER_MS = 1000,
	/* Long enough for the program to see the other size, or it would see no change. */
	NUDGE_MS = 200,
};

static void send_size(void *context)
{
	struct sizer *sizer = context;
	if (!sizer->link || sizer->cols == 0)
		return;
	loop_timer_stop(sizer->nudge_timer);
	link_resize(sizer->link, sizer->cols, sizer->rows);
	sizer->changed = false;
	sizer->sent_at_ms = loop_now(sizer->loop);
}

void sizer_init(struct sizer *sizer, struct scope *scope)
{
	*sizer = (struct sizer){.loop = scope_loop(scope)};
	sizer->nudge_timer = loop_timer_create(scope, send_size, sizer);
}

static int within_limits(int size)
{
	return size > JOB_MAX_SIZE ? JOB_MAX_SIZE : size;
}

void sizer_set(struct sizer *sizer, int cols, int rows)
{
	cols = within_limits(cols);
	rows = within_limits(rows);
	if (cols < 1 || rows < 1 || (cols == sizer->cols && rows == sizer->rows))
		return;
	sizer->cols = cols;
	sizer->rows = rows;
	sizer->changed = true;
	send_size(sizer);
}

void sizer_link_ready(struct sizer *sizer, struct link *link, bool exact)
{
	sizer->link = link;
	sizer->remembered = exact;
	sizer->sent_at_ms = 0;
	if (sizer->changed)
		send_size(sizer);
}

void sizer_link_closed(struct sizer *sizer)
{
	sizer->link = NULL;
	loop_timer_stop(sizer->nudge_timer);
}

void sizer_before_input(struct sizer *sizer)
{
	bool overdue = loop_now(sizer->loop) - sizer->sent_at_ms >= REPEAT_AFTER_MS;
	if (sizer->sent_at_ms == 0 || (overdue && !sizer->remembered))
		send_size(sizer);
}

void sizer_nudge(struct sizer *sizer)
{
	if (!sizer->link || sizer->cols == 0 || loop_timer_running(sizer->nudge_timer))
		return;
	link_resize(sizer->link, sizer->cols, sizer->rows > 1 ? sizer->rows - 1 : 2);
	sizer->changed = true;
	sizer->sent_at_ms = loop_now(sizer->loop);
	loop_timer_start(sizer->nudge_timer, NUDGE_MS);
}
