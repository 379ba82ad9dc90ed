/* The review view on screen: a summary, the list of files, and the chosen file's diff. */
#include <stdio.h>
#include <sys/param.h>

#include "base/width.h"
#include "tui/core/message_view.h"
#include "tui/core/subjects.h"
#include "tui/features/review/follower.h"
#include "tui/features/review/state.h"

enum {
	/* From this width the files are listed beside the diff, and not above it. */
	LIST_BESIDE_FROM_COLS = 130,
	LIST_COLS = 40,
	/* Around a line's number: the pointer, a blank, the sign and a blank. */
	GUTTER_EXTRA_COLS = 4,
};

static void divide(struct review *review)
{
	struct area area = review->view.area;
	if (area.cols >= LIST_BESIDE_FROM_COLS) {
		review->list_area = area_part(area, 0, 1, LIST_COLS, area.rows);
		review->diff_area = area_part(area, LIST_COLS + 1, 1, area.cols, area.rows);
		return;
	}
	int rows = (int)MIN(review->changes.files.count, (size_t)MAX(1, area.rows / 4));
	review->list_area = area_part(area, 0, 1, area.cols, rows);
	review->diff_area = area_part(area, 0, rows + 2, area.cols, area.rows);
}

static bool is_code(const struct diff_line *line)
{
	return line->sign == ' ' || line->sign == '-' || line->sign == '+';
}

static int text_start(const struct review *review, const struct diff_line *line)
{
	return is_code(line) ? review->number_cols + GUTTER_EXTRA_COLS : 1;
}

/* Only a hunk's heading is cut. Other lines are wrapped, so that nothing in a change is out of
 * sight. */
static void wrap(struct review *review, size_t line)
{
	struct span text = diff_text_line(&review->diff, line);
	int cols = MAX(2, review->diff_area.cols - text_start(review, &review->diff.lines[line]));
	size_t start = 0;
	do {
		size_t length = text_head(span_after(text, start), cols).length;
		review->rows = xgrow(review->rows, &review->row_capacity, review->row_count + 1,
		                     sizeof(*review->rows));
		review->rows[review->row_count++] = (struct review_row){line, start, length};
		start += MAX(length, 1);
	} while (start < text.length && review->diff.lines[line].sign != '@');
}

void review_lay_out(struct review *review, size_t line)
{
	const struct diff_text *diff = &review->diff;
	const struct diff_line *last = diff->count > 0 ? &diff->lines[diff->count - 1] : NULL;
	size_t rows_above = review->cursor - MIN(review->top, review->cursor);
	divide(review);
	review->number_cols = MAX(
		3, snprintf(NULL, 0, "%zu", last ? MAX(last->old_number, last->new_number) : 0));
	review->row_count = review->cursor = 0;
	for (size_t i = 0; i < diff->count; i++) {
		if (i == line)
			review->cursor = review->row_count;
		wrap(review, i);
	}
	review->top = review->cursor - MIN(review->cursor, rows_above);
}

/* The first of `count` items to show: as near to `first` as keeps `chosen` in sight. */
static size_t scrolled(size_t first, size_t chosen, size_t count, int rows)
{
	size_t shown = (size_t)MAX(1, rows);
	first = MIN(MIN(first, chosen), count - MIN(count, shown));
	return chosen >= first + shown ? chosen + 1 - shown : first;
}

