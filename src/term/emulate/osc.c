#include "term/emulate/osc.h"

#include <limits.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "term/emulate/graphics.h"
#include "term/emulate/modes.h"
#include "term/emulate/reports.h"

enum {
	TITLE_SIZE = 512,
	MESSAGE_SIZE = 1024,
	ALL_LINE_FLAGS = LINE_WRAPPED | LINE_PROMPT | LINE_OUTPUT | LINE_OUTPUT_END | LINE_NOTICE,
};

static const char *current_title(const struct terminal *terminal)
{
	return terminal->title ? terminal->title : "";
}

static void set_title(struct terminal *terminal, struct span text)
{
	char title[TITLE_SIZE];
	text_copy_printable(title, sizeof(title), span_first(text, sizeof(title)));
	if (strcmp(title, current_title(terminal)) == 0)
		return;
	xstrset(&terminal->title, title);
	if (terminal->callbacks.title)
		terminal->callbacks.title(terminal->context, title);
}

bool osc_stack_title(struct terminal *terminal, const struct sequence *sequence)
{
	enum {
		PUSH = 22,
		POP = 23,
		ICON_ONLY = 1
	};
	int action = sequence_get(sequence, 0, 0);
	if (sequence->command != 't' || sequence_get(sequence, 1, 0) == ICON_ONLY)
		return false;
	if (action == PUSH && terminal->title_depth < TITLE_STACK_SIZE) {
		terminal->title_stack[terminal->title_depth++] = xstrdup(current_title(terminal));
	} else if (action == POP && terminal->title_depth > 0) {
		char *title = terminal->title_stack[--terminal->title_depth];
		set_title(terminal, span_of(title));
		free(title);
	}
	return action == PUSH || action == POP;
}

static void set_directory(struct terminal *terminal, struct span url)
{
	bool encoded = span_starts_with(url, "file://");
	if (!encoded && !span_starts_with(url, "kitty-shell-cwd://"))
		return;
	field_take(&url, ':');
	url = span_after(url, strlen("//"));
	struct span rest = url;
	struct span path = span_after(url, field_take(&rest, '/').length);

	/* Many prompts leave the path as it is, with a bare percent sign. */
	struct buffer decoded = {0};
	if (encoded && percent_decode(&decoded, path))
		path = buffer_span(&decoded);
	if (path.length > 0 && path.length < PATH_MAX && !memchr(path.data, '\0', path.length)) {
		free(terminal->directory);
		terminal->directory = xstrndup(path.data, path.length);
	}
	buffer_finish(&decoded);
}

static void notify(struct terminal *terminal, struct span title, struct span body)
{
	char title_text[TITLE_SIZE];
	char body_text[MESSAGE_SIZE];
	if (!terminal->callbacks.notify || title.length + body.length == 0)
		return;
	text_copy_printable(title_text, sizeof(title_text), span_first(title, sizeof(title_text)));
	text_copy_printable(body_text, sizeof(body_text), span_first(body, sizeof(body_text)));
	terminal->callbacks.notify(terminal->context, title_text, body_text);
}

/* OSC 9. With a number first it is one of ConEmu's commands, such as a progress bar. */
static void notify_plainly(struct terminal *terminal, struct span text)
{
	struct span rest = text;
	if (field_number(field_take(&rest, ';')) == PARAMETER_MISSING)
		notify(terminal, span_of(""), text);
}

static void forget_notification(struct terminal *terminal)
{
	buffer_finish(&terminal->notification.title);
	buffer_finish(&terminal->notification.body);
}

/* OSC 99. */
static void notify_in_pieces(struct terminal *terminal, struct span text)
{
	struct notification *pieces = &terminal->notification;
	struct span kind = span_of("p=title");
	bool done = true;
	bool base64 = false;
	for (struct span options = field_take(&text, ';'); options.length > 0;) {
		struct span option = field_take(&options, ':');
		done &= !span_equals(option, "d=0");
		base64 |= span_equals(option, "e=1");
		kind = span_starts_with(option, "p=") ? option : kind;
	}
	bool is_body = span_equals(kind, "p=body");
	struct buffer *part = is_body ? &pieces->body : &pieces->title;
	bool wanted = (is_body || span_equals(kind, "p=title")) && part->length < MESSAGE_SIZE;
	text = span_first(text, 2 * (size_t)MESSAGE_SIZE);
	if (wanted && base64)
		base64_decode(part, text);
	else if (wanted)
		buffer_append_span(part, text);
	if (done) {
		notify(terminal, buffer_span(&pieces->title), buffer_span(&pieces->body));
		forget_notification(terminal);
	}
}

