/*
 * Popups: sessions that float over the panes. Each is known by its sandbox and its program. The
 * overlay is only a frame around one, so whatever closes overlays hides the popup and ends nothing.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "base/units.h"
#include "client/attachment/attachment.h"
#include "proto/json.h"
#include "tui/core/run.h"
#include "tui/core/title.h"
#include "tui/features/session/session.h"
#include "tui/features/session/starting.h"

extern const struct feature popup_feature;

enum {
	MOST_POPUPS = 16,
	USUAL_PERCENT = 80,
	LEAST_PERCENT = 10,
	/* A small screen gives a popup more than its share. These two include the frame. */
	LEAST_COLS = 24,
	LEAST_ROWS = 6,
};

struct popup {
	struct view *view; /* the bottom of its stack; NULL in a place that is not used */
	char *program;     /* its argv, a word a line; empty for a shell */
	int percent;       /* of the screen's width and height */
};

struct popups {
	struct popup all[MOST_POPUPS];
	struct popup *last; /* that was shown, or NULL */
};

struct popup_frame {
	struct view view;
	struct popup *popup;
	struct area box;
	bool dragging; /* a button went down inside, and is still down */
};

static struct popup_frame *frame_of(struct view *view)
{
	return CONTAINER_OF(view, struct popup_frame, view);
}

static struct view *inner(struct view *view)
{
	return frame_of(view)->popup->view;
}

static void arrange(struct view *view)
{
	struct popup_frame *frame = frame_of(view);
	struct popup *popup = frame->popup;
	view_reap(&popup->view);
	view->attachment = NULL;
	if (!popup->view) {
		view_close(view);
		return;
	}
	struct area screen = view->area;
	int cols = MIN(screen.cols, MAX(LEAST_COLS, screen.cols * popup->percent / 100));
	int rows = MIN(screen.rows, MAX(LEAST_ROWS, screen.rows * popup->percent / 100));
	frame->box =
		area_part(screen, (screen.cols - cols) / 2, (screen.rows - rows) / 2, cols, rows);
	view_place(popup->view, area_part(frame->box, 1, 1, cols - 2, rows - 2));
	view->subject = popup->view->subject;
	view->attachment = view_top(popup->view)->attachment;
}

static void draw(struct view *view, bool focused)
{
	const struct theme *theme = app_theme(view->app);
	struct area box = frame_of(view)->box;
	canvas_hide_cursor(box.canvas);
	frame_draw(box, theme, NULL, true);
	title_draw_text(inner(view), area_part(box, 1, 0, box.cols - 2, 1), TITLE_CURRENT);
	struct area foot = area_part(box, 1, box.rows - 1, box.cols - 2, 1);
	int col = view_is_over(inner(view))
	                  ? area_text(foot, 0, 0, theme->key, " Enter")
	                  : area_printf(foot, 0, 0, theme->key, " %s",
	                                keymap_chord(app_keymap(view->app), "last-popup").text);
	area_text(foot, col, 0, theme->muted, view_is_over(inner(view)) ? " close " : " hide ");
	struct view *top = view_top(inner(view));
	top->type->draw(top, focused);
}

/* A click beside the box hides the popup. */
static void point(struct popup_frame *frame, const struct input_event *event)
{
	const struct mouse *mouse = &event->mouse;
	struct view *top = view_top(frame->popup->view);
	bool inside = area_contains(top->area, mouse->col, mouse->row);
	if (input_is_press(event, MOUSE_LEFT)) {
		frame->dragging = inside;
		if (!area_contains(frame->box, mouse->col, mouse->row))
			view_close(&frame->view);
	}
	if (inside || frame->dragging)
		view_input(top, event);
	frame->dragging &= mouse->action != MOUSE_RELEASED;
}

static void input(struct view *view, const struct input_event *event)
{
	struct view *top = view_top(inner(view));
	if (event->kind == INPUT_MOUSE)
		point(frame_of(view), event);
	else if (top == inner(view) && view_is_over(top) &&
	         (input_is_enter(event) || input_is_cancel(event)))
		view_close(top);
	else
		view_input(top, event);
}

