#include "term/screen_text.h"

#include <stdlib.h>
#include <string.h>

#include "term/extract.h"

enum {
	BORDER_LENGTH = 3,
};

/* U+2500 to U+259F: lines, corners and blocks. */
static bool is_border(const char *at)
{
	uint32_t character;
	utf8_decode((struct span){at, BORDER_LENGTH}, &character);
	return character >= 0x2500 && character <= 0x259f;
}

/* Programs pad with the no-break space too. */
static struct span without_margin(struct span text, struct text_line *line)
{
	for (;; line->indent++) {
		bool border = text.length >= BORDER_LENGTH && is_border(text.data);
		if (!border && !span_starts_with(text, " ") && !span_starts_with(text, "\u00a0"))
			break;
		line->boxed |= border;
		text = span_after(text, utf8_decode(text, &(uint32_t){0}));
	}
	while (text.length >= BORDER_LENGTH && is_border(text.data + text.length - BORDER_LENGTH))
		text = span_trim(span_first(text, text.length - BORDER_LENGTH));
	return text;
}

static void add_line(struct screen_text *screen, int row, const struct buffer *whole)
{
	struct text_line line = {.row = row};
	struct span text = without_margin(buffer_span(whole), &line);
	if (text.length == 0 &&
	    (strstr(buffer_text(whole), "╌╌╌╌") || strstr(buffer_text(whole), "┄┄┄┄")))
		line.rule = RULE_DASHED;
	else if (text.length == 0 &&
	         (strstr(buffer_text(whole), "────") || strstr(buffer_text(whole), "━━━━")))
		line.rule = RULE_SOLID;
	else if (text.length == 0)
		return;
	if (text.length > ASKING_LINE_MAX_LENGTH)
		text = span_after(text, text.length - ASKING_LINE_MAX_LENGTH);
	while (text.length > 0 && (text.data[0] & 0xc0) == 0x80)
		text = span_after(text, 1);
	line.text = xstrndup(text.data, text.length);
	screen->lines[screen->count++] = line;
}

void screen_text_read(struct screen_text *screen, const struct terminal *terminal)
{
	int64_t top = terminal_screen_line(terminal);
	struct buffer text = {0};
	screen->count = 0;
	for (int64_t last = top + terminal_rows(terminal) - 1, first;
	     last >= top && screen->count < SCREEN_TEXT_MAX_LINES; last = first - 1) {
		for (first = last; first > top && terminal_line_wraps(terminal, first - 1);)
			first--;
		buffer_truncate(&text, 0);
		extract_text(terminal, (struct range){{first, 0}, {last, TERMINAL_MAX_SIZE}}, 0,
		             &text);
		add_line(screen, (int)(last - top), &text);
	}
	buffer_finish(&text);
}

void screen_text_finish(struct screen_text *screen)
{
	while (screen->count > 0)
		free(screen->lines[--screen->count].text);
}

const char *text_after_pointer(const char *text)
{
	static const char *const pointers[] = {"❯", "›", ">", "▶", "►", "➜", "»"};
	for (size_t i = 0; i < COUNT_OF(pointers); i++) {
		if (!span_starts_with(span_of(text), pointers[i]))
			continue;
		text += strlen(pointers[i]);
		return text + strspn(text, " ");
	}
	return NULL;
}
