/* The transfers, with their progress, to cancel, retry or look into. */
#include "tui/features/files/files_private.h"

#include <sys/param.h>

#include "base/units.h"
#include "client/transfer/queue.h"
#include "tui/widgets/fuzzy.h"
#include "tui/widgets/list_view.h"
#include "tui/widgets/progress.h"

enum {
	WIDEST = 100,
	FEWEST_ROWS = 6,
	BAR_COLS = 10,
	BAR_FROM_COLS = 64,
};

struct queue_view {
	struct view view;
	struct list_view *list;
	size_t count;
	unsigned first_id;
};

static struct queue_view *queue_of(struct view *view)
{
	return CONTAINER_OF(view, struct queue_view, view);
}

static const struct transfer_status *status_at(const struct queue_view *queue, size_t item)
{
	return transfer_queue_at(files_of(queue->view.app)->queue, item);
}

static void catch_up(struct queue_view *queue)
{
	size_t count = transfer_queue_count(files_of(queue->view.app)->queue);
	unsigned first_id = count > 0 ? status_at(queue, 0)->id : 0;
	if (count != queue->count || first_id != queue->first_id)
		list_view_reload(queue->list, count);
	queue->count = count;
	queue->first_id = first_id;
}

static const char *item_name(void *context, size_t item)
{
	return status_at(context, item)->name;
}

static void describe_progress(const struct transfer_status *status, struct buffer *text)
{
	buffer_append_text(text, format_size(status->done_bytes).text);
	if (status->total_known)
		buffer_printf(text, " of %s", format_size(status->total_bytes).text);
	if (status->reconnecting)
		buffer_append_text(text, ", reconnecting");
	else if (status->bytes_per_second > 0)
		buffer_printf(text, ", %s/s", format_size(status->bytes_per_second).text);
	if (status->remaining_ms > 0 && !status->reconnecting)
		buffer_printf(text, ", %s left", format_duration(status->remaining_ms).text);
}

static enum tone describe_state(const struct transfer_status *status, struct buffer *text)
{
	switch (status->state) {
	case TRANSFER_WAITING:
		buffer_append_text(text, "waiting");
		return TONE_PLAIN;
	case TRANSFER_RUNNING:
		describe_progress(status, text);
		return status->reconnecting ? TONE_WARNING : TONE_PLAIN;
	case TRANSFER_DONE:
		buffer_printf(text, "done, %s", format_size(status->done_bytes).text);
		if (status->total_files > 1)
			buffer_printf(text, " in %zu files", status->total_files);
		if (status->unchanged_files > 0)
			buffer_printf(text, ", %zu unchanged", status->unchanged_files);
		return TONE_GOOD;
	case TRANSFER_FAILED:
		buffer_printf(text, "failed: %s", status->error.cause);
		return TONE_DANGER;
	default:
		buffer_append_text(text, "cancelled");
		return TONE_WARNING;
	}
}

static void draw_row(void *context, const struct list_row *row)
{
	static const enum symbol arrows[] = {[TRANSFER_UPLOAD] = SYMBOL_UP,
	                                     [TRANSFER_DOWNLOAD] = SYMBOL_DOWN,
	                                     [TRANSFER_BETWEEN] = SYMBOL_RIGHT};
	const struct transfer_status *status = status_at(context, row->item);
	const struct theme *theme = row->theme;
	int col = row->area.cols * 3 / 10;
	area_text(row->area, 1, 0, theme->accent, theme_symbol(theme, arrows[status->direction]));
	fuzzy_draw(area_part(row->area, 0, 0, col - 1, 1), 3, theme, theme->text, row->filter,
	           status->name);
	if (status->state == TRANSFER_RUNNING && status->total_known &&
	    row->area.cols >= BAR_FROM_COLS) {
		progress_draw(area_part(row->area, col, 0, BAR_COLS, 1), theme, status->done_bytes,
		              status->total_bytes);
		col += BAR_COLS + 1;
	}
	struct buffer text = {0};
	enum tone tone = describe_state(status, &text);
	area_text_fitted(row->area, col, 0, tone_style(theme, tone), buffer_text(&text));
	buffer_finish(&text);
}