static void hints(struct view *view, struct hint_list *list)
{
	struct view *top = view_top(inner(view));
	if (top->type->hints)
		top->type->hints(top, list);
}

static bool wants_jobs_of(struct view *view, const struct sandbox_ref *sandbox)
{
	return sandbox_ref_equals(&view->subject.sandbox, sandbox);
}

static const struct view_type frame_type = {
	.draw = draw,
	.input = input,
	.hints = hints,
	.arrange = arrange,
	.inner = inner,
	.wants_jobs_of = wants_jobs_of,
	.floats = true,
};

/* NULL while every popup is hidden. */
static struct view *shown_frame(struct app *app)
{
	struct view *overlay = app_screen(app)->overlay;
	while (overlay && overlay->type != &frame_type)
		overlay = overlay->above;
	return overlay;
}

/* Hides the popup if it is shown, and else shows it in place of any other. */
static void toggle(struct app *app, struct popup *popup)
{
	struct view *shown = shown_frame(app);
	if (shown)
		view_close(shown);
	if (shown && frame_of(shown)->popup == popup)
		return;
	struct popup_frame *frame = view_create(app, &frame_type, sizeof(*frame));
	frame->popup = popup;
	((struct popups *)app_state(app, &popup_feature))->last = popup;
	app_add_overlay(app, &frame->view);
}

/* The one with that sandbox and program; or else a free place; or NULL. */
static struct popup *place_for(struct popups *popups, const struct sandbox_ref *sandbox,
                               const char *program)
{
	struct popup *unused = NULL;
	for (struct popup *popup = popups->all; popup < popups->all + MOST_POPUPS; popup++) {
		if (!popup->view)
			unused = unused ? unused : popup;
		else if (text_equals(popup->program, program) &&
		         sandbox_ref_equals(&popup->view->subject.sandbox, sandbox))
			return popup;
	}
	return unused;
}

static bool read_percent(const char *text, int *percent)
{
	struct span digits = span_of(text);
	uint64_t number;
	if (digits.length == 0 || text[--digits.length] != '%' ||
	    !parse_number(digits, 100, &number) || number < LEAST_PERCENT)
		return false;
	*percent = (int)number;
	return true;
}

/* In the directory of `from`, if that is a session of the same sandbox. */
static struct view *start_session(struct app *app, const struct sandbox_ref *sandbox,
                                  const struct view *from, const char *const *argv)
{
	struct start_plan plan = {.request = {.sandbox = *sandbox, .job.argv = argv}};
	if (sandbox_ref_equals(&from->subject.sandbox, sandbox))
		start_plan_follow(&plan, from);
	return starting_view_create(app, &plan);
}

static void open_popup(struct command_run *run)
{
	struct app *app = run->app;
	const char *size = arguments_value(&run->arguments, "size");
	int percent = USUAL_PERCENT;
	if (size && !read_percent(size, &percent)) {
		run_refuse(run, "A popup's --size is from %d%% to 100%%.", LEAST_PERCENT);
		return;
	}
	/* With a popup in the way, a key still means the sandbox of the pane beneath. */
	bool covered = shown_frame(app) && !app_opaque_overlay(app);
	const struct view *from =
		covered ? workspace_focused(app_workspace(app)) : app_subject_view(app);
	bool targeted = arguments_has(&run->arguments, "target") ||
	                arguments_has(&run->arguments, "sandbox") || !from->subject.sandbox.name[0];
	const struct sandbox_ref *sandbox =
		targeted ? &run->subject.sandbox : &from->subject.sandbox;

	struct strv argv = {0};
	strv_extend(&argv, run->arguments.argv);
	char *program = strv_join(&argv, "\n");
	struct popup *popup = place_for(app_state(app, &popup_feature), sandbox, program);
	if (popup) {
		if (!popup->view)
			popup->view = start_session(app, sandbox, from, run->arguments.argv);
		xstrset(&popup->program, program);
		popup->percent = percent;
		toggle(app, popup);
	} else {
		run_refuse(run, "There are %d popups already: end one of them first.", MOST_POPUPS);
	}
	free(program);
	strv_finish(&argv);
}

