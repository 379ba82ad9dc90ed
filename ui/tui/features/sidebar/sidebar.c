/*
 * The side panes: every endpoint's sandboxes, and below them the chosen sandbox's jobs. The view's
 * subject is what is selected. Without the focus, the selection follows the focused pane.
 */
#include <sys/param.h>

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/endpoints/passphrase.h"
#include "tui/features/session/open.h"
#include "tui/features/sidebar/rows.h"

enum {
	LIST_MIN_ROWS = 2
};

enum sidebar_list {
	SIDEBAR_SANDBOXES,
	SIDEBAR_JOBS,
	SIDEBAR_LIST_COUNT,
};

struct sidebar {
	struct view view;
	struct sidebar_rows lists[SIDEBAR_LIST_COUNT];
	enum sidebar_list active;
	int jobs_from_y;  /* where the lower list's heading was last drawn */
	bool hints_shown; /* in its own area, and so not needed on the status line */
};

static struct sidebar *sidebar_of(struct view *view)
{
	return CONTAINER_OF(view, struct sidebar, view);
}

/* Makes the lower list and the subject agree with the selection. */
static void take_selection(struct sidebar *sidebar)
{
	struct view *view = &sidebar->view;
	const struct sidebar_row *sandbox = rows_selected(&sidebar->lists[SIDEBAR_SANDBOXES]);
	if (app_screen(view->app)->panel_focused)
		view->subject = sandbox ? sandbox->subject : (struct job_ref){0};
	rows_load_jobs(&sidebar->lists[SIDEBAR_JOBS], &view->subject.sandbox);
	const struct sidebar_row *job = rows_selected(&sidebar->lists[SIDEBAR_JOBS]);
	if (sidebar->active == SIDEBAR_JOBS && job)
		view->subject = job->subject;
}

static void follow_focus(struct app *app)
{
	struct view *view = app_screen(app)->panel;
	struct sidebar *sidebar = sidebar_of(view);
	if (app_screen(view->app)->panel_focused) {
		take_selection(sidebar);
		return;
	}
	const struct job_ref *shown = &workspace_focused(app_workspace(view->app))->subject;
	struct sidebar_rows *sandboxes = &sidebar->lists[SIDEBAR_SANDBOXES];
	sidebar->active = SIDEBAR_SANDBOXES;
	for (int i = 0; i < SIDEBAR_LIST_COUNT; i++)
		list_view_clear_filter(sidebar->lists[i].list);
	view->subject = (struct job_ref){.sandbox = shown->sandbox};
	if (!shown->sandbox.name[0] && rows_selected(sandboxes))
		view->subject = rows_selected(sandboxes)->subject;
	rows_select(sandboxes, &view->subject);
	take_selection(sidebar);
	rows_select(&sidebar->lists[SIDEBAR_JOBS], shown);
}

static void refresh(struct view *view)
{
	rows_load_sandboxes(&sidebar_of(view)->lists[SIDEBAR_SANDBOXES]);
}

static const struct error *listing_error(struct app *app, const struct sandbox_ref *sandbox)
{
	if (sandbox->name[0])
		return inventory_jobs(app_inventory(app), sandbox).error;
	for (size_t i = 0; i < client_endpoint_count(app_client(app)); i++) {
		struct sandbox_listing listing = inventory_sandboxes(app_inventory(app), i);
		if (text_equals(listing.endpoint, sandbox->endpoint))
			return listing.error;
	}
	return NULL;
}

static void open_selected(struct sidebar *sidebar, enum placement placement)
{
	struct app *app = sidebar->view.app;
	const struct sidebar_row *row = rows_selected(&sidebar->lists[sidebar->active]);
	if (!row)
		return;
	const struct sandbox_ref *sandbox = &row->subject.sandbox;
	if (row->kind == ROW_JOB) {
		open_job(app, &row->subject, placement);
	} else if (row->kind == ROW_REMARK && passphrase_locks(app, sandbox->endpoint)) {
		passphrase_ask(app, sandbox->endpoint);
	} else if (row->kind == ROW_REMARK && listing_error(app, sandbox)) {
		notice_error(app, listing_error(app, sandbox));
		inventory_refresh(app_inventory(app));
	} else if (sandbox->name[0]) {
		open_sandbox(app, sandbox, placement);
	} else {
		run_soon(app, "new-sandbox");
	}
}

static void open_row(struct command_run *run)
{
	open_selected(sidebar_of(run->view), run->variant);
}

static void go_to_list(struct command_run *run)
{
	struct sidebar *sidebar = sidebar_of(run->view);
	sidebar->active = run->variant == SIDEBAR_LIST_COUNT ? !sidebar->active : run->variant;
}

static void toggle_focus(struct command_run *run)
{
	bool focused = app_screen(run->app)->panel_focused;
	app_show_panes(run->app);
	app_screen(run->app)->panel_focused = !focused;
}

static void toggle_shown(struct command_run *run)
{
	struct tui_screen *screen = app_screen(run->app);
	screen->panel_choice = screen->regions.panel_docked ? PANEL_HIDDEN : PANEL_SHOWN;
	screen->panel_focused = false;
}

