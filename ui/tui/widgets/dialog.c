#include "tui/widgets/dialog_private.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
	FRAME_COLS = 4,
	FRAME_ROWS = 2,
};

void dialog_init(struct dialog *dialog, const struct dialog_kind *kind, const char *title,
                 const char *message)
{
	*dialog =
		(struct dialog){kind, xstrdup(title ? title : ""), xstrdup(message ? message : "")};
}

void dialog_destroy(struct dialog *dialog)
{
	if (!dialog)
		return;
	dialog->kind->finish(dialog);
	free(dialog->title);
	free(dialog->message);
	free(dialog);
}

void dialog_set_keymap(struct dialog *dialog, const struct keymap *keymap)
{
	dialog->keymap = keymap;
}

enum dialog_state dialog_input(struct dialog *dialog, const struct input_event *event)
{
	return dialog->kind->input(dialog, event);
}

void dialog_draw(struct dialog *dialog, struct area screen, const struct theme *theme)
{
	canvas_hide_cursor(screen.canvas);
	dialog->kind->draw(dialog, screen, theme);
}

int dialog_cols(const struct dialog *dialog, struct area screen, int wanted)
{
	wanted = MAX(wanted, drawn_width(dialog->title));
	return MAX(MIN(wanted, screen.cols - FRAME_COLS), 1);
}

struct area dialog_draw_box(const struct dialog *dialog, struct area screen,
                            const struct theme *theme, int cols, int rows)
{
	int room = screen.rows - FRAME_ROWS;
	int message_rows = MIN(paragraph_rows(cols, dialog->message), MAX(room - rows - 1, 1));
	int above = message_rows > 0 && room > 2 ? message_rows + (room > message_rows + rows) : 0;
	struct area inside = frame_draw_centered(screen, theme, dialog->title, cols, above + rows);
	paragraph_draw(area_part(inside, 0, 0, cols, MIN(message_rows, above)), theme->text,
	               dialog->message);
	return area_part(inside, 0, above, cols, rows);
}
