#include "term/prompt_signs.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "term/screen_text.h"

enum {
	PROMPT_MAX_ROWS = 6,
	SYMBOL_LENGTH = 3, /* of a pointer or a bullet, in UTF-8 */
	STATUS_MAX_LINES = 6,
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

/* "1. Yes", "[a] Always", or "❯ No". A shell's "❯" alone is no choice. */
static bool is_choice(struct span line)
{
	size_t digits = 0;
	while (digits < line.length && isdigit((unsigned char)line.data[digits]))
		digits++;
	if (digits > 0)
		return digits < line.length && strchr(".)", line.data[digits]);
	return line.length > SYMBOL_LENGTH &&
	       (strchr("[(*->\xe2", line.data[0]) || line.data[1] == ')');
}

/* Between two rules, as coding agents draw the place to type. */
static bool is_input_box(const struct screen_text *screen, int index)
{
	return text_after_pointer(screen->lines[index].text) && index + 1 < screen->count &&
	       screen->lines[index + 1].rule == RULE_SOLID;
}

size_t prompt_question_lines(const struct terminal *terminal, struct strv *lines)
{
	if (prompt_is_at_cursor(terminal))
		return 0;
	struct terminal_cursor cursor = terminal_cursor(terminal);
	struct screen_text screen;
	screen_text_read(&screen, terminal);
	size_t conversation = 0;
	for (int i = 0; i < screen.count && lines->count < MOST_ASKING_LINES; i++) {
		const struct text_line *line = &screen.lines[i];
		if (line->rule || (cursor.visible && line->row > cursor.row))
			continue;
		strv_push(lines, line->text);
		conversation += conversation > 0 || is_input_box(&screen, i);
		bool invites =
			line->row == cursor.row && strchr(":>", line->text[strlen(line->text) - 1]);
		if (cursor.visible && !invites && !is_choice(span_of(line->text)))
			break;
	}
	screen_text_finish(&screen);
	return conversation;
}

bool prompt_is_application(const struct terminal *terminal)
{
	const struct terminal_modes *modes = terminal_modes(terminal);
	return modes->focus_events ||
	       (modes->bracketed_paste && (modes->alternate_screen || modes->kitty_flags ||
	                                   !terminal_cursor(terminal).visible));
}

enum prompt_readiness prompt_read_readiness(const struct terminal *terminal)
{
	struct screen_text screen;
	screen_text_read(&screen, terminal);
	bool awaits = prompt_is_application(terminal) && screen.count > 0, says_busy = false;
	for (int i = 0; i < screen.count && i < STATUS_MAX_LINES; i++) {
		const char *text = screen.lines[i].text;
		says_busy |= strstr(text, "to interrupt") || strstr(text, "esc interrupt");
		awaits |= is_input_box(&screen, i) ||
		          (screen.lines[i].row == terminal_cursor(terminal).row && text[0] &&
		           (text_after_pointer(text) || text[strlen(text) - 1] == '>'));
	}
	screen_text_finish(&screen);
	if (prompt_is_at_cursor(terminal) || (!awaits && !says_busy))
		return PROMPT_UNKNOWN;
	return says_busy ? PROMPT_BUSY : PROMPT_READY;
}

char *prompt_last_line(const struct terminal *terminal)
{
	struct screen_text screen;
	screen_text_read(&screen, terminal);
	struct terminal_cursor cursor = terminal_cursor(terminal);
	int last = 0,
	    looked_at = prompt_is_application(terminal) ? MIN(screen.count, STATUS_MAX_LINES) : 0;
	for (int i = 0; i < looked_at; i++) {
		bool has_pointer = text_after_pointer(screen.lines[i].text);
		if (has_pointer || (cursor.visible && screen.lines[i].row > cursor.row))
			last = i + 1;
		if (has_pointer)
			break;
	}
	/* What stands at the right edge is a hint about a setting or a key. */
	while (last < screen.count &&
	       (screen.lines[last].rule ||
	        (last > 0 && screen.lines[last].indent > terminal_cols(terminal) / 2)))
		last++;
	char *text = xstrdup(last < screen.count ? screen.lines[last].text : "");
	screen_text_finish(&screen);
	return text;
}
