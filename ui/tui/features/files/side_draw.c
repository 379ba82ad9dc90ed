/* How a side of the file browser looks. */
#include "tui/features/files/side.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "base/clock.h"
#include "base/paths.h"
#include "base/units.h"
#include "base/width.h"
#include "tui/widgets/fuzzy.h"

enum {
	SIZE_COLS = 9,
	TIME_COLS = 8,
	LONG_TIME_COLS = 18,
	/* The widths of a row from which it has room for them. */
	SIZE_FROM = 24,
	TIME_FROM = 34,
	LONG_TIME_FROM = 56,
};

/* When short, the time of day if it was today, and else the day or the year. */
static struct short_text format_time(int64_t milliseconds, bool in_full)
{
	struct short_text text = {""};
	time_t then = (time_t)(milliseconds / 1000);
	time_t now = (time_t)(clock_wall_ms() / 1000);
	struct tm parts, today;
	if (!localtime_r(&then, &parts) || !localtime_r(&now, &today))
		return text;
	const char *format = parts.tm_yday == today.tm_yday ? "%H:%M" : "%b %e";
	if (in_full || parts.tm_year != today.tm_year)
		format = in_full ? "%Y-%m-%d %H:%M" : "%Y";
	if (strftime(text.text, sizeof(text.text), format, &parts) == 0)
		text.text[0] = '\0';
	return text;
}

/* Draws in the last `cols` of `area`, and returns the rest of it. */
static struct area draw_column(struct area area, int cols, struct style style, const char *text)
{
	area_text_right(area_part(area, area.cols - cols, 0, cols, 1), 0, style, text);
	return area_part(area, 0, 0, area.cols - cols, 1);
}

static void draw_name(struct area area, const struct list_row *row, const struct side_item *item)
{
	const struct theme *theme = row->theme;
	const struct entry *entry = &item->entry;
	struct style style = entry_is_folder(entry) ? theme->accent : theme->text;
	if (item->marked) {
		style = theme->warning;
		area_text(area, 0, 0, style, theme_symbol(theme, SYMBOL_DONE));
	}
	int col = fuzzy_draw(area, 1, theme, style, row->filter, entry->name);
	col = area_text(area, col, 0, style, entry_is_folder(entry) ? "/" : "");
	if (entry->target) {
		col = area_text(area, col + 1, 0, theme->muted, theme_symbol(theme, SYMBOL_RIGHT));
		area_text_fitted(area, col + 1, 0,
		                 entry->target_type == ENTRY_MISSING ? theme->danger : theme->muted,
		                 entry->target);
	}
}

void side_draw_row(void *context, const struct list_row *row)
{
	const struct side *side = context;
	const struct side_item *item = &side->items[row->item];
	struct style faint = row->selected ? row->theme->text : row->theme->muted;
	struct area area = area_part(row->area, 0, 0, row->area.cols - 1, 1);
	bool in_full = row->area.cols >= LONG_TIME_FROM;
	if (row->area.cols >= TIME_FROM)
		area = draw_column(area, in_full ? LONG_TIME_COLS : TIME_COLS, faint,
		                   format_time(item->entry.modified_ms, in_full).text);
	if (row->area.cols >= SIZE_FROM && item->entry.type == ENTRY_FILE)
		area = draw_column(area, SIZE_COLS, faint, format_size(item->entry.size).text);
	draw_name(area, row, item);
}

/* A path that is too long loses its start, since its end says more. The caller frees it. */
static char *title_of(const struct side *side, int cols)
{
	char *whole = *side->path ? path_join("/workspace", side->path) : xstrdup("/workspace");
	char *path = text_printable(whole);
	int room = MAX(cols - drawn_width(side->label) - 2, 2);
	bool cut = drawn_width(path) > room;
	char *title = xasprintf("%s: %s%s", side->label, cut ? "…" : "",
	                        text_tail(span_of(path), room - cut).data);
	free(path);
	free(whole);
	return title;
}

static void draw_tally(const struct side *side, struct area area, const struct theme *theme)
{
	static const char *const orders[ORDER_COUNT] = {"", ", largest first", ", newest first"};
	char text[80];
	if (side->loading)
		snprintf(text, sizeof(text), " loading… ");
	else if (side->marked_count > 0)
		snprintf(text, sizeof(text), " %zu of %zu marked ", side->marked_count,
		         side->count);
	else
		snprintf(text, sizeof(text), " %zu item%s%s ", side->count,
		         side->count == 1 ? "" : "s", orders[side->order]);
	area_text_right(area_part(area, 1, area.rows - 1, area.cols - 2, 1), 0,
	                side->marked_count > 0 ? theme->warning : theme->muted, text);
}

void side_draw(struct side *side, struct area area, bool focused)
{
	const struct theme *theme = app_theme(side->view->app);
	char *title = title_of(side, area.cols - 4);
	struct area inside = frame_draw(area, theme, title, focused);
	free(title);
	side->area = area;
	if (side->error.kind != ERROR_NONE) {
		struct area text = area_part(inside, 1, 0, inside.cols - 2, inside.rows);
		int rows = paragraph_draw(text, theme->danger, side->error.cause);
		paragraph_draw(area_part(text, 0, rows, text.cols, text.rows), theme->muted,
		               side->error.next_step);
	} else if (side->count > 0 || !side->loading) {
		list_view_draw(side->list, inside, theme, focused);
	}
	draw_tally(side, area, theme);
}
