#include <sys/param.h>

#include "client/attachment/attachment.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/features/attention/attention.h"
#include "tui/features/endpoints/passphrase.h"
#include "tui/features/session/empty_view.h"
#include "tui/features/session/session.h"
#include "tui/features/wall/state.h"

/* Once, and only if every endpoint is to be watched: a pattern's was unlocked to resolve it. */
static void unlock_endpoints(struct wall *wall)
{
	struct app *app = wall->view.app;
	if (wall->asked_passphrase || !app->options.watch || app->options.pattern_count > 0 ||
	    !passphrase_locks(app->passphrase, NULL))
		return;
	wall->asked_passphrase = true;
	passphrase_ask(app->passphrase);
}

static void arrange(struct view *view)
{
	struct wall *wall = wall_of(view);
	if (wall->driver && wall->driver->closed)
		takeover_end(wall);
	view_reap(&wall->driver);
	unlock_endpoints(wall);
	tiles_update(wall);
	const struct view *selected = tiles_selected(wall);
	wall->zoomed = selected && (wall->zoomed || selected->above);
	grid_arrange(wall);
	view->attachment = wall->driver ? wall->driver->attachment : NULL;
}

static struct view *inner(struct view *view)
{
	struct wall *wall = wall_of(view);
	return wall->driver ? wall->driver : tiles_selected(wall);
}

static void refresh(struct view *view)
{
	struct wall *wall = wall_of(view);
	for (size_t i = 0; i < wall->count; i++)
		view_refresh(wall->tiles[i].view);
	view_refresh(wall->driver);
}

static void leave(struct wall *wall)
{
	struct app *app = wall->view.app;
	if (app->options.watch && view_is_vacant(workspace_focused(&app->workspace)))
		action_run_soon(app, action_named("detach"));
	else
		view_close(&wall->view);
}

static void zoom(struct wall *wall)
{
	struct view *tile = tiles_selected(wall);
	if (tile && stream_status(attachment_stream(tile->attachment))->waiting)
		session_view_revive(tile);
	else
		wall->zoomed = tile;
}

/* How far a key moves the selection; 0 if it is not one that does. */
static long stride_of(const struct wall *wall, struct key key)
{
	long columns = wall->grid.columns;
	long page = wall->zoomed ? 1 : columns * wall->grid.rows;
	const struct {
		uint32_t codes[2];
		long stride;
	} moves[] = {
		{{'n', KEYCODE_PAGE_DOWN}, page}, {{'p', KEYCODE_PAGE_UP}, -page},
		{{'l', KEYCODE_RIGHT}, 1},        {{'h', KEYCODE_LEFT}, -1},
		{{'j', KEYCODE_DOWN}, columns},   {{'k', KEYCODE_UP}, -columns},
	};
	/* Zoomed, the arrows and the paging keys are the tile's own. */
	size_t spellings = wall->zoomed ? 1 : 2;
	for (size_t i = 0; i < COUNT_OF(moves) && key.modifiers == 0; i++) {
		if (key.code == moves[i].codes[0] || key.code == moves[i].codes[spellings - 1])
			return moves[i].stride;
	}
	return 0;
}

static void move(struct wall *wall, long stride)
{
	tiles_select(wall, (size_t)MAX(0, (long)wall->selected + stride));
}

static void point(struct wall *wall, const struct input_event *event)
{
	size_t tile;
	if (input_is_press(event, MOUSE_WHEEL_UP) || input_is_press(event, MOUSE_WHEEL_DOWN)) {
		move(wall, event->mouse.button == MOUSE_WHEEL_UP ? -wall->grid.columns
		                                                 : wall->grid.columns);
	} else if (input_is_press(event, MOUSE_LEFT) &&
	           grid_tile_at(wall, event->mouse.col, event->mouse.row, &tile)) {
		tiles_select(wall, tile);
		wall->zoomed = event->clicks > 1;
	}
}

static void edit_filter(struct wall *wall, const struct input_event *event)
{
	if (input_is_cancel(event))
		line_editor_set(&wall->filter, "");
	if (input_is_cancel(event) || input_is_enter(event))
		wall->typing = false;
	else
		line_editor_input(&wall->filter, event);
}

static void step_out(struct wall *wall)
{
	if (wall->zoomed)
		wall->zoomed = false;
	else if (wall->filter.text.length > 0)
		line_editor_set(&wall->filter, "");
	else
		leave(wall);
}

/* Returns whether the event was one of the wall's own. */
static bool command(struct wall *wall, const struct input_event *event)
{
	static const struct {
		uint32_t code;
		const char *action;
	} shortcuts[] = {{'T', "take-over"}, {'a', "attend"}, {'?', "help"}};
	for (size_t i = 0; i < COUNT_OF(shortcuts); i++) {
		if (input_is(event, shortcuts[i].code, 0)) {
			action_run_soon(wall->view.app, action_named(shortcuts[i].action));
			return true;
		}
	}
	long stride = stride_of(wall, input_key(event));
	if (stride != 0)
		move(wall, stride);
	else if (input_is_enter(event))
		zoom(wall);
	else if (input_is_cancel(event) || input_is(event, 'q', 0))
		step_out(wall);
	else if (input_is(event, '/', 0) && !wall->zoomed)
		wall->typing = true;
	else
		return false;
	return true;
}

