#include "term/terminal.h"

#include <stdlib.h>

#include "term/emulate/colors.h"
#include "term/emulate/dispatch.h"
#include "term/emulate/fast_path.h"
#include "term/emulate/graphics.h"
#include "term/emulate/kitty_graphics.h"
#include "term/emulate/libvterm.h"
#include "term/emulate/modes.h"
#include "term/emulate/osc.h"
#include "term/emulate/screen.h"

enum {
	NOTICE_SIZE = 1024
};

struct terminal *terminal_create(int cols, int rows, int scrollback,
                                 const struct terminal_callbacks *callbacks, void *context)
{
	struct terminal *terminal = xmalloc(sizeof(*terminal));
	*terminal = (struct terminal){
		.cols = clamp(cols, 1, TERMINAL_MAX_SIZE),
		.rows = clamp(rows, 1, TERMINAL_MAX_SIZE),
		.screen = &terminal->main,
		.fast_path = true,
		.history = xmalloc(sizeof(struct history)),
		.unpacked = xcalloc(1, sizeof(struct line)),
		.cell_size = USUAL_CELL_SIZE,
		.colors = terminal_default_colors(),
		.callbacks = callbacks ? *callbacks : (struct terminal_callbacks){0},
		.context = context,
	};
	grid_init(&terminal->main.grid, terminal->rows);
	history_init(terminal->history, terminal->cols, scrollback > 0 ? scrollback : 0);
	libvterm_init(terminal);
	return terminal;
}

static void copy_screen(struct screen *screen, const struct screen *source)
{
	grid_finish(&screen->grid);
	*screen = *source;
	grid_init_copy(&screen->grid, &source->grid);
}

struct terminal *terminal_clone(const struct terminal *terminal)
{
	struct terminal *clone = terminal_create(terminal->cols, terminal->rows, 0, NULL, NULL);
	copy_screen(&clone->main, &terminal->main);
	if (terminal->modes.alternate_screen) {
		copy_screen(&clone->alternate, &terminal->alternate);
		clone->screen = &clone->alternate;
	}
	history_finish(clone->history);
	history_init_shared(clone->history, terminal->history);
	links_init_copy(&clone->links, &terminal->links);
	terminal_add_pictures(clone, &terminal->pictures);
	buffer_append_span(&clone->image_names, buffer_span(&terminal->image_names));
	clone->cell_size = terminal->cell_size;
	clone->cursor = terminal->cursor;
	clone->modes = terminal->modes;
	clone->settings.cursor_hidden = terminal->settings.cursor_hidden;
	clone->settings.cursor_shape = terminal->settings.cursor_shape;
	if (terminal->changed_colors) {
		size_t size = COLOR_SLOT_COUNT * sizeof(uint32_t);
		clone->changed_colors = memcpy(xmalloc(size), terminal->changed_colors, size);
	}
	clone->title = xstrdup(terminal->title);
	clone->directory = xstrdup(terminal->directory);
	clone->generation = terminal->generation;
	return clone;
}

void terminal_destroy(struct terminal *terminal)
{
	if (!terminal)
		return;
	libvterm_finish(terminal);
	osc_forget(terminal);
	colors_reset(terminal);
	tokenizer_finish(&terminal->tokenizer);
	graphics_reset(terminal);
	picture_store_finish(&terminal->pictures);
	links_finish(&terminal->links);
	grid_finish(&terminal->main.grid);
	grid_finish(&terminal->alternate.grid);
	history_finish(terminal->history);
	line_finish(terminal->unpacked);
	free(terminal->history);
	free(terminal->unpacked);
	free(terminal);
}

void terminal_write(struct terminal *terminal, struct span bytes)
{
	terminal->generation += bytes.length > 0;
	while (bytes.length > 0) {
		if (terminal->fast_path && terminal->tokenizer.state == TOKENIZER_GROUND)
			fast_path_run(terminal, &bytes);
		if (bytes.length == 0)
			break;
		struct terminal_token token;
		tokenizer_next(&terminal->tokenizer, &bytes, &token);
		dispatch_token(terminal, &token);
	}
	tokenizer_trim(&terminal->tokenizer);
	screen_trim_overhangs(terminal);
}

