/*
 * Our side of tests/e2e/differential. Each line of input is a case, [[COLS, ROWS, BASE64], ...]:
 * steps that resize and then write. Each line of output has the terminal after every step.
 */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "term/snapshot.h"

static json_t *render_line(const struct line *line, int cols)
{
	json_t *cells = json_array();
	for (int col = 0; col < cols; col++) {
		char scratch[UTF8_MAX_LENGTH];
		struct span text = line_cell_text(line, col, scratch);
		struct style style = line_cell(line, col).style;
		json_array_append_new(cells,
		                      json_pack("[s%iiii]", text.data, text.length,
		                                (int)style.foreground, (int)style.background,
		                                (int)style.attributes, style.underline != 0));
	}
	return cells;
}

static json_t *render(const struct terminal *terminal)
{
	json_t *history = json_array();
	json_t *screen = json_array();
	int64_t top = terminal_screen_line(terminal);
	for (int64_t line = terminal_first_line(terminal); line < top + terminal_rows(terminal);
	     line++)
		json_array_append_new(
			line < top ? history : screen,
			render_line(terminal_line(terminal, line), terminal_cols(terminal)));
	struct terminal_cursor cursor = terminal_cursor(terminal);
	struct buffer snapshot = {0};
	terminal_snapshot(terminal, INT32_MAX, &snapshot);
	json_t *state = json_pack("{sosos[ii]ss}", "history", history, "screen", screen, "cursor",
	                          cursor.row, cursor.col, "snapshot", buffer_text(&snapshot));
	buffer_finish(&snapshot);
	return state;
}

static json_t *run_case(json_t *steps)
{
	struct terminal *terminal = terminal_create(1, 1, 10000, NULL, NULL);
	json_t *states = json_array();
	size_t index;
	json_t *step;
	json_array_foreach (steps, index, step) {
		int cols, rows;
		const char *encoded;
		struct buffer bytes = {0};
		if (json_unpack(step, "[iis]", &cols, &rows, &encoded) != 0 ||
		    !base64_decode(&bytes, span_of(encoded)))
			abort();
		terminal_resize(terminal, cols, rows);
		terminal_write(terminal, buffer_span(&bytes));
		json_array_append_new(states, render(terminal));
		buffer_finish(&bytes);
	}
	terminal_destroy(terminal);
	return states;
}

int main(void)
{
	for (json_t *steps; (steps = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));) {
		json_t *states = run_case(steps);
		json_dumpf(states, stdout, JSON_COMPACT);
		putchar('\n');
		fflush(stdout);
		json_decref(states);
		json_decref(steps);
	}
	return 0;
}