static void input(struct view *view, const struct input_event *event)
{
	struct wall *wall = wall_of(view);
	struct view *tile = inner(view);
	wall->chosen = true;
	if (wall->driver || (tile && tile->above)) {
		view_input(view_top(tile), event);
		return;
	}
	app_changed(view->app);
	if (event->kind == INPUT_MOUSE && !wall->zoomed)
		point(wall, event);
	else if (wall->typing)
		edit_filter(wall, event);
	else if (!command(wall, event) && wall->zoomed)
		view_input(tile, event);
}

static const struct hint *hints(struct view *view, size_t *count)
{
	static const struct hint of_grid[] = {
		{"Enter", "zoom"}, {"T", "take over"}, {"a", "attend"},
		{"n p", "page"},   {"/", "filter"},    {"q", "leave"},
	};
	static const struct hint of_tile[] = {
		{"T", "take over"}, {"Esc", "back"},    {"n p", "next, previous"},
		{"arrows", "pan"},  {"PgUp", "scroll"},
	};
	struct wall *wall = wall_of(view);
	struct view *top = view_top(inner(view));
	if (top && top->type->hints)
		return top->type->hints(top, count);
	if (!wall->driver)
		*count = wall->zoomed ? COUNT_OF(of_tile) : COUNT_OF(of_grid);
	return wall->zoomed ? of_tile : of_grid;
}

static void describe(struct view *view, struct view_label *label)
{
	label->name = (struct ref_text){"wall"};
}

static void release(void *context)
{
	struct wall *wall = context;
	takeover_end(wall);
	tiles_finish(wall);
	line_editor_finish(&wall->filter);
}

static const struct view_type wall_type = {
	.draw = grid_draw,
	.input = input,
	.refresh = refresh,
	.describe = describe,
	.hints = hints,
	.arrange = arrange,
	.inner = inner,
	.wants_jobs_of = tiles_want,
};

struct view *wall_on_screen(struct app *app)
{
	struct view *cover = app_opaque_cover(app);
	return cover && cover->type == &wall_type ? cover : NULL;
}

void wall_open(struct app *app)
{
	const struct view *from = app_subject_view(app);
	struct wall *wall = view_create(app, &wall_type, sizeof(*wall));
	if (from)
		wall->view.subject = from->subject;
	wall->chosen = wall->view.subject.id[0];
	scope_on_destroy(wall->view.scope, release, wall);
	if (app->cover)
		view_replace(app->cover, &wall->view);
	else
		app_cover(app, &wall->view);
}

bool wall_is_zoomed(struct view *view)
{
	return wall_of(view)->zoomed;
}

bool wall_zoom_on(struct view *view, const struct job_ref *job)
{
	struct wall *wall = wall_of(view);
	if (!wall_find(view, job))
		return false;
	takeover_end(wall);
	line_editor_set(&wall->filter, "");
	view->subject = *job;
	wall->zoomed = true;
	return true;
}

void wall_list_sessions(struct view *view, struct buffer *refs)
{
	const struct wall *wall = wall_of(view);
	for (size_t i = 0; i < wall->shown_count; i++) {
		const struct view *tile = wall->tiles[wall->shown[i]].view;
		const struct stream_status *status =
			stream_status(attachment_stream(tile->attachment));
		if (tile->subject.kind == JOB_SESSION && !stream_state_is_final(status->state))
			buffer_append(refs, &tile->subject, sizeof(tile->subject));
	}
}

static void toggle_wall(struct app *app, int unused)
{
	struct view *wall = wall_on_screen(app);
	if (wall)
		view_close(wall);
	else
		wall_open(app);
}

static void toggle_takeover(struct app *app, int unused)
{
	struct view *view = wall_on_screen(app);
	if (!view)
		notice_show(app, TONE_WARNING, "Only a tile of the wall can be taken over");
	else if (wall_of(view)->driver)
		takeover_end(wall_of(view));
	else
		takeover_begin(wall_of(view));
}

static void attend(struct app *app, int unused)
{
	calls_answer(app);
}

static const struct action actions[] = {
	{"wall", "w", "Watch every session on the wall", toggle_wall, 0, NEEDS_WORKSPACE, "wall"},
	{"attend", "a", "Go to the session that has needed attention longest", attend, 0,
         NEEDS_WORKSPACE},
	{"take-over", "T", "Take over the wall's tile, or hand it back", toggle_takeover, 0,
         NEEDS_WRITING | NEEDS_TERMINAL},
};

const struct action_group wall_actions = {"Watching", actions, COUNT_OF(actions)};
