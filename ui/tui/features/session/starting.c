#include "tui/features/session/starting.h"
#include "client/inventory/inventory.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "client/core/client.h"
#include "client/core/match.h"
#include "client/manage/manage.h"
#include "loop/loop.h"
#include "term/input.h"
#include "tui/core/message_view.h"
#include "tui/core/pacer.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/session/open.h"
#include "tui/features/session/session_state.h"
#include "tui/widgets/progress.h"

enum {
	/* Most starts take less than this, and progress would only flicker. */
	QUIET_MS = 150,
	TYPEAHEAD_LIMIT = 64 << 10,
	COLORS_TIMEOUT_MS = 200,
	CREATION_CHECK_MS = 50,
};

struct starting {
	struct view view;
	struct start_plan plan;
	uint64_t started_ms; /* 0 until it is on screen, and the wait for colours is over */
	char step[256];
	struct error error; /* ERROR_NONE while it is under way */
	struct buffer typeahead;
	struct strv argv;
	struct loop_timer *colors_timer; /* runs while the start waits for the terminal's colours */
	struct loop_timer *creation_timer; /* and while it waits for another pane's sandbox */

	struct scope *waiter; /* a child of the scope of whoever awaits the outcome, or NULL */
	starting_done *done;
	void *context;
};

static struct starting *starting_of(struct view *view)
{
	return CONTAINER_OF(view, struct starting, view);
}

static void forget_waiter(void *context)
{
	((struct starting *)context)->waiter = NULL;
}

void starting_view_await(struct view *view, struct scope *scope, starting_done *done, void *context)
{
	struct starting *starting = starting_of(view);
	starting->waiter = scope_create(scope);
	starting->done = done;
	starting->context = context;
	scope_on_destroy(starting->waiter, forget_waiter, starting);
}

static void tell_waiter(struct starting *starting, const struct error *error,
                        const char *started_id)
{
	if (!starting->waiter)
		return;
	scope_destroy(starting->waiter);
	starting->done(starting->context, error, started_id);
}

static void become_session(struct starting *starting, const struct job_ref *ref,
                           const struct job *job)
{
	struct view *view = &starting->view;
	struct view *session = session_view_create(view->app, ref, job);
	view_replace(view, session);
	view_place(session, view->area);
	session_view_send(session, buffer_span(&starting->typeahead));
}

static void fail(struct starting *starting, const struct error *error)
{
	starting->error = *error;
	buffer_finish(&starting->typeahead);
	view_redraw(&starting->view);
	tell_waiter(starting, error, NULL);
	if (starting->plan.essential) {
		view_close(&starting->view);
		app_fail(starting->view.app, error);
	}
}

static void start_job(struct starting *starting);

static void on_started(void *context, const struct error *error, const struct job_ref *ref,
                       const struct job *job)
{
	struct starting *starting = context;
	struct start_plan *plan = &starting->plan;
	if (starting->view.closed)
		return;
	struct app *app = starting->view.app;
	const struct sandbox *known =
		inventory_find_sandbox(app_inventory(app), &plan->request.sandbox);
	if (!error && plan->hints_at_project && !notice_current(app)->text &&
	    !(known && sandbox_folder(&known->settings)))
		notice_show(app, TONE_PLAIN,
		            "No project here. Bring one in: \"dunemux .\" in its folder, or %s",
		            keymap_chord(app_keymap(app), "new-sandbox").text);
	if (!error) {
		become_session(starting, ref, job);
		tell_waiter(starting, NULL, ref->id);
		return;
	}
	/* The other pane's directory may be gone, or be on a machine that it had logged in to. */
	bool refused = error->kind == ERROR_USAGE || error->kind == ERROR_NOT_FOUND ||
	               error->kind == ERROR_REMOTE;
	if (plan->sibling && plan->request.job.directory && refused) {
		plan->request.job.directory = NULL;
		start_job(starting);
	} else {
		fail(starting, error);
	}
}