static void draw_file(const struct review *review, size_t index, struct area row, bool focused)
{
	static const char *const letters[] = {[FILE_ADDED] = "A",
	                                      [FILE_MODIFIED] = "M",
	                                      [FILE_DELETED] = "D",
	                                      [FILE_RENAMED] = "R"};
	const struct theme *theme = app_theme(review->view.app);
	const struct file_change *file = &review->changes.files.items[index];
	if (index == review->file)
		area_fill(row, focused ? theme->selected : theme->selected_unfocused);
	row = area_part(row, 1, 0, row.cols - 2, 1);
	int end = file->is_binary ? area_text_right(row, 0, theme->muted, "binary")
	                          : line_counts_draw(row, theme, file->added, file->removed);
	area_text(row, 0, 0,
	          file->kind == FILE_ADDED     ? theme->good
	          : file->kind == FILE_DELETED ? theme->danger
	                                       : theme->accent,
	          letters[file->kind]);
	int col = file->runs_unasked ? area_text(row, 2, 0, theme->warning, "! ") : 2;
	/* The end of a path says more than its start. */
	struct buffer path = {0};
	text_append_printable(&path, span_of(file->path));
	if (text_width(buffer_span(&path)) > end - 1 - col)
		col = area_text(row, col, 0, theme->muted, theme->ascii ? "..." : "…");
	area_span(row, col, 0, file->runs_unasked ? theme->warning : theme->text,
	          text_tail(buffer_span(&path), MAX(0, end - 1 - col)));
	buffer_finish(&path);
}

static void draw_files(struct review *review, bool focused)
{
	const struct theme *theme = app_theme(review->view.app);
	struct area list = review->list_area, area = review->view.area;
	size_t count = review->changes.files.count;
	size_t first = scrolled(review->first_file_shown, review->file, count, list.rows);
	review->first_file_shown = first;
	for (int row = 0; row < list.rows && first + (size_t)row < count; row++)
		draw_file(review, first + (size_t)row, area_row(list, row), focused);
	if (list.cols < area.cols) {
		area_repeat(area_part(area, list.cols, 1, 1, area.rows), theme->border,
		            theme_line(theme, LINE_UP | LINE_DOWN));
		return;
	}
	area_repeat(area_row(area, list.rows + 1), theme->border,
	            theme_line(theme, LINE_LEFT | LINE_RIGHT));
	area_printf(area, 1, list.rows + 1, theme->muted, " %zu of %zu ", review->file + 1, count);
}

static struct style line_style(const struct theme *theme, const struct diff_line *line,
                               bool is_first)
{
	switch (line->sign) {
	case '+':
		return theme->good;
	case '-':
		return theme->danger;
	case '@':
		return theme->accent;
	case '!':
		return is_first ? theme->heading : theme->warning;
	case '\\':
		return theme->muted;
	default:
		return theme->text;
	}
}

static void draw_marked_text(const struct review *review, const struct review_row *row,
                             struct area area, struct style plain)
{
	size_t start = review->diff.lines[row->line].start + row->start;
	const char *text = buffer_text(&review->diff.text) + start,
		   *marks = buffer_text(&review->diff.marks) + start;
	int col = 0;
	for (size_t from = 0, to = 0; from < row->length; from = to) {
		while (to < row->length && marks[to] == marks[from])
			to++;
		struct style style =
			marks[from] & MARK_SPELLED ? app_theme(review->view.app)->warning : plain;
		style.attributes |= marks[from] & MARK_CHANGED ? ATTRIBUTE_REVERSE : 0;
		col = area_span(area, col, 0, style, (struct span){text + from, to - from});
	}
}

static void draw_matches(const struct review *review, const struct review_row *row,
                         struct area area, struct style style)
{
	struct span text = span_first(
		span_after(diff_text_line(&review->diff, row->line), row->start), row->length);
	for (size_t start = 0, end; pattern_find(review->pattern, text, &start, &end);
	     start = end) {
		struct span match = span_after(span_first(text, end), start);
		area_span(area, text_width(span_first(text, start)), 0, style, match);
	}
}

