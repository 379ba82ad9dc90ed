#include "tui/features/files/browser.h"

#include <stdlib.h>
#include <unistd.h>

#include "client/inventory/inventory.h"
#include "tui/core/modal.h"
#include "tui/core/subjects.h"
#include "tui/features/files/arrange.h"
#include "tui/features/files/batch.h"
#include "tui/features/files/editor.h"
#include "tui/features/files/preview.h"
#include "tui/features/files/queue_view.h"

enum {
	LOCAL,
	REMOTE,
	SIDE_COUNT,
};

enum {
	BOTH_SIDES_FROM_COLS = 56,
	MOST_HINT_ROWS = 2,
};

struct browser {
	struct view view;
	struct side sides[SIDE_COUNT];
	int active;
	struct preview preview; /* in place of the other side */
	bool previewing;
};

static struct browser *browser_of(struct view *view)
{
	return CONTAINER_OF(view, struct browser, view);
}

static struct side *active_side(struct browser *browser)
{
	return &browser->sides[browser->active];
}

static void on_changed(struct view *view)
{
	struct browser *browser = browser_of(view);
	if (browser->previewing)
		preview_follow(&browser->preview, active_side(browser));
	view_redraw(view);
}

static void switch_sides(struct browser *browser)
{
	browser->active = !browser->active;
}

static void open_item(struct browser *browser, bool files_too)
{
	struct side *side = active_side(browser);
	const struct side_item *item = side_selected(side);
	if (!item)
		return;
	char *path = side_path_of(side, item->entry.name);
	if (entry_is_folder(&item->entry))
		side_go(side, path, NULL);
	else if (files_too)
		editor_open(browser->view.app,
		            &(struct place){side->place.backend, side->place.sandbox, path});
	free(path);
}

static void go_in(struct browser *browser)
{
	open_item(browser, false);
}

static void go_up(struct browser *browser)
{
	side_go_up(active_side(browser));
}

static bool on_path_typed(struct modal *modal)
{
	struct view *view = modal->app->files->browser;
	if (view)
		side_go_typed(active_side(browser_of(view)), prompt_text(modal->dialog));
	return true;
}

static void ask_path(struct browser *browser)
{
	modal_open(browser->view.app, prompt_create(&(struct prompt_spec){"Go to a folder"}),
	           on_path_typed);
}

static void toggle_mark(struct browser *browser)
{
	struct side *side = active_side(browser);
	struct side_item *item = side_selected(side);
	if (!item)
		return;
	side_mark(side, item, !item->marked);
	list_view_input(side->list, &(struct input_event){INPUT_KEY, .key = {KEYCODE_DOWN}});
}

static void unmark_all(struct side *side)
{
	for (size_t i = 0; i < side->count; i++)
		side_mark(side, &side->items[i], false);
}

static void toggle_all_marks(struct browser *browser)
{
	struct side *side = active_side(browser);
	if (side->marked_count > 0) {
		unmark_all(side);
		return;
	}
	size_t item;
	for (size_t row = 0; (item = list_view_item_at(side->list, row)) != LIST_NO_ITEM; row++)
		side_mark(side, &side->items[item], true);
}

static void copy_across(struct browser *browser)
{
	struct side *from = active_side(browser);
	struct strv paths = {0};
	side_chosen_names(from, &paths);
	for (size_t i = 0; i < paths.count; i++) {
		char *name = paths.items[i];
		paths.items[i] = side_path_of(from, name);
		free(name);
	}
	batch_start(browser->view.app,
	            &(struct batch){from->place, &paths, browser->sides[!browser->active].place});
	strv_finish(&paths);
	unmark_all(from);
	browser->previewing = false;
}

static void rename_item(struct browser *browser)
{
	arrange_rename(active_side(browser));
}

static void make_folder(struct browser *browser)
{
	arrange_make_folder(active_side(browser));
}

static void delete_items(struct browser *browser)
{
	arrange_delete(active_side(browser));
}

static void toggle_preview(struct browser *browser)
{
	browser->previewing = !browser->previewing;
}

static void change_order(struct browser *browser)
{
	side_sort(active_side(browser), (active_side(browser)->order + 1) % ORDER_COUNT);
}

static void reload(struct browser *browser)
{
	for (int which = 0; which < SIDE_COUNT; which++)
		side_reload(&browser->sides[which]);
}

static void show_queue(struct browser *browser)
{
	queue_view_open(browser->view.app);
}

static void close_browser(struct browser *browser)
{
	view_close(&browser->view);
}

/* In the order of the hints. Enter and `/` are the list's. */
static const struct {
	struct hint hint;
	uint32_t keys[3];
	void (*run)(struct browser *browser);
} COMMANDS[] = {
	{{"q", "close"}, {'q'}, close_browser},
	{{"Tab", "side"}, {KEYCODE_TAB}, switch_sides},
	{{"Enter", "open"}, {KEYCODE_RIGHT, 'l'}, go_in},
	{{"Left", "up"}, {KEYCODE_LEFT, 'h', KEYCODE_BACKSPACE}, go_up},
	{{"Space", "mark"}, {' ', KEYCODE_INSERT}, toggle_mark},
	{{"c", "copy"}, {'c', KEYCODE_F1 + 4}, copy_across},
	{{"p", "preview"}, {'p', KEYCODE_F1 + 2}, toggle_preview},
	{{"/", "filter"}},
	{{"r", "rename"}, {'r', KEYCODE_F1 + 1}, rename_item},
	{{"m", "mkdir"}, {'m', KEYCODE_F1 + 6}, make_folder},
	{{"d", "delete"}, {'d', KEYCODE_DELETE, KEYCODE_F1 + 7}, delete_items},
	{{"a", "all"}, {'a'}, toggle_all_marks},
	{{"s", "sort"}, {'s'}, change_order},
	{{"o", "go to"}, {'o'}, ask_path},
	{{"t", "queue"}, {'t'}, show_queue},
	{{"R", "reload"}, {'R'}, reload},
};