static void on_progress(void *context, const char *step)
{
	struct starting *starting = context;
	text_copy_printable(starting->step, sizeof(starting->step), span_of(step));
}

static void on_warning(void *context, const char *text)
{
	const struct view *view = context;
	notice_show(view->app, TONE_DANGER, "%s", text);
}

static void start_job(struct starting *starting)
{
	struct view *view = &starting->view;
	struct start_request request = starting->plan.request;
	request.progress = on_progress;
	request.warn = on_warning;
	request.job.colors = &tty_palette(app_tty(view->app))->colors;
	if (request.job.cols == 0 && view->area.cols > 0 && view->area.rows > 0) {
		request.job.cols = view->area.cols;
		request.job.rows = view->area.rows;
	}
	struct error error;
	if (!app_options(view->app)->read_only) {
		client_start(app_client(view->app), view->scope, &request, on_started, starting);
		return;
	}
	error_set(&error, ERROR_NOT_FOUND, "%s has no running session, and this view is read-only",
	          request.sandbox.name);
	fail(starting, &error);
}

static const struct job *session_to_reuse(const char *name, const struct job *jobs, size_t count)
{
	for (size_t i = 0; name && i < count; i++)
		if (jobs[i].kind == JOB_SESSION && !jobs[i].exited &&
		    text_equals(jobs[i].name, name))
			return &jobs[i];
	return name ? NULL : match_newest_session(jobs, count);
}

/* A failure here is left for the start itself to report. */
static void on_listed(void *context, const struct error *error, const struct job *jobs,
                      size_t count)
{
	struct starting *starting = context;
	struct start_plan *plan = &starting->plan;
	if (starting->view.closed)
		return;
	const struct job *newest = !error && plan->reuse
	                                   ? session_to_reuse(plan->request.job.name, jobs, count)
	                                   : NULL;
	if (newest) {
		struct job_ref ref = job_ref_make(&plan->request.sandbox, newest->kind, newest->id);
		become_session(starting, &ref, newest);
		tell_waiter(starting, NULL, NULL);
		return;
	}
	for (size_t i = 0; !error && i < count; i++) {
		if (text_equals(jobs[i].id, plan->sibling) && jobs[i].directory)
			plan->request.job.directory =
				scope_strdup(starting->view.scope, jobs[i].directory);
	}
	start_job(starting);
}

static bool another_pane_creates_its_sandbox(const struct view *view)
{
	const struct workspace *workspace = app_workspace(view->app);
	for (size_t i = 0; i < workspace->pane_count; i++) {
		struct view *other = workspace->panes[i].view;
		if (other->type == view->type && !other->closed &&
		    starting_of(other)->plan.request.create &&
		    starting_of(other)->error.kind == ERROR_NONE &&
		    sandbox_ref_equals(&other->subject.sandbox, &view->subject.sandbox))
			return true;
	}
	return false;
}

static void start_in_turn(void *context)
{
	struct starting *starting = context;
	struct view *view = &starting->view;
	if (view->closed)
		return;
	if (!starting->plan.request.create && another_pane_creates_its_sandbox(view))
		loop_timer_start(starting->creation_timer, CREATION_CHECK_MS);
	else if (starting->plan.reuse || starting->plan.sibling)
		client_list_jobs(app_client(view->app), view->scope, &view->subject.sandbox,
		                 on_listed, starting);
	else
		start_job(starting);
}

static void begin(struct starting *starting)
{
	struct view *view = &starting->view;
	starting->started_ms = app_now(view->app);
	starting->error.kind = ERROR_NONE;
	snprintf(starting->step, sizeof(starting->step), "opening %s", view->subject.sandbox.name);
	view_redraw(view);
	start_in_turn(starting);
}

static void stop_waiting_for_colors(void *context)
{
	struct starting *starting = context;
	loop_timer_stop(starting->colors_timer);
	begin(starting);
}

