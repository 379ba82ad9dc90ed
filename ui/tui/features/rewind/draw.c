#include <sys/param.h>

#include "tui/features/copy/copy_mode.h"
#include "tui/features/rewind/state.h"
#include "tui/widgets/progress.h"

enum {
	LEAST_TRACK_COLS = 8
};

static bool is_at_start(const struct rewind *rewind)
{
	return rewind->clock_ms <= timeline_start_ms(rewind->timeline);
}

/* A full-screen program needs every row. The bar makes way where it has nothing more to say. */
bool rewind_has_bar(const struct rewind *rewind)
{
	const struct terminal *terminal = player_terminal(rewind->player);
	bool in_the_way = terminal_modes(terminal)->alternate_screen &&
	                  terminal_rows(terminal) >= rewind->view.area.rows;
	bool time_shows_elsewhere = !app_options(rewind->view.app)->bare;
	bool wanted = rewind->dragging || rewind->remark || player_marker(rewind->player) ||
	              is_at_start(rewind) || checkpoints_exist(rewind) ||
	              (!time_shows_elsewhere && !rewind->playing);
	return rewind->view.area.rows > 1 && (wanted || !in_the_way);
}

struct area rewind_body(const struct rewind *rewind)
{
	struct area area = rewind->view.area;
	return area_part(area, 0, 0, area.cols, area.rows - rewind_has_bar(rewind));
}

/* Where the screen does not fit, it moves up as little as shows the cursor, or the match. */
static int64_t usual_top(const struct rewind *rewind, int rows)
{
	const struct terminal *terminal = player_terminal(rewind->player);
	int64_t top = terminal_screen_line(terminal);
	if (rewind->marked_line >= 0 && rewind->marked_line < top)
		return terminal_clamp_line(terminal, MIN(top, rewind->marked_line - rows / 2));
	int64_t wanted = rewind->marked_line >= 0 ? rewind->marked_line
	                                          : top + terminal_cursor(terminal).row;
	return MAX(top, wanted - rows + 1);
}

static void draw_screen(struct rewind *rewind, bool focused)
{
	const struct terminal *terminal = player_terminal(rewind->player);
	struct area body = rewind_body(rewind);
	int64_t screen = terminal_screen_line(terminal);
	int64_t usual = usual_top(rewind, body.rows);
	int64_t lowest = screen + MAX(0, terminal_rows(terminal) - body.rows);
	int64_t top = terminal_clamp_line(terminal, MIN(usual + rewind->scrolled_rows, lowest));
	rewind->scrolled_rows = (int)(top - usual);
	rewind->scrolled_cols =
		MAX(0, MIN(rewind->scrolled_cols, terminal_cols(terminal) - body.cols));

	struct terminal_cursor cursor = terminal_cursor(terminal);
	area_terminal(body, terminal, top, rewind->scrolled_cols);
	if (rewind->marked_line >= top)
		area_highlight(area_row(body, (int)(rewind->marked_line - top)),
		               app_theme(rewind->view.app)->match);
	if (focused && cursor.visible)
		area_set_cursor(body, cursor.col - rewind->scrolled_cols,
		                (int)(screen - top) + cursor.row, cursor.shape);
}

static const char *why_it_starts_here(const struct rewind *rewind)
{
	if (timeline_is_trimmed(rewind->timeline))
		return "Older output has made room";
	switch (journal_reach(rewind->journal)) {
	case REACH_FETCHING:
		return "Fetching what came before";
	case REACH_BACKLOG:
		return "Nothing older is kept";
	case REACH_FAILED:
		return "Attached here; the rest did not come";
	default:
		return "Attached here; no older times are known";
	}
}

static void append_remark(struct rewind *rewind, struct buffer *text)
{
	const char *marker = player_marker(rewind->player);
	if (rewind->remark)
		buffer_append_text(text, rewind->remark);
	else if (marker)
		buffer_printf(text, "Marker%s%s", *marker ? ": " : "", marker);
	else if (is_at_start(rewind) && rewind->journal)
		buffer_append_text(text, why_it_starts_here(rewind));
	else if (!rewind->journal && player_next_ms(rewind->player) == INT64_MAX)
		buffer_append_text(text, "The end: q quits");
}

static int draw_times(const struct rewind *rewind, struct area bar)
{
	const struct theme *theme = app_theme(rewind->view.app);
	struct time_scale scale = rewind_scale(rewind);
	int col = area_text(bar, 0, 0, theme->badge_warning,
	                    rewind->playing ? " playing " : " paused ");
	col = area_printf(bar, col, 0, theme->heading, " %s",
	                  time_scale_format(scale, rewind->clock_ms).text);
	if (scale.live)
		col = area_printf(bar, col, 0, theme->muted, " %s ago",
		                  format_duration(MAX(0, scale.now_ms - rewind->clock_ms)).text);
	else
		col = area_printf(bar, col, 0, theme->muted, " / %s",
		                  time_scale_format(scale, rewind_end_ms(rewind)).text);
	if (rewind->speed != 1)
		col = area_printf(bar, col, 0, theme->accent, " %gx", rewind->speed);
	return col + 1;
}

static void draw_bar(struct rewind *rewind, struct area bar)
{
	struct app *app = rewind->view.app;
	area_fill(bar, app_theme(app)->bar);
	int left = draw_times(rewind, bar);
	struct buffer remark = {0};
	append_remark(rewind, &remark);
	if (remark.length == 0 && app_screen(app)->regions.status.rows == 0)
		buffer_append_text(&remark, "? keys");

	int right = MAX(left, bar.cols - drawn_width(buffer_text(&remark)) - 1);
	area_text_fitted(bar, right, 0, app_theme(app)->text, buffer_text(&remark));
	buffer_finish(&remark);
	int cols = right - left - 1;
	int64_t start_ms = timeline_start_ms(rewind->timeline);
	rewind->track = area_part(bar, left, 0, cols >= LEAST_TRACK_COLS ? cols : 0, 1);
	progress_draw(rewind->track, app_theme(app), MAX(0, rewind->clock_ms - start_ms),
	              MAX(1, rewind_end_ms(rewind) - start_ms));
	checkpoints_draw(rewind);
}

void rewind_draw(struct view *view, bool focused)
{
	struct rewind *rewind = rewind_of(view);
	area_fill(view->area, (struct style){0});
	if (rewind->copy)
		copy_mode_draw(rewind->copy, rewind_body(rewind), app_theme(view->app), focused);
	else
		draw_screen(rewind, focused);
	rewind->track = (struct area){0};
	if (rewind_has_bar(rewind))
		draw_bar(rewind, area_row(view->area, view->area.rows - 1));
}
