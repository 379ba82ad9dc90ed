#include "tui/widgets/frame.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/width.h"

enum {
	HINT_GAP = 2,
	MARGIN = 1,
};

static void draw_edge(struct area area, const struct theme *theme, struct style style, int row,
                      unsigned vertical)
{
	for (int col = 1; col < area.cols - 1; col++)
		area_text(area, col, row, style, theme_line(theme, LINE_LEFT | LINE_RIGHT));
	area_text(area, 0, row, style, theme_line(theme, vertical | LINE_RIGHT));
	area_text(area, area.cols - 1, row, style, theme_line(theme, vertical | LINE_LEFT));
}

struct area frame_draw(struct area area, const struct theme *theme, const char *title, bool focused)
{
	struct style style = focused ? theme->border_focused : theme->border;
	area_fill(area, theme->text);
	for (int row = 1; row < area.rows - 1; row++) {
		area_text(area, 0, row, style, theme_line(theme, LINE_UP | LINE_DOWN));
		area_text(area, area.cols - 1, row, style, theme_line(theme, LINE_UP | LINE_DOWN));
	}
	draw_edge(area, theme, style, area.rows - 1, LINE_UP);
	draw_edge(area, theme, style, 0, LINE_DOWN);
	if (title && *title) {
		struct area top = area_part(area, 1, 0, area.cols - 2, 1);
		area_text(top, 0, 0, style, " ");
		int end = area_text_fitted(area_part(top, 0, 0, top.cols - 1, 1), 1, 0,
		                           focused ? theme->heading : theme->muted, title);
		area_text(top, end, 0, style, " ");
	}
	return area_part(area, 1, 1, area.cols - 2, area.rows - 2);
}

struct area frame_draw_centered(struct area screen, const struct theme *theme, const char *title,
                                int cols, int rows)
{
	cols = MIN(cols + 2 + 2 * MARGIN, screen.cols);
	rows = MIN(rows + 2, screen.rows);
	struct area box = area_part(screen, (screen.cols - cols) / 2, (screen.rows - rows) * 2 / 5,
	                            cols, rows);
	struct area inside = frame_draw(box, theme, title, true);
	return area_part(inside, MARGIN, 0, inside.cols - 2 * MARGIN, inside.rows);
}

/* Draws only if there is a theme. */
static int flow_hints(struct area area, const struct theme *theme, const struct hint *hints,
                      size_t count)
{
	int rows = 0;
	int col = area.cols;
	for (size_t i = 0; i < count; i++) {
		int width = drawn_width(hints[i].key) + 1 + drawn_width(hints[i].label);
		if (width > area.cols)
			continue;
		if (col + width > area.cols) {
			if (rows == area.rows)
				break;
			rows++;
			col = 0;
		}
		if (theme) {
			int end = area_text(area, col, rows - 1, theme->key, hints[i].key);
			area_text(area, end + 1, rows - 1, theme->muted, hints[i].label);
		}
		col += width + HINT_GAP;
	}
	return rows;
}

int hints_draw(struct area area, const struct theme *theme, const struct hint *hints, size_t count)
{
	return flow_hints(area, theme, hints, count);
}

int hints_rows(int cols, const struct hint *hints, size_t count)
{
	return flow_hints((struct area){.cols = cols, .rows = (int)count}, NULL, hints, count);
}

struct area hints_draw_footer(struct area area, const struct theme *theme, const struct hint *hints,
                              size_t count, int most_rows)
{
	int cols = area.cols - 2 * MARGIN;
	int rows = MIN(MIN(hints_rows(cols, hints, count), most_rows), area.rows / 4);
	hints_draw(area_part(area, MARGIN, area.rows - rows, cols, rows), theme, hints, count);
	return area_part(area, 0, 0, area.cols, area.rows - rows);
}

/* Takes from `text` the next row of at most `cols`, and the space where it was broken. */
static struct span take_row(struct span *text, int cols)
{
	struct span row = text_head(*text, cols);
	int width;
	if (row.length == 0 && text->length > 0)
		row = span_first(*text, grapheme_next(*text, &width));
	size_t after_space = row.length < text->length ? row.length + 1 : 0;
	while (after_space > 0 && row.data[after_space - 1] != ' ')
		after_space--;
	if (after_space > 0)
		row.length = after_space - 1;
	*text = span_after(*text, MAX(row.length, after_space));
	return row;
}

int paragraph_draw(struct area area, struct style style, const char *text)
{
	struct buffer line = {0};
	int rows = 0;
	while (text && *text) {
		size_t length = strcspn(text, "\n");
		buffer_truncate(&line, 0);
		text_append_printable(&line, (struct span){text, length});
		text += length + (text[length] == '\n');
		struct span rest = buffer_span(&line);
		do {
			area_span(area, 0, rows++, style, take_row(&rest, area.cols));
		} while (rest.length > 0);
	}
	buffer_finish(&line);
	return rows;
}

int paragraph_rows(int cols, const char *text)
{
	return paragraph_draw((struct area){.cols = cols}, (struct style){0}, text);
}

void hint_list_add(struct hint_list *list, const char *key, const char *label)
{
	if (!key[0] || list->count == MOST_HINTS)
		return;
	char *kept = list->keys[list->count].text;
	snprintf(kept, sizeof(list->keys->text), "%s", key);
	list->items[list->count++] = (struct hint){kept, label};
}

void hint_list_add_bound(struct hint_list *list, const struct keymap *keymap,
                         const struct command_table *table, const struct hint *hints, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct chord names;
		struct buffer keys = {0};
		snprintf(names.text, sizeof(names.text), "%s", hints[i].key);
		for (char *rest = names.text, *name; (name = strsep(&rest, " "));) {
			const struct command *command = table_command(table, name);
			buffer_printf(&keys, "%s%s", keys.length > 0 ? " " : "",
			              command ? keymap_first_key(keymap, command).text : name);
		}
		hint_list_add(list, buffer_text(&keys), hints[i].label);
		buffer_finish(&keys);
	}
}