/* A program may ask for the background colour at once. A shell is not kept waiting for that. */
static void resized(struct view *view)
{
	struct starting *starting = starting_of(view);
	if (starting->started_ms != 0 || loop_timer_running(starting->colors_timer))
		return;
	if (starting->argv.count > 0 && tty_palette(app_tty(view->app))->awaited)
		loop_timer_start(starting->colors_timer, COLORS_TIMEOUT_MS);
	else
		begin(starting);
}

static void refresh(struct view *view)
{
	struct starting *starting = starting_of(view);
	if (loop_timer_running(starting->colors_timer) && !tty_palette(app_tty(view->app))->awaited)
		stop_waiting_for_colors(starting);
}

static bool could_do_without_isolation(const struct starting *starting)
{
	const struct start_request *request = &starting->plan.request;
	return starting->error.kind == ERROR_UNSUPPORTED && request->create &&
	       !request->settings.no_isolation &&
	       endpoint_can(starting->view.app, &request->sandbox, CAN_CONFIGURE_SANDBOX);
}

static void start_without_isolation(struct command_run *run)
{
	static const struct confirm_spec question = {
		"Start without isolation?",
		"Whatever runs in it can then read and change all of your files, and use your "
		"network. It will be labelled \"not isolated\".",
		"Start",
		.dangerous = true,
	};
	struct start_plan plan = {
		.request = {run->subject.sandbox, .create = true, .settings.no_isolation = true}};
	if (could_do_without_isolation(starting_of(run->view)) && run_confirm(run, &question))
		open_view(run->app, starting_view_create(run->app, &plan), PLACE_HERE);
}

static void try_again(struct command_run *run)
{
	begin(starting_of(run->view));
}

static void hold(struct starting *starting, const struct input_event *event)
{
	if (event->kind == INPUT_KEY && starting->typeahead.length < TYPEAHEAD_LIMIT)
		input_encode_key(&(struct terminal_modes){0}, event->key, &starting->typeahead);
	else if (event->kind == INPUT_KEY || event->kind == INPUT_PASTE_END)
		notice_show(starting->view.app, TONE_WARNING,
		            "Not sent: the session has not started yet");
}

/* Giving up on the answer does not call back a request that has left this machine. */
static void cancel(struct command_run *run)
{
	struct view *view = run->view;
	struct starting *starting = starting_of(view);
	struct error cancelled;
	error_set(&cancelled, ERROR_CANCELLED, "cancelled");
	if (starting->error.kind == ERROR_NONE &&
	    !endpoint_can(view->app, &view->subject.sandbox, IS_NEARBY)) {
		struct ref_text name = place_text(view->app, &view->subject.sandbox, NULL);
		error_set(&cancelled, ERROR_CANCELLED,
		          "cancelled, but the session may still start and keep %s awake",
		          name.text);
		char *command = command_text("ls", &view->subject.sandbox, NULL);
		error_advise(&cancelled, "look with: %s", command);
		free(command);
		notice_error(view->app, &cancelled);
	}
	fail(starting, &cancelled);
	view_close(view);
}

static const struct command commands[] = {
	{"cancel", "C-c", "Give up", cancel},
	{"close", "Escape", "The same, unless keys were typed ahead", cancel},
	{"retry", "Enter", "After a failure, try again", try_again},
	{"no-isolation", "n", "Where isolation fails, start without it", start_without_isolation},
};

const struct command_table starting_keys = {"In a pane that is starting", commands,
                                            COUNT_OF(commands), "starting"};

static void input(struct view *view, const struct input_event *event)
{
	struct starting *starting = starting_of(view);
	const struct command *command =
		keymap_find_input(app_keymap(view->app), &starting_keys, event);
	/* After other keys, Esc is more likely meant for the program. */
	bool cancels = command == &commands[0] ||
	               (command == &commands[1] && starting->typeahead.length == 0);
	if (cancels || starting->error.kind != ERROR_NONE)
		run_in_view(view, command);
	else
		hold(starting, event);
}

