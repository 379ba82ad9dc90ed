#include "tui/shell/status_items.h"

#include <limits.h>
#include <stdio.h>
#include <time.h>

#include "client/core/client.h"
#include "tui/core/app.h"
#include "tui/core/pacer.h"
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

static void describe_clock(const struct view *view, struct status_text *out)
{
	time_t now = time(NULL);
	struct tm local;
	strftime(out->text, sizeof(out->text), "%H:%M", localtime_r(&now, &local));
	pacer_request_in(app_pacer(view->app), (uint64_t)(60 - now % 60) * 1000);
}

/* NULL for a name that stands for no item. */
static const struct status_item *find_item(const char *name)
{
	static const struct status_item clock = {"clock", describe_clock, 0, 2};
	for (const struct feature *const *each = features; *each; each++) {
		for (size_t i = 0; i < COUNT_OF((*each)->status); i++) {
			if (text_equals((*each)->status[i].name, name))
				return &(*each)->status[i];
		}
	}
	return text_equals(name, clock.name) ? &clock : NULL;
}

static void gather(struct status_row *row, const struct view *view)
{
	const struct strv *names = &client_config(app_client(view->app))->status.words;
	row->count = 0;
	for (size_t i = 0; i < names->count && row->count < MOST_ITEMS; i++) {
		struct shown_status shown = {find_item(names->items[i])};
		if (shown.item)
			shown.item->describe(view, &shown.said);
		if (shown.said.text[0])
			row->items[row->count++] = shown;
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
	static const struct status_item last = {"notice"};
	const struct view *view = app_screen(app)->overlay ? app_subject_view(app)
	                                                   : workspace_focused(app_workspace(app));
	struct status_row row;
	gather(&row, view);

	const struct notice *notice = notice_current(app);
	struct status_text said = {tone_style(app_theme(app), notice->tone)};
	bool has_notice =
		notice_fits(notice, area.cols - lay_out(&row, INT_MAX, (struct area){0}, NULL)) &&
		snprintf(said.text, sizeof(said.text), "%s", notice->text) < (int)sizeof(said.text);
	if (has_notice)
		row.items[row.count++] = (struct shown_status){&last, said};
	int cut = 0;
	while (cut < TOP_PRIORITY && lay_out(&row, cut, (struct area){0}, NULL) > area.cols)
		cut++;
	lay_out(&row, cut, area, app_theme(app));
	return has_notice;
}
