#include <sys/param.h>

#include "client/attachment/attachment.h"
#include "tui/features/attention/attention.h"
#include "tui/features/endpoints/passphrase.h"
#include "tui/features/session/empty_view.h"
#include "tui/features/session/open.h"
#include "tui/features/session/session.h"
#include "tui/features/wall/state.h"

/* Once, and only if every endpoint is to be watched: a pattern's was unlocked to resolve it. */
static void unlock_endpoints(struct wall *wall)
{
	struct app *app = wall->view.app;
	if (wall->asked_passphrase || !app_options(app)->watch ||
	    app_options(app)->pattern_count > 0 || !passphrase_locks(app, NULL))
		return;
	wall->asked_passphrase = true;
	passphrase_ask(app, NULL);
}

static void arrange(struct view *view)
{
	struct wall *wall = wall_of(view);
	if (wall->writable && wall->writable->closed)
		takeover_end(wall);
	view_reap(&wall->writable);
	unlock_endpoints(wall);
	tiles_update(wall);
	answer_check(wall);
	const struct view *selected = tiles_selected(wall);
	wall->zoomed = selected && (wall->zoomed || selected->above);
	grid_arrange(wall);
	view->attachment = wall->writable ? wall->writable->attachment : NULL;
}

static struct view *inner(struct view *view)
{
	struct wall *wall = wall_of(view);
	return wall->writable ? wall->writable : tiles_selected(wall);
}

static void refresh(struct view *view)
{
	struct wall *wall = wall_of(view);
	for (size_t i = 0; i < wall->count; i++)
		view_refresh(wall->tiles[i].view);
	view_refresh(wall->writable);
}

static void leave(struct wall *wall)
{
	struct app *app = wall->view.app;
	if (app_options(app)->watch && view_is_empty(workspace_focused(app_workspace(app))))
		run_soon(app, "detach");
	else
		view_close(&wall->view);
}

static void zoom(struct command_run *run)
{
	struct wall *wall = wall_of(run->view);
	struct view *tile = tiles_selected(wall);
	if (tile && view_stream_status(tile)->waiting)
		session_view_revive(tile);
	else
		wall->zoomed = tile;
}

static void move(struct wall *wall, long stride)
{
	tiles_select(wall, (size_t)MAX(0, (long)wall->selected + stride));
}

static void move_by_tile(struct command_run *run)
{
	move(wall_of(run->view), run->variant);
}

static void move_by_row(struct command_run *run)
{
	move(wall_of(run->view), (long)run->variant * wall_of(run->view)->grid.columns);
}

static void move_by_page(struct command_run *run)
{
	struct wall *wall = wall_of(run->view);
	move(wall, (long)run->variant * (wall->zoomed ? 1 : wall->grid.columns * wall->grid.rows));
}

static void start_filter(struct command_run *run)
{
	wall_of(run->view)->typing = true;
}

static void toggle_list(struct command_run *run)
{
	wall_of(run->view)->as_list = !wall_of(run->view)->as_list;
}