static void toggle_last(struct command_run *run)
{
	struct popups *popups = app_state(run->app, &popup_feature);
	if (popups->last && popups->last->view)
		toggle(run->app, popups->last);
	else
		run_refuse(run, "There is no popup to bring back; %s opens one",
		           keymap_chord(app_keymap(run->app), "popup").text);
}

/* Looks after the hidden ones, which no frame arranges. */
static void settled(struct app *app)
{
	struct popups *popups = app_state(app, &popup_feature);
	struct view *shown = shown_frame(app);
	for (struct popup *popup = popups->all; popup < popups->all + MOST_POPUPS; popup++) {
		if (shown && frame_of(shown)->popup == popup)
			continue;
		/* One that was hidden after its end is not wanted back. */
		if (popup->view && popup->view->visible && view_is_over(popup->view))
			popup->view->closed = true;
		view_reap(&popup->view);
		view_hide(popup->view);
	}
}

static void refresh(struct app *app)
{
	struct popups *popups = app_state(app, &popup_feature);
	for (size_t i = 0; i < MOST_POPUPS; i++)
		view_refresh(popups->all[i].view);
}

static void save(struct app *app, json_t *layout)
{
	struct popups *popups = app_state(app, &popup_feature);
	json_t *saved = json_array();
	for (struct popup *popup = popups->all; popup < popups->all + MOST_POPUPS; popup++) {
		if (!popup->view || popup->view->type != &session_view_type)
			continue;
		json_t *object = json_pack("{so si}", "program", json_lossy_string(popup->program),
		                           "percent", popup->percent);
		session_view_type.save(popup->view, object);
		json_array_append_new(saved, object);
	}
	if (json_array_size(saved) > 0)
		json_object_set(layout, "popups", saved);
	json_decref(saved);
}

/* They come back hidden. */
static void restore(struct app *app, const json_t *layout)
{
	struct popups *popups = app_state(app, &popup_feature);
	const json_t *saved = json_object_get(layout, "popups");
	for (size_t i = 0; i < json_array_size(saved) && i < MOST_POPUPS; i++) {
		const json_t *object = json_array_get(saved, i);
		struct popup *popup = &popups->all[i];
		if (popup->view)
			continue;
		popup->view = session_view_type.restore(app, object);
		xstrset(&popup->program, json_get_string(object, "program"));
		popup->percent =
			(int)json_get_integer(object, "percent", LEAST_PERCENT, 100, USUAL_PERCENT);
		popups->last = popup;
	}
}

static void release(void *context)
{
	struct popups *popups = context;
	for (size_t i = 0; i < MOST_POPUPS; i++)
		free(popups->all[i].program);
}

static void start(struct app *app)
{
	scope_on_destroy(app_scope(app), release, app_state(app, &popup_feature));
}

static const struct flag flags[] = {
	{"sandbox", 0, "SANDBOX", "where its session runs"},
	{"size", 0, "N%", "how much of the screen's width and height it takes"},
	{0},
};

static const struct command commands[] = {
	{"popup", "*", "Show or hide a floating shell", open_popup, 0,
         NEEDS_WRITING | NEEDS_SANDBOX, .synonyms = "display-popup scratch", .takes_argv = true,
         .flags = flags},
	{"last-popup", "~", "Hide the popup, or bring it back", toggle_last},
};

static const struct command_table table = {"Panes", commands, COUNT_OF(commands)};

const struct feature popup_feature = {
	.tables = {&table},
	.state_size = sizeof(struct popups),
	.start = start,
	.save = save,
	.restore = restore,
	.settled = settled,
	.refresh = refresh,
};