static const struct command key_commands[] = {
	{"open", "Enter", "Open it in the focused pane", open_row, PLACE_HERE},
	{"open-in-tab", "t", "Open it in a new tab", open_row, PLACE_TAB},
	{"open-beside", "v", "Open it beside the focused pane", open_row, PLACE_BESIDE},
	{"shell", "c", "Start a shell in the sandbox", .line = "new-tab"},
	{"refresh", "R", "Refresh the lists", .line = "refresh"},
	{"help", "?", "Show the keys", .line = "help"},
	{"endpoints", "e", "Add or change an endpoint", .line = "endpoints"},
	{"other-list", "Tab BTab", "Go to the other list", go_to_list, SIDEBAR_LIST_COUNT},
	{"sessions", "l Right j Down", "Go to the sessions", go_to_list, SIDEBAR_JOBS},
	{"sandboxes", "h Left k Up", "Go to the sandboxes", go_to_list, SIDEBAR_SANDBOXES},
	{"back", "Escape q", "Go back to the pane", toggle_focus},
};

static const struct command_table keys = {"In the side panes", key_commands, COUNT_OF(key_commands),
                                          "sidebar", &list_keys};

static const struct command sandbox_commands[] = {
	{"new", "n", "Create a sandbox", .line = "new-sandbox"},
	{"stop", "s", "Stop the sandbox", .line = "stop-sandbox"},
	{"remove", "x", "Remove the sandbox", .line = "remove-sandbox"},
};

static const struct command_table sandbox_keys = {"On a sandbox in the side panes",
                                                  sandbox_commands, COUNT_OF(sandbox_commands),
                                                  "sandboxes", &keys};

static const struct command job_commands[] = {
	{"new", "n", "Start a session", .line = "new-tab"},
	{"rename", "r", "Rename the session", .line = "rename-session"},
	{"signal", "s", "Signal the session", .line = "signal"},
	{"end", "x", "End the session", .line = "end-session"},
};

static const struct command_table job_keys = {"On a session in the side panes", job_commands,
                                              COUNT_OF(job_commands), "sessions", &keys};

static const struct command_table *keys_of(const struct sidebar *sidebar)
{
	return sidebar->active == SIDEBAR_JOBS ? &job_keys : &sandbox_keys;
}

/* Only those that would work now. */
static void add_hints(struct sidebar *sidebar, struct hint_list *list)
{
	bool jobs = sidebar->active == SIDEBAR_JOBS;
	const struct hint hints[] = {
		{"open", "open"},
		{"open-in-tab", "tab"},
		{"open-beside", "beside"},
		{"new", "new"},
		{"shell", jobs ? NULL : "shell"},
		{"rename", "rename"},
		{"stop", "stop"},
		{"signal", "signal"},
		{"remove", "remove"},
		{"end", "end"},
		{"filter", "filter"},
		{"endpoints", jobs ? NULL : "endpoints"},
		{"other-list", jobs ? "sandboxes" : "sessions"},
		{"back", "back"},
	};
	struct app *app = sidebar->view.app;
	for (size_t i = 0; i < COUNT_OF(hints); i++) {
		const struct command *command = table_command(keys_of(sidebar), hints[i].key);
		if (command && hints[i].label && !command_obstacle(app, command))
			hint_list_add(list, keymap_first_key(app_keymap(app), command).text,
			              hints[i].label);
	}
}

static void input(struct view *view, const struct input_event *event)
{
	struct sidebar *sidebar = sidebar_of(view);
	if (event->kind == INPUT_MOUSE) {
		if (event->mouse.action != MOUSE_PRESSED)
			return;
		app_screen(view->app)->panel_focused = true;
		sidebar->active =
			event->mouse.row >= sidebar->jobs_from_y ? SIDEBAR_JOBS : SIDEBAR_SANDBOXES;
	}
	app_changed(view->app);
	enum list_result result =
		list_view_input(sidebar->lists[sidebar->active].list, app_keymap(view->app), event);
	if (result == LIST_CHOSEN || (result == LIST_CLICKED && sidebar->active == SIDEBAR_JOBS))
		open_selected(sidebar, PLACE_HERE);
	else if (result == LIST_IGNORED)
		run_key(view, keys_of(sidebar), event);
}

/* At the bottom, if that leaves the lists enough. Returns the rows that they took. */
static int draw_hints(struct sidebar *sidebar, struct area area, bool focused)
{
	struct app *app = sidebar->view.app;
	struct hint_list hints;
	hints.count = 0;
	if (focused)
		add_hints(sidebar, &hints);
	else
		hint_list_add(&hints, keymap_chord(app_keymap(app), "focus-sidebar").text,
		              "browse");
	int rows = hints_rows(area.cols - 1, hints.items, hints.count);
	sidebar->hints_shown = rows <= area.rows / 2 - LIST_MIN_ROWS;
	if (!sidebar->hints_shown)
		return 0;
	hints_draw(area_part(area, 1, area.rows - rows, area.cols, rows), app_theme(app),
	           hints.items, hints.count);
	return rows + 1;
}

