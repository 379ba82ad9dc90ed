#include <sys/param.h>

#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/features/copy/copy_mode.h"
#include "tui/features/rewind/saving.h"
#include "tui/features/rewind/search.h"
#include "tui/features/rewind/state.h"
#include "tui/features/rewind/view_modal.h"

enum {
	WHEEL_ROWS = 3,
	PAN_COLS = 8,
	MOST_SPEED = 64,
};

static void step(struct rewind *rewind, int direction)
{
	if (player_step(rewind->player, direction < 0) || direction < 0)
		rewind_moved(rewind);
	else if (rewind->journal)
		rewind->remark = "This is the newest: q returns to live";
}

static void jump(struct rewind *rewind, int direction)
{
	if (player_jump(rewind->player, direction < 0))
		rewind_moved(rewind);
	else
		rewind->remark =
			direction < 0 ? "No earlier prompt or marker" : "No later prompt or marker";
}

static void skip(struct rewind *rewind, int seconds)
{
	rewind_seek(rewind, rewind->clock_ms + (int64_t)seconds * 1000);
}

static void go_to_edge(struct rewind *rewind, int direction)
{
	struct timeline *timeline = rewind->timeline;
	player_go(rewind->player,
	          direction < 0 ? timeline_start(timeline) : timeline_end(timeline));
	rewind_moved(rewind);
}

static void toggle_play(struct rewind *rewind, int unused)
{
	if (!rewind->journal && !rewind->playing && player_next_ms(rewind->player) == INT64_MAX)
		rewind_seek(rewind, 0);
	rewind_play(rewind, !rewind->playing);
}

static void change_speed(struct rewind *rewind, int direction)
{
	double speed = direction > 0 ? rewind->speed * 2 : rewind->speed / 2;
	rewind->speed = MAX(1.0 / 8, MIN(speed, MOST_SPEED));
	rewind_play(rewind, rewind->playing);
}

static void toggle_idle(struct rewind *rewind, int unused)
{
	rewind->skips_idle = !rewind->skips_idle;
	notice_show(rewind->view.app, TONE_PLAIN, "Pauses are %s",
	            rewind->skips_idle ? "cut short" : "played in full");
}

static void scroll(struct rewind *rewind, int rows)
{
	rewind->scrolled_rows += rows;
}

static void pan(struct rewind *rewind, int cols)
{
	rewind->scrolled_cols += cols;
}

static bool on_time_typed(struct modal *modal)
{
	struct rewind *rewind = rewind_of(modal->context);
	int64_t time_ms;
	if (!time_scale_parse(rewind_scale(rewind), prompt_text(modal->dialog), &time_ms)) {
		prompt_complain(modal->dialog, "That is not a time");
		return false;
	}
	rewind_seek(rewind, time_ms);
	return true;
}

static void ask_time(struct rewind *rewind, int unused)
{
	struct prompt_spec spec = {
		.title = "Go to",
		.message = rewind->journal ? "A time such as 14:30, or how long ago: 90s, 10m"
	                                   : "A time from the start, such as 3:27 or 90s",
	};
	rewind_play(rewind, false);
	view_modal_open(&rewind->view, prompt_create(&spec), on_time_typed);
}

static void search(struct rewind *rewind, int unused)
{
	rewind_play(rewind, false);
	search_rewound(&rewind->view);
}

static void save(struct rewind *rewind, int unused)
{
	rewind_play(rewind, false);
	if (rewind->journal)
		saving_ask_for_past(rewind->view.app);
}

static void on_copied(void *context, struct span text)
{
	app_copy(((struct view *)context)->app, "Copied", text);
}

static void on_copy_changed(void *context)
{
	view_redraw(context);
}

static void start_copying(struct rewind *rewind, int start)
{
	static const struct copy_callbacks callbacks = {on_copied, on_copy_changed};
	struct area body = rewind_body(rewind);
	const struct terminal *terminal = player_terminal(rewind->player);
	rewind_play(rewind, false);
	rewind->copy_scope = scope_create(rewind->view.scope);
	rewind->copy = copy_mode_create(&(struct copy_options){
		.scope = rewind->copy_scope,
		.terminal = terminal,
		.keys = rewind->view.app->copy_keys,
		.callbacks = &callbacks,
		.context = &rewind->view,
		.body = body,
		.pan_rows = MAX(0, terminal_cursor(terminal).row - body.rows + 1),
		.pan_cols = rewind->scrolled_cols,
		.start = start,
	});
}