static void draw_failure(const struct starting *starting)
{
	static const struct hint hints[] = {{"retry", "try again"},
	                                    {"close", "close"},
	                                    {"no-isolation", "start with --no-isolation"}};
	const struct error *error = &starting->error;
	struct message_view message = {TONE_DANGER, error->cause,
	                               error->next_step[0] ? error->next_step : NULL};
	hint_list_add_bound(&message.hints, app_keymap(starting->view.app), &starting_keys, hints,
	                    COUNT_OF(hints) - !could_do_without_isolation(starting));
	message_view_draw(&starting->view, &message);
}

static void draw(struct view *view, bool focused)
{
	const struct starting *starting = starting_of(view);
	struct app *app = view->app;
	if (starting->error.kind != ERROR_NONE) {
		draw_failure(starting);
		return;
	}
	uint64_t waited_ms = app_now(app) - starting->started_ms;
	pacer_request_in(app_pacer(app), SPINNER_FRAME_MS);
	if (starting->started_ms == 0 || waited_ms < QUIET_MS)
		return;
	char heading[sizeof(starting->step) + 64];
	snprintf(heading, sizeof(heading), "%s %s (%s)", spinner_symbol(app_theme(app), waited_ms),
	         starting->step, format_duration(waited_ms).text);
	struct message_view message = {.heading = heading};
	struct key key = {0};
	if (key_parse(keymap_first_key(app_keymap(app), &commands[0]).text, &key))
		hint_list_add(&message.hints, key_label(key).text, "cancel");
	message_view_draw(view, &message);
}

static void describe(struct view *view, struct view_label *label)
{
	bool failed = starting_of(view)->error.kind != ERROR_NONE;
	label->title = place_text(view->app, &view->subject.sandbox, NULL);
	snprintf(label->name.text, sizeof(label->name.text), "%s", view->subject.sandbox.name);
	snprintf(label->state, sizeof(label->state), "%s", failed ? "failed" : "starting");
	label->waiting = !failed;
	label->tone = failed ? TONE_DANGER : TONE_PLAIN;
}

static void release(void *context)
{
	tell_waiter(starting_of(context), &(struct error){ERROR_CANCELLED, "the pane was closed"},
	            NULL);
	buffer_finish(&starting_of(context)->typeahead);
	strv_finish(&starting_of(context)->argv);
}

void start_plan_follow(struct start_plan *plan, const struct view *from)
{
	if (!from || !from->attachment)
		return;
	plan->sibling = from->subject.id;
	plan->request.job.directory = view_directory(from);
}

struct view *starting_view_create(struct app *app, const struct start_plan *plan)
{
	static const struct view_type type = {
		.draw = draw,
		.input = input,
		.resized = resized,
		.refresh = refresh,
		.describe = describe,
	};
	struct starting *starting = view_create(app, &type, sizeof(*starting));
	struct view *view = &starting->view;
	scope_on_destroy(view->scope, release, view);
	starting->colors_timer = loop_timer_create(view->scope, stop_waiting_for_colors, starting);
	starting->creation_timer = loop_timer_create(view->scope, start_in_turn, starting);
	starting->plan = *plan;
	starting->plan.sibling = scope_strdup(view->scope, plan->sibling);
	starting->plan.request.settings =
		sandbox_settings_copy(view->scope, &plan->request.settings);
	starting->plan.request.job.directory =
		scope_strdup(view->scope, plan->request.job.directory);
	starting->plan.request.job.name = scope_strdup(view->scope, plan->request.job.name);
	if (plan->request.job.argv) {
		strv_extend(&starting->argv, plan->request.job.argv);
		starting->plan.request.job.argv = strv_items(&starting->argv);
	}

	struct error unknown;
	const struct sandbox_ref *sandbox = &plan->request.sandbox;
	const struct backend *backend =
		client_endpoint(app_client(app), sandbox->endpoint, &unknown);
	view->subject.sandbox =
		backend ? sandbox_ref_make(backend_name(backend), sandbox->name) : *sandbox;
	starting->plan.request.sandbox = view->subject.sandbox;
	return view;
}
