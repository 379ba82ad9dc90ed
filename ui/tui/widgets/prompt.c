/* Asking for a line of text, or a path. */
#include "tui/widgets/dialog_private.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tui/widgets/completion.h"
#include "tui/widgets/line_editor.h"

enum {
	WANTED_COLS = 60,
	CANDIDATE_ROWS = 4,
};

struct prompt {
	struct dialog dialog;
	struct line_editor editor;
	bool secret;
	char *complaint;
	void (*list_directory)(void *context, const char *directory);
	void *context;
	bool awaiting_names;
	struct tab_completion completion;
};

static void replace_text(struct prompt *prompt, char *text)
{
	line_editor_set(&prompt->editor, text);
	free(text);
}

static void complete(struct prompt *prompt, bool forward)
{
	xstrset(&prompt->complaint, NULL);
	if (prompt->completion.names.count > 0) {
		replace_text(prompt, completion_turn(&prompt->completion, forward));
		return;
	}
	char *directory = completion_directory(line_editor_text(&prompt->editor));
	prompt->awaiting_names = true;
	prompt->list_directory(prompt->context, directory);
	free(directory);
}

void prompt_offer_names(struct dialog *dialog, const char *directory, const struct strv *names)
{
	struct prompt *prompt = (struct prompt *)dialog;
	const char *typed = line_editor_text(&prompt->editor);
	char *wanted = completion_directory(typed);
	bool current = prompt->awaiting_names && text_equals(wanted, directory);
	free(wanted);
	if (!current)
		return;
	prompt->awaiting_names = false;
	char *text = completion_start(&prompt->completion, typed, names);
	if (text)
		replace_text(prompt, text);
	else
		prompt_complain(dialog, "no name starts like that");
}

static enum dialog_state prompt_input(struct dialog *dialog, const struct input_event *event)
{
	struct prompt *prompt = (struct prompt *)dialog;
	if (input_is_enter(event))
		return DIALOG_ACCEPTED;
	if (input_is_cancel(event))
		return DIALOG_CANCELLED;
	struct key key = input_key(event);
	/* On a folder reached by Tab, a slash goes into it and is not typed twice. */
	bool descends = key.code == '/' && prompt->completion.current > 0 &&
	                prompt->editor.text.data[prompt->editor.text.length - 1] == '/';
	if (key.code == KEYCODE_TAB && prompt->list_directory) {
		complete(prompt, !(key.modifiers & MOD_SHIFT));
	} else if (descends || line_editor_input(&prompt->editor, event) == EDIT_CHANGED) {
		completion_finish(&prompt->completion);
		xstrset(&prompt->complaint, NULL);
		prompt->awaiting_names = false;
	}
	return DIALOG_OPEN;
}

static void prompt_draw(struct dialog *dialog, struct area screen, const struct theme *theme)
{
	static const struct hint hints[] = {
		{"Enter", "accept"}, {"Esc", "cancel"}, {"Tab", "complete"}};
	struct prompt *prompt = (struct prompt *)dialog;
	int cols = dialog_cols(dialog, screen, WANTED_COLS);
	/* The rows for candidates are always there, so that the line does not jump while typing. */
	int between = MAX(paragraph_rows(cols, prompt->complaint),
	                  prompt->list_directory ? CANDIDATE_ROWS : 1);
	struct area body = dialog_draw_box(dialog, screen, theme, cols, between + 2);
	struct area below = area_part(body, 0, 1, cols, MAX(body.rows - 2, 1));

	if (prompt->complaint)
		paragraph_draw(below, theme->danger, prompt->complaint);
	else if (prompt->awaiting_names)
		area_text(below, 0, 0, theme->muted, "looking…");
	else
		completion_draw(&prompt->completion, below, theme);
	if (body.rows > 2)
		hints_draw(area_row(body, body.rows - 1), theme, hints,
		           COUNT_OF(hints) - !prompt->list_directory);
	int start = area_text(body, 0, 0, theme->key, "> ");
	line_editor_draw(&prompt->editor, area_part(body, start, 0, cols, 1), theme->text,
	                 prompt->secret);
}

static void prompt_finish(struct dialog *dialog)
{
	struct prompt *prompt = (struct prompt *)dialog;
	line_editor_finish(&prompt->editor);
	completion_finish(&prompt->completion);
	free(prompt->complaint);
}

struct dialog *prompt_create(const struct prompt_spec *spec)
{
	static const struct dialog_kind kind = {prompt_input, prompt_draw, prompt_finish};
	struct prompt *prompt = xcalloc(1, sizeof(*prompt));
	dialog_init(&prompt->dialog, &kind, spec->title, spec->message);
	line_editor_set(&prompt->editor, spec->initial ? spec->initial : "");
	prompt->secret = spec->secret;
	prompt->list_directory = spec->list_directory;
	prompt->context = spec->context;
	return &prompt->dialog;
}

const char *prompt_text(const struct dialog *dialog)
{
	return line_editor_text(&((const struct prompt *)dialog)->editor);
}

void prompt_complain(struct dialog *dialog, const char *complaint)
{
	struct prompt *prompt = (struct prompt *)dialog;
	xstrset(&prompt->complaint, complaint);
	prompt->awaiting_names = false;
}
