#include "unit/term/helpers.h"

struct terminal *terminal_showing(int cols, int rows, const char *output)
{
	struct terminal *terminal = terminal_create(cols, rows, 1000, NULL, NULL);
	feed(terminal, output);
	return terminal;
}

void feed(struct terminal *terminal, const char *output)
{
	terminal_write(terminal, span_of(output));
}

struct cell cell_at(const struct terminal *terminal, int row, int col)
{
	return line_cell(terminal_line(terminal, terminal_screen_line(terminal) + row), col);
}

void assert_buffer(struct buffer *buffer, const char *expected)
{
	assert_string_equal(buffer_text(buffer), expected);
	assert_int_equal(buffer->length, strlen(expected));
	buffer_finish(buffer);
}

void assert_text(const struct terminal *terminal, struct range range, unsigned flags,
                 const char *expected)
{
	struct buffer text = {0};
	extract_text(terminal, range, flags, &text);
	assert_buffer(&text, expected);
}

static void assert_lines(const struct terminal *terminal, int64_t first, int64_t end,
                         unsigned flags, const char *expected)
{
	struct buffer text = {0};
	extract_text(terminal, (struct range){{first, 0}, {end, 0}}, flags, &text);
	while (text.length > 0 && text.data[text.length - 1] == '\n')
		buffer_truncate(&text, text.length - 1);
	assert_buffer(&text, expected);
}

static int64_t end_line(const struct terminal *terminal)
{
	return terminal_screen_line(terminal) + terminal_rows(terminal);
}

void assert_screen(const struct terminal *terminal, const char *expected)
{
	assert_lines(terminal, terminal_screen_line(terminal), end_line(terminal),
	             EXTRACT_KEEP_WRAPS, expected);
}

void assert_history(const struct terminal *terminal, const char *expected)
{
	assert_lines(terminal, terminal_first_line(terminal), terminal_screen_line(terminal),
	             EXTRACT_KEEP_WRAPS, expected);
}

void assert_everything(const struct terminal *terminal, const char *expected)
{
	assert_lines(terminal, terminal_first_line(terminal), end_line(terminal), 0, expected);
}

void assert_cursor(const struct terminal *terminal, int row, int col)
{
	assert_int_equal(terminal_cursor(terminal).row, row);
	assert_int_equal(terminal_cursor(terminal).col, col);
}

static void assert_sound_line(const struct line *line, int cols)
{
	assert_in_range(line->length, 0, cols > 1 ? cols : 2);
	for (int col = 0; col <= line->length; col++) {
		char scratch[UTF8_MAX_LENGTH];
		bool after_wide = col > 0 && line_cell(line, col - 1).width == 2;
		assert_int_equal(line_cell(line, col).width == 0, after_wide);
		for (struct span text = line_cell_text(line, col, scratch); text.length > 0;) {
			uint32_t character;
			text = span_after(text, utf8_decode(text, &character));
			assert_false(codepoint_is_control(character));
		}
	}
}

void assert_sound(const struct terminal *terminal)
{
	assert_in_range(terminal_cursor(terminal).row, 0, terminal_rows(terminal) - 1);
	assert_in_range(terminal_cursor(terminal).col, 0, terminal_cols(terminal) - 1);
	for (int64_t line = terminal_first_line(terminal); line < end_line(terminal); line++)
		assert_sound_line(terminal_line(terminal, line), terminal_cols(terminal));
}
