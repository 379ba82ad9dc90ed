/* The file browser: this machine and a sandbox, side by side. */
#include <stdlib.h>
#include <unistd.h>

#include "client/inventory/inventory.h"
#include "tui/core/subjects.h"
#include "tui/features/files/batch.h"
#include "tui/features/files/preview.h"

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

struct side *browser_active_side(struct view *view)
{
	return &browser_of(view)->sides[browser_of(view)->active];
}

static void on_changed(struct view *view)
{
	struct browser *browser = browser_of(view);
	if (browser->previewing)
		preview_follow(&browser->preview, browser_active_side(view));
	view_redraw(view);
}

static void switch_sides(struct command_run *run)
{
	struct browser *browser = browser_of(run->view);
	browser->active = !browser->active;
}

static void open_item(struct browser *browser, bool files_too)
{
	struct side *side = browser_active_side(&browser->view);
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

static void go_in(struct command_run *run)
{
	open_item(browser_of(run->view), false);
}

static void go_up(struct command_run *run)
{
	side_go_up(browser_active_side(run->view));
}

static void ask_path(struct command_run *run)
{
	const char *path = run_ask(run, &(struct prompt_spec){"Go to a folder"});
	if (path)
		side_go_typed(browser_active_side(run->view), path);
}

static void toggle_mark(struct command_run *run)
{
	struct side *side = browser_active_side(run->view);
	struct side_item *item = side_selected(side);
	if (!item)
		return;
	side_mark(side, item, !item->marked);
	list_view_select_next(side->list);
}

static void unmark_all(struct side *side)
{
	for (size_t i = 0; i < side->count; i++)
		side_mark(side, &side->items[i], false);
}

static void toggle_all_marks(struct command_run *run)
{
	struct side *side = browser_active_side(run->view);
	if (side->marked_count > 0) {
		unmark_all(side);
		return;
	}
	size_t item;
	for (size_t row = 0; (item = list_view_item_at(side->list, row)) != LIST_NO_ITEM; row++)
		side_mark(side, &side->items[item], true);
}

static void copy_across(struct command_run *run)
{
	struct browser *browser = browser_of(run->view);
	struct side *from = browser_active_side(run->view);
	struct strv paths = {0};
	side_chosen_names(from, &paths);
	for (size_t i = 0; i < paths.count; i++) {
		char *name = paths.items[i];
		paths.items[i] = side_path_of(from, name);
		free(name);
	}
	batch_start(run->app,
	            &(struct batch){from->place, &paths, browser->sides[!browser->active].place});
	strv_finish(&paths);
	unmark_all(from);
	browser->previewing = false;
}

static void toggle_preview(struct command_run *run)
{
	struct browser *browser = browser_of(run->view);
	browser->previewing = !browser->previewing;
}

static void change_order(struct command_run *run)
{
	side_sort(browser_active_side(run->view),
	          (browser_active_side(run->view)->order + 1) % ORDER_COUNT);
}

static void reload(struct command_run *run)
{
	browser_reload(run->app);
}

static const struct command commands[] = {
	{"other-side", "Tab", "Go to the other side", switch_sides},
	{"go-in", "Right l", "Go into the folder", go_in},
	{"go-up", "Left h BSpace", "Go up a folder", go_up},
	{"go-to", "o", "Go to a folder by its path", ask_path},
	{"mark", "Space Insert", "Mark it, or unmark it", toggle_mark},
	{"mark-all", "a", "Mark all, or none", toggle_all_marks},
	{"copy", "c F5", "Copy to the other side", copy_across},
	{"preview", "p F3", "Show or hide the preview", toggle_preview},
	{"rename", "r F2", "Rename it", arrange_rename},
	{"make-folder", "m F7", "Make a folder", arrange_make_folder},
	{"delete", "d Delete F8", "Delete it", arrange_delete},
	{"sort", "s", "Sort by name, size or time", change_order},
	{"transfers", "t", "Show the transfers", queue_view_open},
	{"reload", "R", "List both sides again", reload},
	{"close", "q Escape", "Close the browser", run_close_view},
};

const struct command_table browser_keys = {"In the file browser", commands, COUNT_OF(commands),
                                           "files", &list_keys};

static const struct hint hints[] = {
	{"close", "close"},       {"other-side", "side"}, {"choose", "open"},
	{"go-up", "up"},          {"mark", "mark"},       {"copy", "copy"},
	{"preview", "preview"},   {"filter", "filter"},   {"rename", "rename"},
	{"make-folder", "mkdir"}, {"delete", "delete"},   {"mark-all", "all"},
	{"sort", "sort"},         {"go-to", "go to"},     {"transfers", "queue"},
	{"reload", "reload"},
};

static void input(struct view *view, const struct input_event *event)
{
	struct browser *browser = browser_of(view);
	if (event->kind == INPUT_MOUSE && event->mouse.action == MOUSE_PRESSED &&
	    area_contains(browser->sides[!browser->active].area, event->mouse.col,
	                  event->mouse.row))
		browser->active = !browser->active;
	enum list_result result =
		list_view_input(browser_active_side(view)->list, app_keymap(view->app), event);
	if (result == LIST_CHOSEN)
		open_item(browser, true);
	else if (result == LIST_IGNORED)
		run_key(view, &browser_keys, event);
	on_changed(view);
}

static void draw(struct view *view, bool focused)
{
	struct browser *browser = browser_of(view);
	struct area area = view->area;
	struct hint_list keys = {0};
	hint_list_add_bound(&keys, app_keymap(view->app), &browser_keys, hints, COUNT_OF(hints));
	area_fill(area, app_theme(view->app)->text);
	area = hints_draw_footer(area, app_theme(view->app), keys.items, keys.count,
	                         MOST_HINT_ROWS);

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

void browser_reload(struct app *app)
{
	struct view *view = files_of(app)->browser;
	for (int which = 0; view && which < SIDE_COUNT; which++)
		side_reload(&browser_of(view)->sides[which]);
}

void browser_reveal(struct app *app, const struct place *folder, const char *name)
{
	struct view *browser = files_of(app)->browser;
	struct side *side =
		browser ? &browser_of(browser)->sides[folder->backend ? REMOTE : LOCAL] : NULL;
	if (side && text_equals(side->path, folder->path))
		side_go(side, side->path, name);
}

static void release(void *context)
{
	struct browser *browser = context;
	struct files *files = files_of(browser->view.app);
	xstrset(&files->local_folder, browser->sides[LOCAL].path);
	if (files->browser == &browser->view)
		files->browser = NULL;
}

static void create(struct app *app, const struct sandbox_ref *sandbox, const struct place *remote)
{
	static const struct view_type type = {.draw = draw, .input = input, .describe = describe};
	struct browser *browser = view_create(app, &type, sizeof(*browser));
	struct view *view = &browser->view;
	char *here = files_of(app)->local_folder ? xstrdup(files_of(app)->local_folder)
	                                         : getcwd(NULL, 0);
	view->subject.sandbox = *sandbox;
	side_init(&browser->sides[LOCAL], view, &(struct place){.path = here ? here : "/"},
	          "this machine", on_changed);
	side_init(&browser->sides[REMOTE], view, remote,
	          place_text(app, &view->subject.sandbox, NULL).text, on_changed);
	free(here);
	preview_init(&browser->preview, view);
	browser->active = REMOTE;
	scope_on_destroy(view->scope, release, browser);
	files_of(app)->browser = view;
	app_add_overlay(app, view);
}

void browser_toggle(struct command_run *run)
{
	struct app *app = run->app;
	const struct sandbox_ref *ref = &run->subject.sandbox;
	const struct sandbox *sandbox = inventory_find_sandbox(app_inventory(app), ref);
	struct place place;
	if (files_of(app)->browser) {
		view_close(files_of(app)->browser);
	} else if (place_of_view(app, ref, run->view, &place)) {
		struct confirm_spec question = {"Start the sandbox?",
		                                backend_can(place.backend, CAN_KEEP_FILES)
		                                        ? "It has to run for its files to be seen."
		                                        : "It has to run for its files to be seen. "
		                                          "If it had stopped, it will be empty.",
		                                "Start"};
		if (!sandbox || sandbox->state == SANDBOX_RUNNING || run_confirm(run, &question))
			create(app, ref, &place);
	}
}
