#include "tui/core/message_view.h"

#include <sys/param.h>

#include "tui/core/app.h"

enum {
	MESSAGE_COLS = 56
};

void message_view_draw(const struct view *view, const struct message_view *message)
{
	const struct theme *theme = app_theme(view->app);
	struct area area = view->area;
	int cols = MAX(1, MIN(MESSAGE_COLS, area.cols - 2));
	int heading_rows = paragraph_rows(cols, message->heading);
	int text_rows = message->text ? paragraph_rows(cols, message->text) : 0;
	int rows = heading_rows + text_rows + 1 +
	           hints_rows(cols, message->hints.items, message->hints.count);
	area = area_part(area, (area.cols - cols) / 2, MAX(0, (area.rows - rows) / 2), cols, rows);

	paragraph_draw(area, tone_style(theme, message->tone), message->heading);
	if (message->text)
		paragraph_draw(area_part(area, 0, heading_rows, cols, rows), theme->muted,
		               message->text);
	hints_draw(area_part(area, 0, heading_rows + text_rows + 1, cols, rows), theme,
	           message->hints.items, message->hints.count);
}