static void start_answer(struct command_run *run)
{
	answer_begin(wall_of(run->view));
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

static void step_out(struct command_run *run)
{
	struct wall *wall = wall_of(run->view);
	if (wall->zoomed)
		wall->zoomed = false;
	else if (wall->filter.text.length > 0)
		line_editor_set(&wall->filter, "");
	else
		leave(wall);
}

static const struct command key_commands[] = {
	{"left", "h Left", "Choose the tile on the left", move_by_tile, -1},
	{"down", "j Down", "Choose the tile below", move_by_row, 1},
	{"up", "k Up", "Choose the tile above", move_by_row, -1},
	{"right", "l Right", "Choose the tile on the right", move_by_tile, 1},
	{"next-page", "n PageDown", "Turn the page; zoomed, go to the next tile", move_by_page, 1},
	{"previous-page", "p PageUp", "The same, backwards", move_by_page, -1},
	{"zoom", "Enter", "Zoom the tile", zoom},
	{"list", "v", "Switch between tiles and a list, most urgent first", toggle_list},
	{"answer", "r", "Answer the session, without resizing it", start_answer},
	{"take-over", "T", "Take the session over", .line = "take-over"},
	{"attend", "a", "Zoom the tile that has needed attention longest", .line = "attend"},
	{"filter", "/", "Filter by name", start_filter},
	{"help", "?", "Show the keys", .line = "help"},
	{"back", "q Escape", "Go back", step_out},
};

static const struct command_table keys = {"On the wall", key_commands, COUNT_OF(key_commands),
                                          "wall"};

/* Returns whether the event was the wall's. A zoomed tile gets the arrows and the paging keys. */
static bool take_key(struct wall *wall, const struct input_event *event)
{
	const struct command *command = keymap_find_input(app_keymap(wall->view.app), &keys, event);
	bool moves = command && command->variant != 0;
	if (command && wall->zoomed &&
	    (command->act == start_filter || (moves && !input_character(event))))
		return false;
	return run_in_view(&wall->view, command);
}

static void input(struct view *view, const struct input_event *event)
{
	struct wall *wall = wall_of(view);
	struct view *tile = inner(view);
	wall->chosen = true;
	if (wall->writable || (tile && tile->above)) {
		view_input(view_top(tile), event);
		return;
	}
	app_changed(view->app);
	if (wall->answer)
		answer_input(wall, event);
	else if (event->kind == INPUT_MOUSE && !wall->zoomed)
		point(wall, event);
	else if (wall->typing)
		edit_filter(wall, event);
	else if (!take_key(wall, event) && wall->zoomed)
		view_input(tile, event);
}

static void hints(struct view *view, struct hint_list *list)
{
	static const struct hint of_grid[] = {
		{"zoom", "zoom"},           {"answer", "answer"},
		{"take-over", "take over"}, {"list", "list"},
		{"attend", "attend"},       {"filter", "filter"},
		{"back", "leave"},          {"next-page previous-page", "page"},
	};
	static const struct hint of_tile[] = {
		{"take-over", "take over"},
		{"Esc", "back"},
		{"next-page previous-page", "next, previous"},
		{"arrows", "pan"},
		{"PgUp", "scroll"},
	};
	struct wall *wall = wall_of(view);
	struct view *top = view_top(inner(view));
	if (top && top->type->hints)
		top->type->hints(top, list);
	else if (!wall->writable && !wall->answer)
		hint_list_add_bound(list, app_keymap(view->app), &keys,
		                    wall->zoomed ? of_tile : of_grid,
		                    wall->zoomed ? COUNT_OF(of_tile) : COUNT_OF(of_grid));
}

static void describe(struct view *view, struct view_label *label)
{
	label->name = (struct ref_text){"wall"};
}

static void release(void *context)
{
	struct wall *wall = context;
	takeover_end(wall);
	answer_end(wall);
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
	.find = wall_find,
	.wants_jobs_of = tiles_want,
};

struct view *wall_on_screen(struct app *app)
{
	struct view *overlay = app_opaque_overlay(app);
	return overlay && overlay->type == &wall_type ? overlay : NULL;
}

void wall_open(struct app *app)
{
	const struct view *from = app_subject_view(app);
	struct wall *wall = view_create(app, &wall_type, sizeof(*wall));
	if (from)
		wall->view.subject = from->subject;
	wall->chosen = wall->view.subject.id[0];
	wall->as_list = app_options(app)->list;
	scope_on_destroy(wall->view.scope, release, wall);
	if (app_screen(app)->overlay)
		view_replace(app_screen(app)->overlay, &wall->view);
	else
		app_add_overlay(app, &wall->view);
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
		if (tile->subject.kind == JOB_SESSION && !view_is_over(tile))
			buffer_append(refs, &tile->subject, sizeof(tile->subject));
	}
}

static void toggle_wall(struct command_run *run)
{
	struct view *wall = wall_on_screen(run->app);
	if (wall)
		view_close(wall);
	else
		wall_open(run->app);
}

static void toggle_takeover(struct command_run *run)
{
	struct view *view = wall_on_screen(run->app);
	if (!view)
		run_refuse(run, "Only a tile of the wall can be taken over");
	else if (wall_of(view)->writable)
		takeover_end(wall_of(view));
	else
		takeover_begin(wall_of(view));
}

static void attend(struct command_run *run)
{
	struct app *app = run->app;
	struct view *wall = wall_on_screen(app);
	struct job_ref next;
	if (!attention_longest_waiting(app, wall && !wall_of(wall)->zoomed ? NULL : &run->subject,
	                               &next))
		notice_show(app, TONE_PLAIN, "No session needs attention");
	else if (!wall || !wall_zoom_on(wall, &next))
		open_job(app, &next, PLACE_TAB);
}

static const struct command commands[] = {
	{"wall", "w", "Watch every session on the wall", toggle_wall, 0, NEEDS_WORKSPACE, "wall"},
	{"attend", "a", "Go to the session that has needed attention longest", attend, 0,
         NEEDS_WORKSPACE},
	{"take-over", "T", "Take over the wall's tile, or hand it back", toggle_takeover, 0,
         NEEDS_WRITING | NEEDS_TERMINAL},
};

static const struct command_table table = {"Watching", commands, COUNT_OF(commands)};

const struct feature wall_feature = {.tables = {&table, &keys}};
