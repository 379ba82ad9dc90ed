#include "term/prompt_signs.h"

#include <ctype.h>
#include <string.h>

#include "term/extract.h"

enum {
	PROMPT_MAX_ROWS = 6,
	BOX_CHARACTER_LENGTH = 3,
};

static int64_t cursor_line(const struct terminal *terminal)
{
	return terminal_screen_line(terminal) + terminal_cursor(terminal).row;
}

bool prompt_is_at_cursor(const struct terminal *terminal)
{
	int64_t line = cursor_line(terminal);
	if (terminal_modes(terminal)->alternate_screen)
		return false;
	for (int64_t last = line - PROMPT_MAX_ROWS; line > last; line--) {
		unsigned flags = terminal_line_flags(terminal, line);
		if (flags & LINE_PROMPT)
			return true;
		if (flags & LINE_OUTPUT)
			return false;
	}
	return false;
}

/* U+2500 to U+25BF: lines, corners and blocks. */
static bool is_border(const char *at)
{
	const unsigned char *bytes = (const unsigned char *)at;
	return bytes[0] == 0xe2 && bytes[1] >= 0x94 && bytes[1] <= 0x96;
}

static struct span without_borders(struct span text)
{
	for (text = span_trim(text); text.length >= BOX_CHARACTER_LENGTH; text = span_trim(text)) {
		if (is_border(text.data))
			text = span_after(text, BOX_CHARACTER_LENGTH);
		else if (is_border(text.data + text.length - BOX_CHARACTER_LENGTH))
			text.length -= BOX_CHARACTER_LENGTH;
		else
			break;
	}
	return text;
}

/* "1. Yes", "[a] Always", or "❯ No". A shell's "❯" alone is no choice. */
static bool is_choice(struct span line)
{
	size_t digits = 0;
	while (digits < line.length && isdigit((unsigned char)line.data[digits]))
		digits++;
	if (digits > 0)
		return digits < line.length && strchr(".)", line.data[digits]);
	return line.length > BOX_CHARACTER_LENGTH &&
	       (strchr("[(*->\xe2", line.data[0]) || line.data[1] == ')');
}

/* The end of a line is what asks, so that is what is kept of a long one. */
static void add_line(struct strv *lines, struct span line)
{
	if (line.length > ASKING_LINE_MAX_LENGTH)
		line = span_after(line, line.length - ASKING_LINE_MAX_LENGTH);
	while (line.length > 0 && (line.data[0] & 0xc0) == 0x80)
		line = span_after(line, 1);
	strv_pushf(lines, "%.*s", (int)line.length, line.data);
}

void prompt_question_lines(const struct terminal *terminal, struct strv *lines)
{
	if (prompt_is_at_cursor(terminal))
		return;
	bool is_dialog = !terminal_cursor(terminal).visible;
	int64_t top = terminal_screen_line(terminal);
	int64_t start = is_dialog ? top + terminal_rows(terminal) - 1 : cursor_line(terminal);
	struct buffer text = {0};
	size_t found = 0;
	for (int64_t last = start, first; last >= top && found < MOST_ASKING_LINES;
	     last = first - 1) {
		for (first = last; first > top && terminal_line_wraps(terminal, first - 1);)
			first--;
		buffer_truncate(&text, 0);
		extract_text(terminal, (struct range){{first, 0}, {last, TERMINAL_MAX_SIZE}}, 0,
		             &text);
		struct span line = without_borders(buffer_span(&text));
		if (line.length == 0)
			continue;
		add_line(lines, line);
		found++;
		bool invites = last == start && strchr(":>", line.data[line.length - 1]);
		if (!is_dialog && !invites && !is_choice(line))
			break;
	}
	buffer_finish(&text);
}