static void run_command(struct browser *browser, struct key key)
{
	for (size_t i = 0; key.code != 0 && key.modifiers == 0 && i < COUNT_OF(COMMANDS); i++) {
		for (size_t k = 0; k < COUNT_OF(COMMANDS[i].keys); k++) {
			if (COMMANDS[i].keys[k] == key.code)
				COMMANDS[i].run(browser);
		}
	}
}

static void input(struct view *view, const struct input_event *event)
{
	struct browser *browser = browser_of(view);
	if (event->kind == INPUT_MOUSE && event->mouse.action == MOUSE_PRESSED &&
	    area_contains(browser->sides[!browser->active].area, event->mouse.col,
	                  event->mouse.row))
		switch_sides(browser);
	enum list_result result = list_view_input(active_side(browser)->list, event);
	if (result == LIST_CHOSEN)
		open_item(browser, true);
	else if (result == LIST_IGNORED && input_is_cancel(event))
		close_browser(browser);
	else if (result == LIST_IGNORED)
		run_command(browser, input_key(event));
	on_changed(view);
}

static void draw(struct view *view, bool focused)
{
	struct browser *browser = browser_of(view);
	struct area area = view->area;
	struct hint hints[COUNT_OF(COMMANDS)];
	for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
		hints[i] = COMMANDS[i].hint;
	area_fill(area, view->app->theme.text);
	area = hints_draw_footer(area, &view->app->theme, hints, COUNT_OF(hints), MOST_HINT_ROWS);

	int divide = area.cols / 2;
	if (area.cols < BOTH_SIDES_FROM_COLS && !browser->previewing)
		divide = browser->active == LOCAL ? area.cols : 0;
	for (int which = 0; which < SIDE_COUNT; which++) {
		struct area half = which == LOCAL
		                           ? area_part(area, 0, 0, divide, area.rows)
		                           : area_part(area, divide, 0, area.cols, area.rows);
		browser->sides[which].area = (struct area){0};
		if (which != browser->active && browser->previewing)
			preview_draw(&browser->preview, half);
		else
			side_draw(&browser->sides[which], half,
			          focused && which == browser->active);
	}
}

static void describe(struct view *view, struct view_label *label)
{
	label->title = place_text(view->app, &view->subject.sandbox, NULL);
	label->mode = "files";
}

void browser_reload(struct view *browser)
{
	if (browser)
		reload(browser_of(browser));
}

void browser_reveal(struct view *browser, const struct place *folder, const char *name)
{
	struct side *side =
		browser ? &browser_of(browser)->sides[folder->backend ? REMOTE : LOCAL] : NULL;
	if (side && text_equals(side->path, folder->path))
		side_go(side, side->path, name);
}

static void release(void *context)
{
	struct browser *browser = context;
	struct files *files = browser->view.app->files;
	xstrset(&files->local_folder, browser->sides[LOCAL].path);
	if (files->browser == &browser->view)
		files->browser = NULL;
}

static void create(struct app *app, const struct view *origin)
{
	static const struct view_type type = {.draw = draw, .input = input, .describe = describe};
	struct place remote;
	if (!place_of_view(origin, &remote))
		return;
	struct browser *browser = view_create(app, &type, sizeof(*browser));
	struct view *view = &browser->view;
	char *here = app->files->local_folder ? xstrdup(app->files->local_folder) : getcwd(NULL, 0);
	view->subject.sandbox = origin->subject.sandbox;
	side_init(&browser->sides[LOCAL], view, &(struct place){.path = here ? here : "/"},
	          "this machine", on_changed);
	side_init(&browser->sides[REMOTE], view, &remote,
	          place_text(app, &view->subject.sandbox, NULL).text, on_changed);
	free(here);
	preview_init(&browser->preview, view);
	browser->active = REMOTE;
	scope_on_destroy(view->scope, release, browser);
	app->files->browser = view;
	app_cover(app, view);
}

static bool on_start_confirmed(struct modal *modal)
{
	create(modal->app,
	       &(struct view){.app = modal->app, .subject.sandbox = modal->subject.sandbox});
	return true;
}

void browser_open(struct app *app)
{
	const struct view *origin = app_subject_view(app);
	const struct sandbox *sandbox =
		inventory_find_sandbox(app->inventory, &origin->subject.sandbox);
	struct place place;
	if (app->files->browser) {
		view_close(app->files->browser);
	} else if (!sandbox || sandbox->state == SANDBOX_RUNNING) {
		create(app, origin);
	} else if (place_of_view(origin, &place)) {
		struct confirm_spec question = {"Start the sandbox?",
		                                backend_can(place.backend, CAN_KEEP_FILES)
		                                        ? "It has to run for its files to be seen."
		                                        : "It has to run for its files to be seen. "
		                                          "If it had stopped, it will be empty.",
		                                "Start"};
		modal_open(app, confirm_create(&question), on_start_confirmed);
	}
}
