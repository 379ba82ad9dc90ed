#include "tui/widgets/line_editor.h"

#include <ctype.h>
#include <sodium.h>
#include <sys/param.h>

#include "base/width.h"

enum {
	LONGEST_LINE = 16 * 1024
};

enum edit_verb {
	MOVE,
	ERASE,
	KILL,
};

enum reach {
	TO_START,
	TO_END,
	ONE_BACK,
	ONE_FORWARD,
	WORD_BACK,
	WORD_FORWARD,
	PART_BACK, /* to a space or a slash */
};

static const struct {
	uint32_t code;
	unsigned modifiers;
	enum edit_verb verb;
	enum reach reach;
} BINDINGS[] = {
	{KEYCODE_LEFT, 0, MOVE, ONE_BACK},
	{'b', MOD_CTRL, MOVE, ONE_BACK},
	{KEYCODE_RIGHT, 0, MOVE, ONE_FORWARD},
	{'f', MOD_CTRL, MOVE, ONE_FORWARD},
	{KEYCODE_HOME, 0, MOVE, TO_START},
	{'a', MOD_CTRL, MOVE, TO_START},
	{KEYCODE_END, 0, MOVE, TO_END},
	{'e', MOD_CTRL, MOVE, TO_END},
	{KEYCODE_LEFT, MOD_CTRL, MOVE, WORD_BACK},
	{KEYCODE_LEFT, MOD_ALT, MOVE, WORD_BACK},
	{'b', MOD_ALT, MOVE, WORD_BACK},
	{KEYCODE_RIGHT, MOD_CTRL, MOVE, WORD_FORWARD},
	{'f', MOD_ALT, MOVE, WORD_FORWARD},
	{KEYCODE_RIGHT, MOD_ALT, MOVE, WORD_FORWARD},
	{KEYCODE_BACKSPACE, 0, ERASE, ONE_BACK},
	{KEYCODE_BACKSPACE, MOD_SHIFT, ERASE, ONE_BACK},
	{'h', MOD_CTRL, ERASE, ONE_BACK},
	{KEYCODE_DELETE, 0, ERASE, ONE_FORWARD},
	{'d', MOD_CTRL, ERASE, ONE_FORWARD},
	{'u', MOD_CTRL, KILL, TO_START},
	{'k', MOD_CTRL, KILL, TO_END},
	{'w', MOD_CTRL, KILL, PART_BACK},
	{'d', MOD_ALT, KILL, WORD_FORWARD},
	{KEYCODE_BACKSPACE, MOD_ALT, KILL, WORD_BACK},
	{KEYCODE_BACKSPACE, MOD_CTRL, KILL, WORD_BACK},
};

void line_editor_finish(struct line_editor *editor)
{
	/* It may have held a key or a passphrase. */
	if (editor->text.data)
		sodium_memzero(editor->text.data, editor->text.capacity);
	if (editor->killed.data)
		sodium_memzero(editor->killed.data, editor->killed.capacity);
	buffer_finish(&editor->text);
	buffer_finish(&editor->killed);
	*editor = (struct line_editor){0};
}

static void insert(struct line_editor *editor, struct span text)
{
	struct buffer *line = &editor->text;
	if (text.length == 0 || line->length + text.length > LONGEST_LINE)
		return;
	/* All the room at once, so that growing leaves no copy of a secret behind. */
	buffer_reserve(line, LONGEST_LINE - line->length);
	char *at = line->data + editor->cursor;
	memmove(at + text.length, at, line->length - editor->cursor);
	memcpy(at, text.data, text.length);
	buffer_commit(line, text.length);
	editor->cursor += text.length;
}

void line_editor_set(struct line_editor *editor, const char *text)
{
	buffer_truncate(&editor->text, 0);
	editor->cursor = 0;
	insert(editor, span_of(text));
}

const char *line_editor_text(const struct line_editor *editor)
{
	return buffer_text(&editor->text);
}

static size_t grapheme_before(struct span text, size_t cursor)
{
	size_t previous = 0;
	int width;
	for (size_t at = 0; at < cursor; at += grapheme_next(span_after(text, at), &width))
		previous = at;
	return previous;
}