static void clear(struct command_run *run)
{
	transfer_queue_clear(files_of(run->app)->queue);
}

/* The variant says whether to retry it. */
static void cancel_or_retry(struct command_run *run)
{
	const struct queue_view *queue = queue_of(run->view);
	size_t item = list_view_selected(queue->list);
	if (item != LIST_NO_ITEM)
		(run->variant ? transfer_queue_retry : transfer_queue_cancel)(
			files_of(run->app)->queue, status_at(queue, item)->id);
}

static const struct command commands[] = {
	{"cancel", "x", "Cancel the transfer", cancel_or_retry, false},
	{"retry", "r", "Try it again", cancel_or_retry, true},
	{"clear", "c", "Clear those that are over", clear},
	{"close", "Escape q", "Close the list", run_close_view},
};

const struct command_table queue_keys = {"In the list of transfers", commands, COUNT_OF(commands),
                                         "transfers", &list_keys};

static void draw(struct view *view, bool focused)
{
	static const struct hint hints[] = {{"close", "close"},          {"cancel", "cancel"},
	                                    {"retry", "retry"},          {"choose", "details"},
	                                    {"clear", "clear finished"}, {"filter", "filter"}};
	struct queue_view *queue = queue_of(view);
	const struct theme *theme = app_theme(view->app);
	catch_up(queue);
	canvas_hide_cursor(view->area.canvas);
	struct area inside = frame_draw_centered(view->area, theme, "Transfers", WIDEST,
	                                         (int)MAX(queue->count + 3, FEWEST_ROWS));
	struct hint_list keys = {0};
	hint_list_add_bound(&keys, app_keymap(view->app), &queue_keys, hints, COUNT_OF(hints));
	list_view_draw(queue->list, hints_draw_footer(inside, theme, keys.items, keys.count, 1),
	               theme, focused);
}

static void show_details(struct app *app, const struct transfer_status *status)
{
	struct buffer text = {0};
	describe_state(status, &text);
	if (status->state == TRANSFER_FAILED && *status->error.next_step)
		buffer_printf(&text, "\n%s", status->error.next_step);
	if (status->destination) {
		buffer_append_text(&text, "\nto ");
		text_append_printable(&text, span_of(status->destination));
	}
	for (size_t i = 0; status->omissions && i < status->omissions->count; i++)
		buffer_printf(&text, "%s\n%s", i == 0 ? "\n\nNot copied:" : "",
		              status->omissions->items[i]);
	modal_open(app, app_scope(app),
	           confirm_create(&(struct confirm_spec){status->name, buffer_text(&text)}), NULL);
	buffer_finish(&text);
}

static void input(struct view *view, const struct input_event *event)
{
	struct queue_view *queue = queue_of(view);
	catch_up(queue);
	enum list_result result = list_view_input(queue->list, app_keymap(view->app), event);
	if (result == LIST_CHOSEN)
		show_details(view->app, status_at(queue, list_view_selected(queue->list)));
	else if (result == LIST_IGNORED)
		run_key(view, &queue_keys, event);
	app_redraw(view->app);
}

static void release(void *context)
{
	list_view_destroy(queue_of(context)->list);
}

void queue_view_open(struct command_run *run)
{
	struct app *app = run->app;
	static const struct view_type type = {.draw = draw, .input = input, .floats = true};
	static const struct list_source source = {item_name, draw_row,
	                                          "nothing has been copied yet"};
	if (app_focused_view(app)->type == &type)
		return;
	struct queue_view *queue = view_create(app, &type, sizeof(*queue));
	queue->list = list_view_create(&source, queue);
	scope_on_destroy(queue->view.scope, release, queue);
	catch_up(queue);
	list_view_select(queue->list, queue->count - 1);
	app_add_overlay(app, &queue->view);
}
