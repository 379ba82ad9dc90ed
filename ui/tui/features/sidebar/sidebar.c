#include "tui/features/sidebar/sidebar.h"

#include <sys/param.h>

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/features/endpoints/passphrase.h"
#include "tui/features/session/open.h"
#include "tui/features/sidebar/rows.h"
#include "tui/features/sidebar/sidebar_keys.h"
#include "tui/keys/keymap.h"

enum {
	HINT_LIMIT = 16,
	LIST_MIN_ROWS = 2,
};

struct sidebar {
	struct view view;
	struct rows lists[SIDEBAR_LIST_COUNT];
	enum sidebar_list active;
	int jobs_from_y; /* where the lower list's heading was last drawn */
	struct hint hints[HINT_LIMIT];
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
	const struct row *sandbox = rows_selected(&sidebar->lists[SIDEBAR_SANDBOXES]);
	if (view->app->sidebar_focused)
		view->subject = sandbox ? sandbox->subject : (struct job_ref){0};
	rows_load_jobs(&sidebar->lists[SIDEBAR_JOBS], &view->subject.sandbox);
	const struct row *job = rows_selected(&sidebar->lists[SIDEBAR_JOBS]);
	if (sidebar->active == SIDEBAR_JOBS && job)
		view->subject = job->subject;
}

void sidebar_follow(struct view *view)
{
	struct sidebar *sidebar = sidebar_of(view);
	if (view->app->sidebar_focused) {
		take_selection(sidebar);
		return;
	}
	const struct job_ref *shown = &workspace_focused(&view->app->workspace)->subject;
	struct rows *sandboxes = &sidebar->lists[SIDEBAR_SANDBOXES];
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
		return inventory_jobs(app->inventory, sandbox).error;
	for (size_t i = 0; i < client_endpoint_count(app->client); i++) {
		struct sandbox_listing listing = inventory_sandboxes(app->inventory, i);
		if (text_equals(listing.endpoint, sandbox->endpoint))
			return listing.error;
	}
	return NULL;
}

static void open_selected(struct sidebar *sidebar, enum placement placement)
{
	struct app *app = sidebar->view.app;
	const struct row *row = rows_selected(&sidebar->lists[sidebar->active]);
	if (!row)
		return;
	const struct sandbox_ref *sandbox = &row->subject.sandbox;
	if (row->kind == ROW_JOB) {
		open_job(app, &row->subject, placement);
	} else if (row->kind == ROW_REMARK &&
	           passphrase_locks(app->passphrase, sandbox->endpoint)) {
		passphrase_ask(app->passphrase);
	} else if (row->kind == ROW_REMARK && listing_error(app, sandbox)) {
		notice_error(app, listing_error(app, sandbox));
		inventory_refresh(app->inventory);
	} else if (sandbox->name[0]) {
		open_sandbox(app, sandbox, placement);
	} else {
		action_run_soon(app, action_named("new-sandbox"));
	}
}

static void command(struct sidebar *sidebar, const struct input_event *event)
{
	struct app *app = sidebar->view.app;
	if (input_is_cancel(event) || input_is(event, 'q', 0))
		app->sidebar_focused = false;
	else if (input_key(event).code == KEYCODE_TAB)
		sidebar->active = !sidebar->active;
	else if (input_is(event, KEYCODE_DOWN, 0) || input_is(event, 'j', 0) ||
	         input_is(event, KEYCODE_RIGHT, 0) || input_is(event, 'l', 0))
		sidebar->active = SIDEBAR_JOBS;
	else if (input_is(event, KEYCODE_UP, 0) || input_is(event, 'k', 0) ||
	         input_is(event, KEYCODE_LEFT, 0) || input_is(event, 'h', 0))
		sidebar->active = SIDEBAR_SANDBOXES;
	else if (input_is(event, 't', 0))
		open_selected(sidebar, PLACE_TAB);
	else if (input_is(event, 'v', 0))
		open_selected(sidebar, PLACE_BESIDE);
	else
		sidebar_keys_input(app, sidebar->active, event);
}