static void draw_row(const struct review *review, size_t index, struct area area, bool focused)
{
	const struct theme *theme = app_theme(review->view.app);
	const struct review_row *row = &review->rows[index];
	const struct diff_line *line = &review->diff.lines[row->line];
	const struct diff_line *chosen = &review->diff.lines[review->rows[review->cursor].line];
	struct style style = line_style(theme, line, row->line == 0);
	if (index == review->cursor && focused)
		area_fill(area, theme->selected_unfocused);
	/* The bar shows which hunk the keys would apply or revert. */
	if (index == review->cursor)
		area_text(area, 0, 0, theme->key, theme_symbol(theme, SYMBOL_POINTER));
	else if (line->sign != '!' && line->hunk == chosen->hunk)
		area_text(area, 0, 0, theme->accent, theme_line(theme, LINE_UP | LINE_DOWN));
	if (is_code(line) && row->start == 0) {
		int col = area_printf(area, 1, 0, theme->muted, "%*zu", review->number_cols,
		                      line->sign == '-' ? line->old_number : line->new_number);
		area_printf(area, col, 0, style, " %c", line->sign);
	}
	area = area_part(area, text_start(review, line), 0, area.cols, 1);
	draw_marked_text(review, row, area, style);
	if (review->pattern)
		draw_matches(review, row, area,
		             line == chosen ? theme->current_match : theme->match);
}

static void append_caveats(const struct review *review, struct buffer *text)
{
	const struct changes *changes = &review->changes;
	if (review->error.kind != ERROR_NONE)
		buffer_printf(text, "  out of date: %s", review->error.cause);
	else if (changes->is_last_seen)
		buffer_append_text(text, "  as last seen");
	if (changes->is_shared)
		buffer_append_text(text, "  read-only: this is your own folder");
	if (changes->unreadable.count > 0)
		buffer_printf(text, "  %zu unreadable", changes->unreadable.count);
	if (changes->hidden_files + changes->hidden_folders > 0)
		buffer_printf(text, "  %zu new but ignored",
		              changes->hidden_files + changes->hidden_folders);
}

static void draw_summary(struct review *review, struct area row)
{
	struct app *app = review->view.app;
	const struct theme *theme = app_theme(app);
	const struct changes *changes = &review->changes;
	row = area_part(row, 1, 0, row.cols - 2, 1);
	if (changes->files.count > 0)
		row.cols =
			MAX(0, line_counts_draw(row, theme, changes->added, changes->removed) - 1);
	int col = 0;
	if (app_screen(app)->overlay)
		col = area_printf(row, col, 0, theme->accent, "%s  ",
		                  place_text(app, &review->view.subject.sandbox, NULL).text);
	if (review->checkpoint)
		col = area_printf(row, col, 0, theme->heading,
		                  "Up to checkpoint %u: ", review->checkpoint);
	col = area_printf(row, col, 0, theme->heading, "%zu file%s", changes->files.count,
	                  changes->files.count == 1 ? "" : "s");
	struct buffer caveats = {0};
	append_caveats(review, &caveats);
	area_text_fitted(row, col, 0,
	                 review->error.kind != ERROR_NONE ? theme->danger : theme->muted,
	                 buffer_text(&caveats));
	buffer_finish(&caveats);
}

static void draw_no_files(const struct review *review)
{
	const struct error *error = &review->error;
	struct message_view message = {.heading = "Looking at the files..."};
	if (review->changes.folder) {
		message.heading = "No changes.";
		message.text = review->checkpoint ? NULL : "They appear here as they are made.";
	} else if (error->kind != ERROR_NONE) {
		message.tone = TONE_WARNING;
		message.heading = error->cause;
		message.text = error->next_step[0] ? error->next_step : NULL;
	}
	message_view_draw(&review->view, &message);
}

void review_draw(struct review *review, bool focused)
{
	struct area body = review->diff_area;
	area_fill(review->view.area, (struct style){0});
	if (review_file(review))
		draw_files(review, focused);
	else
		draw_no_files(review);
	if (review->changes.folder)
		draw_summary(review, area_row(review->view.area, 0));
	review->top = scrolled(review->top, review->cursor, review->row_count, body.rows);
	for (int row = 0; row < body.rows && review->top + (size_t)row < review->row_count; row++)
		draw_row(review, review->top + (size_t)row, area_row(body, row), focused);
}