void terminal_set_scrollback(struct terminal *terminal, int scrollback)
{
	history_set_limit(terminal->history, scrollback > 0 ? scrollback : 0);
	terminal->generation++;
}

void terminal_clear_history(struct terminal *terminal)
{
	history_clear(terminal->history);
	terminal->generation++;
}

void terminal_set_fast_path(struct terminal *terminal, bool enabled)
{
	terminal->fast_path = enabled;
}

/* Prints on a scratch terminal, whose modes no program has touched, to get the notice's rows. */
static struct terminal *lay_out_notice(int cols, const char *text)
{
	char printable[NOTICE_SIZE];
	text_copy_printable(printable, sizeof(printable), span_of(text));
	struct terminal *scratch = terminal_create(cols, 1, NOTICE_SIZE, NULL, NULL);
	scratch->pen.attributes = ATTRIBUTE_REVERSE;
	terminal_write(scratch, span_of(printable));
	return scratch;
}

/* Returns the row after `row`, having scrolled the main screen if there was none. */
static int next_main_row(struct terminal *terminal, int row)
{
	struct screen_grid *grid = &terminal->main.grid;
	if (row + 1 < terminal->rows)
		return row + 1;
	history_push(terminal->history, grid_row(grid, 0));
	grid_scroll(grid, 0, terminal->rows, 1);
	return row;
}

void terminal_notice(struct terminal *terminal, const char *text)
{
	struct screen_grid *grid = &terminal->main.grid;
	bool shown = terminal->screen == &terminal->main;
	int above_cursor = (shown ? terminal->cursor.row : terminal->main.saved.row) - 1;
	int row = clamp(grid_used_rows(grid) - 1, above_cursor, terminal->rows);
	if (row >= 0)
		grid_row(grid, row)->flags &= ~LINE_WRAPPED;

	struct terminal *notice = lay_out_notice(terminal->cols, text);
	for (int64_t number = 0; number <= terminal_screen_line(notice); number++) {
		const struct line *source = terminal_line(notice, number);
		row = next_main_row(terminal, row);
		struct line *line = grid_row(grid, row);
		line_clear(line);
		line_copy(line, source, 0, source->length);
		line->flags = source->flags | LINE_NOTICE;
	}
	terminal_destroy(notice);

	row = next_main_row(terminal, row);
	if (shown) {
		libvterm_move(terminal, row, 0);
	} else {
		terminal->main.saved.row = row;
		terminal->main.saved.col = 0;
		terminal->main.saved.at_edge = false;
	}
	tokenizer_finish(&terminal->tokenizer);
	terminal->after_text = false;
	terminal_end_synchronized(terminal);
}

void terminal_restart(struct terminal *terminal)
{
	tokenizer_finish(&terminal->tokenizer);
	modes_reset(terminal);
	terminal->cell_size = USUAL_CELL_SIZE;
	osc_forget(terminal);
	terminal->after_text = false;
	terminal->generation++;
}

struct terminal_colors terminal_default_colors(void)
{
	struct terminal_colors colors = {palette_default(7), palette_default(0),
	                                 palette_default(7)};
	for (size_t i = 0; i < COUNT_OF(colors.palette); i++)
		colors.palette[i] = palette_default((int)i);
	return colors;
}

void terminal_set_colors(struct terminal *terminal, const struct terminal_colors *colors)
{
	terminal->colors = *colors;
}

const uint32_t *terminal_changed_colors(const struct terminal *terminal)
{
	return terminal->changed_colors;
}

int terminal_cols(const struct terminal *terminal)
{
	return terminal->cols;
}

int terminal_rows(const struct terminal *terminal)
{
	return terminal->rows;
}

size_t terminal_history_size(const struct terminal *terminal)
{
	return terminal->history->size;
}

int64_t terminal_first_line(const struct terminal *terminal)
{
	return terminal_clamp_line(terminal, INT64_MIN);
}

