/* The wall as a list, most urgent first, above the screen of the session that is chosen. */
#include <stdlib.h>
#include <sys/param.h>

#include "client/attachment/attachment.h"
#include "term/prompt_signs.h"
#include "tui/core/marks.h"
#include "tui/core/pacer.h"
#include "tui/features/review/follower.h"
#include "tui/features/wall/state.h"

enum {
	STATE_COLS = 13,
	AGE_COLS = 8,
	PREVIEW_MIN_ROWS = 9,
	REFRESH_MS = 1000, /* for the ages, and the last lines of sessions that are not on screen */
};

int wall_list_rows(const struct wall *wall, int room)
{
	int most = room >= 2 * PREVIEW_MIN_ROWS ? room - MAX(PREVIEW_MIN_ROWS, room / 3) : room;
	return MAX(1, MIN((int)wall->shown_count, most));
}

void wall_list_rank(struct tile *tile)
{
	struct attention attention = view_attention(tile->view);
	tile->urgency = attention_urgency(&attention);
	/* Work starts afresh all the time, and would shuffle the rows. */
	tile->since_ms =
		attention.state == ATTENTION_WORKING && !attention.stuck ? 0 : attention.since_ms;
}

static int name_cols(const struct wall *wall)
{
	int widest = 0;
	for (size_t i = 0; i < wall->shown_count; i++)
		widest = MAX(
			widest,
			drawn_width(view_describe(wall->tiles[wall->shown[i]].view).title.text));
	return MIN(widest, wall->view.area.cols / 3);
}

static struct area cell(struct area row, int *col, int cols)
{
	struct area part = area_part(row, *col, 0, cols - 1, 1);
	*col += cols;
	return part;
}

static void draw_row(struct view *view, struct area row, int name_width)
{
	const struct theme *theme = app_theme(view->app);
	const struct stream_status *status = view_stream_status(view);
	struct attention attention = view_attention(view);
	struct view_label label = view_describe(view);
	bool is_live = status->state == STREAM_LIVE;
	const char *state = is_live ? attention_word(&attention) : label.state;
	struct style style = attention.state == ATTENTION_NEEDED || attention.stuck
	                             ? theme->warning
	                             : tone_style(theme, label.tone);
	int col = 4;
	mark_draw(row, 2, theme, view_mark(view));
	area_text_fitted(cell(row, &col, name_width + 2), 0, 0, theme->text, label.title.text);
	area_text_fitted(cell(row, &col, STATE_COLS), 0, 0, style, state ? state : "");
	struct area age = cell(row, &col, AGE_COLS + 1);
	if (attention.state != ATTENTION_UNKNOWN && attention.since_ms > 0)
		area_text(age, 0, 0, theme->muted,
		          format_duration(app_now(view->app) - attention.since_ms).text);

	struct area rest = area_part(row, col, 0, row.cols - col - 1, 1);
	row = area_part(row, 0, 0,
	                col + follower_draw_counts(view->app, &view->subject.sandbox, rest) - 1, 1);
	char *last_line = prompt_last_line(attachment_terminal(view->attachment));
	const char *text = attention.asks ? attention.reason : last_line;
	if (!is_live && label.detail && status->error.kind != ERROR_NONE)
		text = label.detail;
	else if (attention.reason[0] && !attention.asks)
		col = area_printf(row, col, 0, style, "%s  ", attention.reason);
	area_text_fitted(row, col, 0, attention.asks ? theme->text : theme->muted, text);
	free(last_line);
}

void wall_list_draw(struct wall *wall, struct area area, size_t first, size_t end)
{
	const struct theme *theme = app_theme(wall->view.app);
	int name_width = name_cols(wall);
	for (size_t i = first; i < end; i++) {
		struct area row = area_row(area, (int)(i - first));
		if (i == wall->selected) {
			area_fill(row, theme->selected_unfocused);
			area_text(row, 0, 0, theme->accent, theme_symbol(theme, SYMBOL_POINTER));
		}
		draw_row(wall->tiles[wall->shown[i]].view, row, name_width);
	}
	for (size_t i = 0; i < wall->count; i++) {
		struct tile now = wall->tiles[i];
		wall_list_rank(&now);
		if (now.urgency != wall->tiles[i].urgency ||
		    now.since_ms != wall->tiles[i].since_ms)
			app_changed(wall->view.app);
	}
	pacer_request_in(app_pacer(wall->view.app), REFRESH_MS);
}
