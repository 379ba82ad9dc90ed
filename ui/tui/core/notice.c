#include "tui/core/notice.h"

#include <stdlib.h>
#include <sys/param.h>

#include "loop/loop.h"
#include "tui/core/app_private.h"

enum {
	GLANCE_MS = 2000,
	READING_MS_PER_BYTE = 40,
	LONGEST_MS = 20000,
	BOX_COLS = 72,
	BOX_MARGINS = 4,
};

static void on_faded(void *context)
{
	notice_dismiss(context);
}

void notice_show(struct app *app, enum tone tone, const char *format, ...)
{
	if (app->screen.discreet && !app->responding && tone != TONE_DANGER)
		return;
	struct notice *notice = &app->notice;
	va_list arguments;
	va_start(arguments, format);
	free(notice->text);
	notice->text = xvasprintf(format, arguments);
	va_end(arguments);
	notice->tone = tone;

	if (!notice->timer)
		notice->timer = loop_timer_create(app->scope, on_faded, app);
	uint64_t shown_ms = (tone == TONE_DANGER ? 3 : 1) * GLANCE_MS +
	                    READING_MS_PER_BYTE * strlen(notice->text);
	loop_timer_start(notice->timer, MIN(shown_ms, LONGEST_MS));
	app_redraw(app);
}

void notice_error(struct app *app, const struct error *error)
{
	notice_show(app, TONE_DANGER, "%s%s%s", error->cause, error->next_step[0] ? "\n" : "",
	            error->next_step);
}

void notice_if_failed(void *app, const struct error *error)
{
	if (error)
		notice_error(app, error);
}

void notice_dismiss(struct app *app)
{
	if (!app->notice.text)
		return;
	xstrset(&app->notice.text, NULL);
	loop_timer_stop(app->notice.timer);
	app_redraw(app);
}

const struct notice *notice_current(const struct app *app)
{
	return &app->notice;
}

bool notice_fits(const struct notice *notice, int cols)
{
	return notice->text && !strchr(notice->text, '\n') && drawn_width(notice->text) + 2 <= cols;
}

void notice_draw_row(struct app *app, struct area row)
{
	area_fill(row, app->theme.bar);
	area_text(row, 1, 0, tone_style(&app->theme, app->notice.tone), app->notice.text);
}

void notice_draw_box(struct app *app, struct area area)
{
	const char *text = app->notice.text;
	int cols = MAX(1, MIN(MIN(BOX_COLS, drawn_width(text)), area.cols - BOX_MARGINS));
	int rows = MIN(paragraph_rows(cols, text) + 2, area.rows);
	struct area box = area_part(area, MAX(0, area.cols - cols - BOX_MARGINS),
	                            MIN(1, area.rows - rows), cols + BOX_MARGINS, rows);
	struct area inside = frame_draw(box, &app->theme, NULL, false);
	paragraph_draw(area_part(inside, 1, 0, cols, inside.rows),
	               tone_style(&app->theme, app->notice.tone), text);
}