int64_t terminal_clamp_line(const struct terminal *terminal, int64_t number)
{
	return history_clamp_line(terminal->history, number);
}

bool terminal_rows_are_counted(const struct terminal *terminal)
{
	return terminal->history->uncounted == 0;
}

void terminal_count_rows(struct terminal *terminal)
{
	history_count_slice(terminal->history);
}

static bool is_in_history(const struct terminal *terminal, int64_t number)
{
	return number < terminal_screen_line(terminal) &&
	       terminal_clamp_line(terminal, number) == number;
}

int64_t terminal_screen_line(const struct terminal *terminal)
{
	return terminal->history->end_line;
}

/* -1 for a line that is not on the screen. */
static int row_of(const struct terminal *terminal, int64_t number)
{
	int64_t row = number - terminal_screen_line(terminal);
	return row >= 0 && row < terminal->rows ? (int)row : -1;
}

const struct line *terminal_line(const struct terminal *terminal, int64_t number)
{
	int row = row_of(terminal, number);
	if (row >= 0)
		return grid_read_row(&terminal->screen->grid, row, terminal->unpacked);
	if (is_in_history(terminal, number))
		history_read(terminal->history, number, terminal->unpacked);
	else
		line_clear(terminal->unpacked);
	return terminal->unpacked;
}

const struct line *terminal_line_to_draw(const struct terminal *terminal, int64_t number)
{
	int row = row_of(terminal, number);
	return row >= 0 ? screen_row(terminal, row) : terminal_line(terminal, number);
}

unsigned terminal_line_flags(const struct terminal *terminal, int64_t number)
{
	if (is_in_history(terminal, number))
		return history_flags(terminal->history, number);
	int row = row_of(terminal, number);
	return row >= 0 ? screen_slot(terminal, row)->line.flags : 0;
}

bool terminal_line_wraps(const struct terminal *terminal, int64_t number)
{
	return number + 1 < terminal_screen_line(terminal) + terminal->rows &&
	       terminal_line_flags(terminal, number) & LINE_WRAPPED;
}

uint64_t terminal_generation(const struct terminal *terminal)
{
	return terminal->generation;
}

struct terminal_cursor terminal_cursor(const struct terminal *terminal)
{
	enum cursor_shape shape = terminal->settings.cursor_shape;
	const uint32_t *changed = terminal->changed_colors;
	return (struct terminal_cursor){
		.row = terminal->cursor.row,
		.col = terminal->cursor.col,
		.visible = !terminal->settings.cursor_hidden,
		.shape = !shape && terminal->settings.cursor_blinks ? CURSOR_BLINKING_BLOCK : shape,
		.color = changed ? changed[COLOR_SLOT_CURSOR] : COLOR_DEFAULT,
	};
}

const struct terminal_modes *terminal_modes(const struct terminal *terminal)
{
	return &terminal->modes;
}

void terminal_end_synchronized(struct terminal *terminal)
{
	terminal->modes.synchronized = false;
	terminal->generation++;
}

const char *terminal_title(const struct terminal *terminal)
{
	return terminal->title ? terminal->title : "";
}

const char *terminal_directory(const struct terminal *terminal)
{
	return terminal->directory;
}

const char *terminal_link(const struct terminal *terminal, uint32_t link)
{
	return links_get(&terminal->links, link);
}

const struct picture_store *terminal_pictures(const struct terminal *terminal)
{
	return &terminal->pictures;
}

void terminal_add_pictures(struct terminal *terminal, const struct picture_store *pictures)
{
	picture_store_copy_all(&terminal->pictures, pictures);
	terminal->generation++;
}

uint32_t terminal_named_picture(const struct terminal *terminal, uint32_t name)
{
	const struct image_name *entry = kitty_graphics_find(terminal, name);
	return entry ? entry->picture : 0;
}

struct cell_size terminal_outer_cell_size(const struct terminal *terminal)
{
	return terminal->colors.cell.width ? terminal->colors.cell : USUAL_CELL_SIZE;
}
