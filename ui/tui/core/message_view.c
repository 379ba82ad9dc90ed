#include "tui/core/message_view.h"

#include <sys/param.h>

#include "tui/core/app.h"

enum {
	PLACARD_COLS = 56
};

void placard_draw(const struct view *view, const struct placard *placard)
{
	const struct theme *theme = &view->app->theme;
	struct area area = view->area;
	int cols = MAX(1, MIN(PLACARD_COLS, area.cols - 2));
	int heading_rows = paragraph_rows(cols, placard->heading);
	int text_rows = placard->text ? paragraph_rows(cols, placard->text) : 0;
	int rows = heading_rows + text_rows + 1 +
	           hints_rows(cols, placard->hints, placard->hint_count);
	area = area_part(area, (area.cols - cols) / 2, MAX(0, (area.rows - rows) / 2), cols, rows);

	paragraph_draw(area, tone_style(theme, placard->tone), placard->heading);
	if (placard->text)
		paragraph_draw(area_part(area, 0, heading_rows, cols, rows), theme->muted,
		               placard->text);
	hints_draw(area_part(area, 0, heading_rows + text_rows + 1, cols, rows), theme,
	           placard->hints, placard->hint_count);
}