/* A request to read is a question mark, which is not base64. */
static void write_clipboard(struct terminal *terminal, struct span text)
{
	struct buffer bytes = {0};
	field_take(&text, ';');
	if (terminal->callbacks.clipboard && base64_decode(&bytes, text) && bytes.length > 0)
		terminal->callbacks.clipboard(terminal->context, buffer_span(&bytes));
	buffer_finish(&bytes);
}

static void mark_line(struct terminal *terminal, struct span text)
{
	struct line *line = cursor_line(terminal);
	struct span kind = field_take(&text, ';');
	bool secondary = memmem(text.data, text.length, "k=s", 3) != NULL;
	if (span_equals(kind, "A") && !secondary) {
		line->flags |= LINE_PROMPT;
	} else if (span_equals(kind, "C")) {
		line->flags |= LINE_OUTPUT;
	} else if (span_equals(kind, "D")) {
		line->flags |= LINE_OUTPUT_END;
		line->output_end = cursor_reach(terminal->cursor, line);
	}
}

static int take_number(struct span *text, int max)
{
	return clamp(field_number(field_take(text, ';')), 0, max);
}

/*
 * "line;FLAGS;OUTPUT_END;LENGTH", "cursor;AT_EDGE;AFTER_TEXT" or "saved;MODE;ON". Any program can
 * send them.
 */
static void restore_detail(struct terminal *terminal, struct span text)
{
	struct span kind = field_take(&text, ';');
	if (span_equals(kind, "line")) {
		struct line *line = cursor_line(terminal);
		line->flags = take_number(&text, PARAMETER_MAX) & ALL_LINE_FLAGS;
		line->output_end = take_number(&text, PARAMETER_MAX);
		line_set_length(line, take_number(&text, terminal->cols > 1 ? terminal->cols : 2));
	} else if (span_equals(kind, "cursor")) {
		int next_col = terminal->cursor.col + 1;
		bool last_col = next_col == terminal->cols || next_col == terminal->margins.right;
		terminal->cursor.at_edge = take_number(&text, 1) && last_col;
		terminal->after_text = take_number(&text, 1);
	} else if (span_equals(kind, "saved")) {
		int number = take_number(&text, PARAMETER_MAX);
		modes_save_mode(terminal, number, take_number(&text, 1));
	} else {
		graphics_restore(terminal, kind, text);
	}
}

void osc_run(struct terminal *terminal, const struct terminal_token *token)
{
	struct span text = token->text;
	int number = field_number(field_take(&text, ';'));
	switch (number) {
	case 0:
	case 2:
		set_title(terminal, text);
		break;
	case 4:
	case 10:
	case 11:
	case 12:
	case 104:
	case 110:
	case 111:
	case 112:
		report_colors(terminal, number, text, token->ends_with_bell);
		break;
	case 7:
		set_directory(terminal, text);
		break;
	case 8:
		field_take(&text, ';');
		terminal->pen.link = links_add(&terminal->links, text);
		break;
	case 9:
		notify_plainly(terminal, text);
		break;
	case 52:
		write_clipboard(terminal, text);
		break;
	case 99:
		notify_in_pieces(terminal, text);
		break;
	case 133:
		mark_line(terminal, text);
		break;
	case 777:
		if (span_equals(field_take(&text, ';'), "notify")) {
			struct span title = field_take(&text, ';');
			notify(terminal, title, text);
		}
		break;
	case 1337:
		graphics_run_iterm2(terminal, text);
		break;
	case OSC_SNAPSHOT:
		restore_detail(terminal, text);
		break;
	default:
		break;
	}
}

void osc_forget(struct terminal *terminal)
{
	xstrset(&terminal->title, NULL);
	xstrset(&terminal->directory, NULL);
	while (terminal->title_depth > 0)
		free(terminal->title_stack[--terminal->title_depth]);
	forget_notification(terminal);
}