/* At the bottom of `area`, if it takes little of it. Returns the rows that it took. */
static int draw_footnote(struct area area, struct style style, const char *text)
{
	int rows = MIN(paragraph_rows(area.cols - 1, text), area.rows / 3);
	paragraph_draw(area_part(area, 1, area.rows - rows, area.cols, rows), style, text);
	return rows;
}

/* What is the matter with the chosen sandbox, or else why it is awake. */
static int draw_sandbox_note(struct view *view, struct area area)
{
	struct app *app = view->app;
	const struct sandbox *sandbox =
		inventory_find_sandbox(app_inventory(app), &view->subject.sandbox);
	if (sandbox && sandbox->notice)
		return draw_footnote(area, app_theme(app)->danger, sandbox->notice);
	struct lifetime lifetime;
	if (!lifetime_look_up(app, &view->subject.sandbox, &lifetime) || !lifetime.reason[0])
		return 0;
	if (lifetime.outcome != IDLE_HARMLESS)
		return draw_footnote(area, app_theme(app)->warning, lifetime.reason);
	return app_screen(app)->panel_focused
	               ? draw_footnote(area, app_theme(app)->muted, lifetime.reason)
	               : 0;
}

static void draw_list(struct sidebar *sidebar, enum sidebar_list list, struct area area,
                      bool focused)
{
	const struct theme *theme = app_theme(sidebar->view.app);
	bool active = focused && sidebar->active == list;
	struct style style = theme->heading;
	if (active)
		style.foreground = theme->accent.foreground;
	int col = area_text(area, 1, 0, style, list == SIDEBAR_JOBS ? "SESSIONS" : "SANDBOXES");
	if (list == SIDEBAR_JOBS)
		area_text_fitted(area, col + 1, 0, theme->muted,
		                 sidebar->view.subject.sandbox.name);
	/* Only the pointer marks a place while the keys are elsewhere. */
	struct theme quiet = *theme;
	if (!app_screen(sidebar->view.app)->panel_focused || (list == SIDEBAR_JOBS && !active))
		quiet.selected_unfocused = (struct style){0};
	list_view_draw(sidebar->lists[list].list, area_part(area, 0, 1, area.cols, area.rows),
	               &quiet, active);
}

static void draw(struct view *view, bool focused)
{
	struct sidebar *sidebar = sidebar_of(view);
	const struct theme *theme = app_theme(view->app);
	area_fill(view->area, (struct style){0});
	area_repeat(area_part(view->area, view->area.cols - 1, 0, 1, view->area.rows),
	            theme->border, theme_line(theme, LINE_UP | LINE_DOWN));

	struct area area = area_part(view->area, 0, 0, view->area.cols - 1, view->area.rows);
	int rows = area.rows - draw_hints(sidebar, area, app_screen(view->app)->panel_focused);
	rows -= draw_sandbox_note(view, area_part(area, 0, 0, area.cols, rows));
	/* Each list has a heading, and a spare row for its filter. */
	int upper = (int)MIN(sidebar->lists[SIDEBAR_SANDBOXES].count + 2, (size_t)rows);
	int lower = (int)MIN(sidebar->lists[SIDEBAR_JOBS].count + 2, (size_t)rows);
	upper = MIN(upper, MAX(rows / 2, rows - lower));
	sidebar->jobs_from_y = area.y + upper;
	draw_list(sidebar, SIDEBAR_SANDBOXES, area_part(area, 0, 0, area.cols, upper), focused);
	draw_list(sidebar, SIDEBAR_JOBS, area_part(area, 0, upper, area.cols, rows - upper),
	          focused);
}

static void hints(struct view *view, struct hint_list *list)
{
	if (!sidebar_of(view)->hints_shown)
		add_hints(sidebar_of(view), list);
}

static void release(void *context)
{
	struct sidebar *sidebar = context;
	for (int i = 0; i < SIDEBAR_LIST_COUNT; i++)
		rows_finish(&sidebar->lists[i]);
}

static void start(struct app *app)
{
	static const struct view_type type = {
		.draw = draw, .input = input, .refresh = refresh, .hints = hints};
	struct sidebar *sidebar = view_create(app, &type, sizeof(*sidebar));
	for (int i = 0; i < SIDEBAR_LIST_COUNT; i++)
		rows_init(&sidebar->lists[i], app);
	scope_on_destroy(sidebar->view.scope, release, sidebar);
	app_screen(app)->panel = &sidebar->view;
}

static const struct command commands[] = {
	{"focus-sidebar", "s", "Go to the side panes", toggle_focus, 0, NEEDS_WORKSPACE,
         "sandboxes", .synonyms = "choose-tree list-sessions"},
	{"toggle-sidebar", "b", "Hide or show the side panes", toggle_shown, 0, NEEDS_WORKSPACE},
};

static const struct command_table table = {"General", commands, COUNT_OF(commands)};

const struct feature sidebar_feature = {
	.tables = {&table, &keys, &sandbox_keys, &job_keys},
	.start = start,
	.settled = follow_focus,
};
