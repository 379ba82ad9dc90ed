#include <sys/param.h>

#include "tui/features/copy/scrollback.h"
#include "tui/features/rewind/state.h"

enum {
	WHEEL_ROWS = 3,
	PAN_COLS = 8,
	MOST_SPEED = 64,
};

static void step(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	if (player_step(rewind->player, run->variant < 0) || run->variant < 0)
		rewind_moved(rewind);
	else if (rewind->journal)
		rewind->remark = "This is the newest: q returns to live";
}

static void jump(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	if (player_jump(rewind->player, run->variant < 0))
		rewind_moved(rewind);
	else
		rewind->remark = run->variant < 0 ? "No earlier prompt or marker"
		                                  : "No later prompt or marker";
}

static void skip(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	rewind_seek(rewind, rewind->clock_ms + (int64_t)run->variant * 1000);
}

static void go_to_edge(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	struct timeline *timeline = rewind->timeline;
	player_go(rewind->player,
	          run->variant < 0 ? timeline_start(timeline) : timeline_end(timeline));
	rewind_moved(rewind);
}

static void toggle_play(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	if (!rewind->journal && !rewind->playing && player_next_ms(rewind->player) == INT64_MAX)
		rewind_seek(rewind, 0);
	rewind_play(rewind, !rewind->playing);
}

static void change_speed(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	double speed = run->variant > 0 ? rewind->speed * 2 : rewind->speed / 2;
	rewind->speed = MAX(1.0 / 8, MIN(speed, MOST_SPEED));
	rewind_play(rewind, rewind->playing);
}

static void toggle_idle(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	rewind->skips_idle = !rewind->skips_idle;
	notice_show(run->app, TONE_PLAIN, "Pauses are %s",
	            rewind->skips_idle ? "cut short" : "played in full");
}

static void scroll(struct command_run *run)
{
	rewind_of(run->view)->scrolled_rows += run->variant;
}

static void pan(struct command_run *run)
{
	rewind_of(run->view)->scrolled_cols += run->variant;
}

static void ask_time(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	struct prompt_spec spec = {
		.title = "Go to",
		.message = rewind_scale(rewind).live
	                           ? "A time such as 14:30, or how long ago: 90s, 10m"
	                           : "A time from the start, such as 3:27 or 90s",
	};
	rewind_play(rewind, false);
	const char *typed = run_ask(run, &spec);
	int64_t time_ms;
	if (typed && time_scale_parse(rewind_scale(rewind), typed, &time_ms))
		rewind_seek(rewind, time_ms);
	else if (typed)
		run_refuse(run, "That is not a time");
}

static void save(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	rewind_play(rewind, false);
	if (rewind->journal)
		run_soon(run->app, "save-rewind");
}

static void on_copied(void *context, struct span text)
{
	clipboard_write(((struct view *)context)->app, "Copied", text);
}

static void on_copy_changed(void *context)
{
	view_redraw(context);
}

static void on_copy_command(void *context, const struct command *command)
{
	run_in_view(context, command);
}

static void stop_copying(struct rewind *rewind)
{
	scope_destroy(rewind->copy_scope);
	rewind->copy = NULL;
}

void rewind_copy_and_leave(struct view *view)
{
	struct rewind *rewind = rewind_of(view);
	if (!rewind->copy)
		return;
	copy_selection(rewind->copy);
	stop_copying(rewind);
}

static void start_copying(struct rewind *rewind, enum copy_start start)
{
	static const struct copy_callbacks callbacks = {on_copied, on_copy_changed,
	                                                .command = on_copy_command};
	struct area body = rewind_body(rewind);
	const struct terminal *terminal = player_terminal(rewind->player);
	rewind_play(rewind, false);
	rewind->copy_scope = scope_create(rewind->view.scope);
	rewind->copy = copy_mode_create(&(struct copy_options){
		.scope = rewind->copy_scope,
		.terminal = terminal,
		.keymap = app_keymap(rewind->view.app),
		.callbacks = &callbacks,
		.context = &rewind->view,
		.body = body,
		.pan_rows = MAX(0, terminal_cursor(terminal).row - body.rows + 1),
		.pan_cols = rewind->scrolled_cols,
		.start = start,
	});
}

static void copy_from_screen(struct command_run *run)
{
	start_copying(rewind_of(run->view), COPY_START_KEYS);
}

static void leave(struct command_run *run)
{
	rewind_leave(rewind_of(run->view));
}

static void show_keys(struct command_run *run);

