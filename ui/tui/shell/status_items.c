#include "tui/shell/status_items.h"

#include <limits.h>
#include <stdio.h>

#include "tui/core/app.h"
#include "tui/shell/features.h"

enum {
	GAP_COLS = 2,
	MOST_ITEMS = 16,
	TOP_PRIORITY = 9,
};

/* Those that have something to say, from left to right. */
struct status_row {
	size_t count;
	struct shown_status {
		const struct status_item *item;
		struct status_text said;
	} items[MOST_ITEMS + 1];
};

static void add_item(struct status_row *row, const struct status_item *item,
                     const struct status_text *said)
{
	size_t at = row->count++;
	for (; at > 0 && row->items[at - 1].item->position > item->position; at--)
		row->items[at] = row->items[at - 1];
	row->items[at] = (struct shown_status){item, *said};
}

static void gather(struct status_row *row, const struct feature *feature, const struct view *view)
{
	for (size_t i = 0; i < COUNT_OF(feature->status) && feature->status[i].describe; i++) {
		struct status_text said = {0};
		feature->status[i].describe(view, &said);
		if (said.text[0] && row->count < MOST_ITEMS)
			add_item(row, &feature->status[i], &said);
	}
}

/* A `cut` leaves out the parts with a priority from 1 up to it. */
static bool stays(int priority, int cut)
{
	return priority == 0 || priority > cut;
}

/* Returns the columns that they take. It only measures if the area has no canvas. */
static int lay_out(const struct status_row *row, int cut, struct area area,
                   const struct theme *theme)
{
	int col = 0;
	for (const struct shown_status *each = row->items; each < row->items + row->count; each++) {
		const char *extra = stays(each->item->extra_priority, cut) ? each->said.extra : "";
		if (!stays(each->item->text_priority, cut))
			continue;
		if (area.canvas)
			area_text(area,
			          area_text_fitted(area, col, 0, each->said.style, each->said.text),
			          0, theme->muted, extra);
		col += drawn_width(each->said.text) + drawn_width(extra) + GAP_COLS;
	}
	return col - GAP_COLS;
}

bool status_items_draw(struct app *app, struct area area)
{
	static const struct status_item last = {INT_MAX};
	const struct view *view = app_screen(app)->overlay ? app_subject_view(app)
	                                                   : workspace_focused(app_workspace(app));
	struct status_row row;
	row.count = 0;
	for (const struct feature *const *each = features; *each; each++)
		gather(&row, *each, view);

	const struct notice *notice = notice_current(app);
	struct status_text said = {tone_style(app_theme(app), notice->tone)};
	bool has_notice =
		notice_fits(notice, area.cols - lay_out(&row, INT_MAX, (struct area){0}, NULL)) &&
		snprintf(said.text, sizeof(said.text), "%s", notice->text) < (int)sizeof(said.text);
	if (has_notice)
		add_item(&row, &last, &said);
	int cut = 0;
	while (cut < TOP_PRIORITY && lay_out(&row, cut, (struct area){0}, NULL) > area.cols)
		cut++;
	lay_out(&row, cut, area, app_theme(app));
	return has_notice;
}