static void leave(struct rewind *rewind, int unused)
{
	rewind_leave(rewind);
}

static void show_keys(struct rewind *rewind, int unused);

static const struct binding {
	const char *keys[3];
	void (*run)(struct rewind *rewind, int argument);
	int argument;
	const char *summary;
} bindings[] = {
	{{"Left", "h", ","}, step, -1, "Step back"},
	{{"Right", "l", "."}, step, 1, "Step on"},
	{{"Space"}, toggle_play, 0, "Play, or pause"},
	{{"["}, jump, -1, "To the prompt or marker before"},
	{{"]"}, jump, 1, "To the next one"},
	{{"S-Left", "H"}, skip, -10, "10 seconds back"},
	{{"S-Right", "L"}, skip, 10, "10 seconds on"},
	{{"PageUp"}, skip, -60, "A minute back"},
	{{"PageDown"}, skip, 60, "A minute on"},
	{{"Home", "g"}, go_to_edge, -1, "To the start"},
	{{"End", "G"}, go_to_edge, 1, "To the end"},
	{{"t"}, ask_time, 0, "Go to a time"},
	{{"/"}, search, 0, "Search through time"},
	{{"+", "="}, change_speed, 1, "Faster"},
	{{"-"}, change_speed, -1, "Slower"},
	{{"i"}, toggle_idle, 0, "Cut pauses short, or not"},
	{{"Up", "k"}, scroll, -1, "Scroll up"},
	{{"Down", "j"}, scroll, 1, "Scroll down"},
	{{"<"}, pan, -PAN_COLS, "Scroll left"},
	{{">"}, pan, PAN_COLS, "Scroll right"},
	{{"v"}, start_copying, COPY_START_KEYS, "Copy from this screen"},
	{{"s"}, save, 0, "Save the pane's past as a recording"},
	{{"?"}, show_keys, 0, "These keys"},
	{{"q", "Escape", "C-c"}, leave, 0, "Leave"},
};

static bool on_key_chosen(struct modal *modal)
{
	const struct binding *binding = &bindings[menu_choice(modal->dialog)];
	binding->run(rewind_of(modal->context), binding->argument);
	return true;
}

static void show_keys(struct rewind *rewind, int unused)
{
	struct menu_item items[COUNT_OF(bindings)];
	for (size_t i = 0; i < COUNT_OF(bindings); i++)
		items[i] = (struct menu_item){bindings[i].summary, bindings[i].keys[0]};
	struct menu_spec spec = {"Rewind", .items = items, .count = COUNT_OF(items),
	                         .picker = true};
	rewind_play(rewind, false);
	view_modal_open(&rewind->view, menu_create(&spec), on_key_chosen);
}

static const struct binding *find_binding(struct key pressed)
{
	for (size_t i = 0; i < COUNT_OF(bindings); i++) {
		for (size_t k = 0; k < COUNT_OF(bindings[i].keys) && bindings[i].keys[k]; k++) {
			struct key key;
			if (key_parse(bindings[i].keys[k], &key) && key_equals(key, pressed))
				return &bindings[i];
		}
	}
	return NULL;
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
		scroll(rewind, mouse.button == MOUSE_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
	}
}

void rewind_input(struct view *view, const struct input_event *event)
{
	struct rewind *rewind = rewind_of(view);
	app_redraw(view->app);
	if (rewind->copy) {
		enum copy_result result = copy_mode_input(rewind->copy, event);
		if (result != COPY_STAY) {
			scope_destroy(rewind->copy_scope);
			rewind->copy = NULL;
		}
		if (result != COPY_PASS_ON)
			return;
	}
	const struct binding *binding = find_binding(input_key(event));
	if (binding)
		binding->run(rewind, binding->argument);
	else if (event->kind == INPUT_MOUSE)
		handle_mouse(rewind, event);
}

const struct hint *rewind_hints(struct view *view, size_t *count)
{
	static const struct hint hints[] = {
		{"q", "live"},     {"Left Right", "step"}, {"Space", "play"}, {"?", "keys"},
		{"[ ]", "prompt"}, {"/", "search"},        {"t", "time"},     {"s", "save"},
	};
	struct rewind *rewind = rewind_of(view);
	if (rewind->copy)
		return copy_mode_hints(rewind->copy, count);
	*count = COUNT_OF(hints);
	return hints;
}