static const struct command commands[] = {
	{"step-back", "Left h ,", "Step back", step, -1},
	{"step-on", "Right l .", "Step on", step, 1},
	{"play", "Space", "Play, or pause", toggle_play},
	{"previous-mark", "[", "To the prompt or marker before", jump, -1},
	{"next-mark", "]", "To the next one", jump, 1},
	{"previous-checkpoint", "{", "To the checkpoint before", checkpoints_jump, -1},
	{"next-checkpoint", "}", "To the next checkpoint", checkpoints_jump, 1},
	{"turn-changes", "d", "Show what this turn changed", checkpoints_show_turn},
	{"restore-files", "R", "Restore the files to this turn's end", checkpoints_restore},
	{"new-sandbox-here", "N", "Start a new sandbox from this turn's end",
         checkpoints_start_sandbox},
	{"back-10s", "S-Left H", "10 seconds back", skip, -10},
	{"on-10s", "S-Right L", "10 seconds on", skip, 10},
	{"back-minute", "PageUp", "A minute back", skip, -60},
	{"on-minute", "PageDown", "A minute on", skip, 60},
	{"start", "Home g", "To the start", go_to_edge, -1},
	{"end", "End G", "To the end", go_to_edge, 1},
	{"go-to-time", "t", "Go to a time", ask_time},
	{"search", "/", "Search through time", search_rewound},
	{"faster", "+ =", "Faster", change_speed, 1},
	{"slower", "-", "Slower", change_speed, -1},
	{"skip-pauses", "i", "Cut pauses short, or not", toggle_idle},
	{"scroll-up", "Up k", "Scroll up", scroll, -1},
	{"scroll-down", "Down j", "Scroll down", scroll, 1},
	{"scroll-left", "<", "Scroll left", pan, -PAN_COLS},
	{"scroll-right", ">", "Scroll right", pan, PAN_COLS},
	{"copy", "v", "Copy from this screen", copy_from_screen},
	{"save", "s", "Save the pane's past as a recording", save},
	{"keys", "?", "These keys", show_keys},
	{"leave", "q Escape C-c", "Leave", leave},
};

const struct command_table rewind_keys = {"In rewind", commands, COUNT_OF(commands), "rewind"};

static void show_keys(struct command_run *run)
{
	rewind_play(rewind_of(run->view), false);
	run_choose_key(run, "Rewind", &rewind_keys);
}

static void handle_mouse(struct rewind *rewind, const struct input_event *event)
{
	struct mouse mouse = event->mouse;
	struct area track = rewind->track;
	bool pressed = input_is_press(event, MOUSE_LEFT);
	if (pressed || mouse.action == MOUSE_RELEASED)
		rewind->dragging = pressed && area_contains(track, mouse.col, mouse.row);
	if (rewind->dragging && track.cols > 1) {
		int64_t start_ms = timeline_start_ms(rewind->timeline);
		int64_t length_ms = rewind_end_ms(rewind) - start_ms;
		rewind_seek(rewind,
		            start_ms + length_ms * (mouse.col - track.x) / (track.cols - 1));
	} else if (pressed && area_contains(rewind_body(rewind), mouse.col, mouse.row) &&
	           rewind->scrolled_rows == 0) {
		start_copying(rewind, COPY_START_MOUSE);
		copy_mode_input(rewind->copy, event);
	} else if (input_is_press(event, MOUSE_WHEEL_UP) ||
	           input_is_press(event, MOUSE_WHEEL_DOWN)) {
		rewind->scrolled_rows += mouse.button == MOUSE_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS;
	}
}

void rewind_input(struct view *view, const struct input_event *event)
{
	struct rewind *rewind = rewind_of(view);
	app_redraw(view->app);
	if (rewind->copy) {
		enum copy_result result = copy_mode_input(rewind->copy, event);
		if (result != COPY_STAY)
			stop_copying(rewind);
		if (result != COPY_PASS_ON)
			return;
	}
	if (event->kind == INPUT_MOUSE)
		handle_mouse(rewind, event);
	else
		run_key(view, &rewind_keys, event);
}

void rewind_hints(struct view *view, struct hint_list *list)
{
	static const struct hint first_hints[] = {
		{"leave", "live"},
		{"step-back step-on", "step"},
		{"play", "play"},
		{"keys", "keys"},
	};
	static const struct hint last_hints[] = {
		{"previous-mark next-mark", "prompt"},
		{"search", "search"},
		{"go-to-time", "time"},
		{"save", "save"},
	};
	static const struct hint checkpoint_hints[] = {
		{"turn-changes", "changes"},
		{"restore-files", "restore"},
		{"previous-checkpoint next-checkpoint", "checkpoint"},
		{"new-sandbox-here", "new sandbox"},
	};
	if (rewind_of(view)->copy) {
		copy_mode_hints(rewind_of(view)->copy, list);
		return;
	}
	const struct keymap *keymap = app_keymap(view->app);
	hint_list_add_bound(list, keymap, &rewind_keys, first_hints, COUNT_OF(first_hints));
	if (checkpoints_exist(rewind_of(view)))
		hint_list_add_bound(list, keymap, &rewind_keys, checkpoint_hints,
		                    COUNT_OF(checkpoint_hints));
	hint_list_add_bound(list, keymap, &rewind_keys, last_hints, COUNT_OF(last_hints));
}
