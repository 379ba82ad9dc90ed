/* Questions and notices. */
#include "tui/widgets/dialog_private.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
	NARROWEST = 36,
	WIDEST = 64,
	BUTTON_GAP = 2,
};

struct confirm {
	struct dialog dialog;
	char *accept_label; /* NULL for a notice */
	bool dangerous;
	bool on_cancel;
	struct area accept_button, cancel_button;
};

static bool clicks_on(const struct input_event *event, struct area button)
{
	return input_is_press(event, MOUSE_LEFT) &&
	       area_contains(button, event->mouse.col, event->mouse.row);
}

static enum dialog_state confirm_input(struct dialog *dialog, const struct input_event *event)
{
	struct confirm *confirm = (struct confirm *)dialog;
	uint32_t letter = input_character(event);
	uint32_t code = input_key(event).code;
	if (letter == 'y' || letter == 'Y' || clicks_on(event, confirm->accept_button))
		return DIALOG_ACCEPTED;
	if (letter == 'n' || letter == 'N' || letter == 'q' || input_is_cancel(event) ||
	    clicks_on(event, confirm->cancel_button))
		return DIALOG_CANCELLED;
	if (input_is_enter(event))
		return confirm->on_cancel ? DIALOG_CANCELLED : DIALOG_ACCEPTED;
	if (confirm->accept_label &&
	    (code == KEYCODE_TAB || code == KEYCODE_LEFT || code == KEYCODE_RIGHT))
		confirm->on_cancel = !confirm->on_cancel;
	return DIALOG_OPEN;
}

static struct area draw_button(struct area line, int col, const struct theme *theme,
                               struct hint hint, bool chosen, struct style chosen_style)
{
	int width = drawn_width(hint.key) + drawn_width(hint.label) + 3;
	struct area button = area_part(line, col, 0, width, 1);
	area_fill(button, chosen ? chosen_style : theme->bar);
	int end = area_text(button, 1, 0, chosen ? chosen_style : theme->key, hint.key);
	area_text(button, end + 1, 0, chosen ? chosen_style : theme->text, hint.label);
	return button;
}

static void confirm_draw(struct dialog *dialog, struct area screen, const struct theme *theme)
{
	struct confirm *confirm = (struct confirm *)dialog;
	int wanted = MIN(MAX(drawn_width(dialog->message), NARROWEST), WIDEST);
	struct area line =
		dialog_draw_box(dialog, screen, theme, dialog_cols(dialog, screen, wanted), 1);
	struct hint accept = {"y", confirm->accept_label};
	if (!confirm->accept_label)
		accept = (struct hint){"Enter", "Close"};
	confirm->accept_button =
		draw_button(line, 0, theme, accept, !confirm->on_cancel,
	                    confirm->dangerous ? theme->badge_warning : theme->badge);
	if (confirm->accept_label)
		confirm->cancel_button =
			draw_button(line, confirm->accept_button.cols + BUTTON_GAP, theme,
		                    (struct hint){"n", "Cancel"}, confirm->on_cancel, theme->badge);
}

static void confirm_finish(struct dialog *dialog)
{
	free(((struct confirm *)dialog)->accept_label);
}

struct dialog *confirm_create(const struct confirm_spec *spec)
{
	static const struct dialog_kind kind = {confirm_input, confirm_draw, confirm_finish};
	struct confirm *confirm = xcalloc(1, sizeof(*confirm));
	dialog_init(&confirm->dialog, &kind, spec->title, spec->message);
	confirm->accept_label = xstrdup(spec->accept_label);
	confirm->dangerous = spec->dangerous;
	confirm->on_cancel = spec->dangerous && spec->accept_label;
	return &confirm->dialog;
}