static void input(struct view *view, const struct input_event *event)
{
	struct sidebar *sidebar = sidebar_of(view);
	if (event->kind == INPUT_MOUSE) {
		if (event->mouse.action != MOUSE_PRESSED)
			return;
		view->app->sidebar_focused = true;
		sidebar->active =
			event->mouse.row >= sidebar->jobs_from_y ? SIDEBAR_JOBS : SIDEBAR_SANDBOXES;
	}
	app_changed(view->app);
	enum list_result result = list_view_input(sidebar->lists[sidebar->active].list, event);
	if (result == LIST_CHOSEN || (result == LIST_CLICKED && sidebar->active == SIDEBAR_JOBS))
		open_selected(sidebar, PLACE_HERE);
	else if (result == LIST_IGNORED)
		command(sidebar, event);
}

/* At the bottom, if that leaves the lists enough. Returns the rows that they took. */
static int draw_hints(struct sidebar *sidebar, struct area area, bool focused)
{
	struct app *app = sidebar->view.app;
	struct chord chord = keymap_chord(app->keymap, "focus-sidebar");
	sidebar->hints[0] = (struct hint){chord.text, "browse"};
	size_t count =
		focused ? sidebar_keys_hints(app, sidebar->active, sidebar->hints, HINT_LIMIT) : 1;
	int rows = hints_rows(area.cols - 1, sidebar->hints, count);
	sidebar->hints_shown = rows <= area.rows / 2 - LIST_MIN_ROWS;
	if (!sidebar->hints_shown)
		return 0;
	hints_draw(area_part(area, 1, area.rows - rows, area.cols, rows), &app->theme,
	           sidebar->hints, count);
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
		inventory_find_sandbox(app->inventory, &view->subject.sandbox);
	if (sandbox && sandbox->notice)
		return draw_footnote(area, app->theme.danger, sandbox->notice);
	struct lifetime lifetime;
	if (!lifetime_look_up(app, &view->subject.sandbox, &lifetime) || !lifetime.reason[0])
		return 0;
	if (lifetime.fate != FATE_HARMLESS)
		return draw_footnote(area, app->theme.warning, lifetime.reason);
	return app->sidebar_focused ? draw_footnote(area, app->theme.muted, lifetime.reason) : 0;
}

static void draw_list(struct sidebar *sidebar, enum sidebar_list list, struct area area,
                      bool focused)
{
	const struct theme *theme = &sidebar->view.app->theme;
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
	if (!sidebar->view.app->sidebar_focused || (list == SIDEBAR_JOBS && !active))
		quiet.selected_unfocused = (struct style){0};
	list_view_draw(sidebar->lists[list].list, area_part(area, 0, 1, area.cols, area.rows),
	               &quiet, active);
}

static void draw(struct view *view, bool focused)
{
	struct sidebar *sidebar = sidebar_of(view);
	const struct theme *theme = &view->app->theme;
	area_fill(view->area, (struct style){0});
	for (int row = 0; row < view->area.rows; row++)
		area_text(view->area, view->area.cols - 1, row, theme->border,
		          theme_line(theme, LINE_UP | LINE_DOWN));

	struct area area = area_part(view->area, 0, 0, view->area.cols - 1, view->area.rows);
	int rows = area.rows - draw_hints(sidebar, area, view->app->sidebar_focused);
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

static const struct hint *hints(struct view *view, size_t *count)
{
	struct sidebar *sidebar = sidebar_of(view);
	if (!sidebar->hints_shown)
		*count = sidebar_keys_hints(view->app, sidebar->active, sidebar->hints, HINT_LIMIT);
	return sidebar->hints;
}

static void release(void *context)
{
	struct sidebar *sidebar = context;
	for (int i = 0; i < SIDEBAR_LIST_COUNT; i++)
		rows_finish(&sidebar->lists[i]);
}

struct view *sidebar_create(struct app *app)
{
	static const struct view_type type = {
		.draw = draw, .input = input, .refresh = refresh, .hints = hints};
	struct sidebar *sidebar = view_create(app, &type, sizeof(*sidebar));
	for (int i = 0; i < SIDEBAR_LIST_COUNT; i++)
		rows_init(&sidebar->lists[i], app);
	scope_on_destroy(sidebar->view.scope, release, sidebar);
	return &sidebar->view;
}