static bool is_in_word(char byte, enum reach reach)
{
	if (reach == PART_BACK)
		return byte != ' ' && byte != '/';
	return (byte & 0x80) || isalnum((unsigned char)byte);
}

static size_t find_reach(const struct line_editor *editor, enum reach reach)
{
	struct span text = buffer_span(&editor->text);
	size_t at = editor->cursor;
	int width;
	switch (reach) {
	case TO_START:
		return 0;
	case TO_END:
		return text.length;
	case ONE_BACK:
		return grapheme_before(text, at);
	case ONE_FORWARD:
		return at < text.length ? at + grapheme_next(span_after(text, at), &width) : at;
	case WORD_FORWARD:
		while (at < text.length && !is_in_word(text.data[at], reach))
			at++;
		while (at < text.length && is_in_word(text.data[at], reach))
			at++;
		return at;
	default:
		while (at > 0 && !is_in_word(text.data[at - 1], reach))
			at--;
		while (at > 0 && is_in_word(text.data[at - 1], reach))
			at--;
		return at;
	}
}

static enum edit_result edit(struct line_editor *editor, enum edit_verb verb, size_t target)
{
	struct buffer *line = &editor->text;
	size_t from = MIN(target, editor->cursor);
	size_t to = MAX(target, editor->cursor);
	if (verb == MOVE || from == to) {
		editor->cursor = target;
		return EDIT_MOVED;
	}
	if (verb == KILL) {
		buffer_truncate(&editor->killed, 0);
		buffer_append(&editor->killed, line->data + from, to - from);
	}
	memmove(line->data + from, line->data + to, line->length - to);
	buffer_truncate(line, line->length - (to - from));
	editor->cursor = from;
	return EDIT_CHANGED;
}

static void insert_pasted(struct line_editor *editor, struct span text)
{
	text = span_first(text, LONGEST_LINE);
	for (size_t i = 0; i < text.length; i++) {
		const char *byte = &text.data[i];
		if (*byte == '\r' || *byte == '\n') {
			editor->break_pending = true;
		} else if (*byte == '\t' || (unsigned char)*byte >= ' ') {
			if (editor->break_pending && editor->cursor > 0)
				insert(editor, span_of(" "));
			editor->break_pending = false;
			insert(editor, (struct span){*byte == '\t' ? " " : byte, 1});
		}
	}
}

enum edit_result line_editor_input(struct line_editor *editor, const struct input_event *event)
{
	if (event->kind == INPUT_PASTE_BEGIN || event->kind == INPUT_PASTE_END) {
		editor->break_pending = false;
		return EDIT_MOVED;
	}
	if (event->kind == INPUT_PASTE_TEXT) {
		insert_pasted(editor, event->bytes);
		return EDIT_CHANGED;
	}
	uint32_t character = input_character(event);
	if (character != 0) {
		char bytes[UTF8_MAX_LENGTH];
		insert(editor, (struct span){bytes, utf8_write(character, bytes)});
		return EDIT_CHANGED;
	}
	if (input_is(event, 'y', MOD_CTRL)) {
		insert(editor, buffer_span(&editor->killed));
		return EDIT_CHANGED;
	}
	for (size_t i = 0; i < COUNT_OF(BINDINGS); i++) {
		if (input_is(event, BINDINGS[i].code, BINDINGS[i].modifiers))
			return edit(editor, BINDINGS[i].verb,
			            find_reach(editor, BINDINGS[i].reach));
	}
	return EDIT_IGNORED;
}

void line_editor_draw(const struct line_editor *editor, struct area area, struct style style,
                      bool secret)
{
	struct span text = buffer_span(&editor->text);
	int cursor_col = drawn_span_width(span_first(text, editor->cursor));
	int scrolled = MAX(cursor_col - area.cols + 1, 0);
	if (secret) {
		int stars = MIN(drawn_span_width(text) - scrolled, area.cols);
		for (int col = 0; col < stars; col++)
			area_text(area, col, 0, style, "*");
	} else {
		area_span(area, -scrolled, 0, style, text);
	}
	area_set_cursor(area, cursor_col - scrolled, 0, CURSOR_DEFAULT);
}
