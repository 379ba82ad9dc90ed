#include "tui/core/run_private.h"

#include <stdlib.h>

#include "client/core/client.h"
#include "client/core/resolve.h"
#include "client/endpoints/url.h"
#include "loop/loop.h"
#include "tui/core/app_private.h"
#include "tui/core/subjects.h"

enum {
	NEEDS_TARGET = NEEDS_SANDBOX | NEEDS_JOB | NEEDS_TERMINAL
};

static const char *endpoint_obstacle(struct app *app, const struct command *command,
                                     const struct sandbox_ref *sandbox)
{
	if (!(command->needs & (NEEDS_SANDBOX | NEEDS_JOB)))
		return NULL;
	struct error error;
	const struct backend *backend = client_endpoint(app_client(app), sandbox->endpoint, &error);
	if (!backend)
		return "its endpoint is not known here";
	const char *limitation = client_limitation(app_client(app), sandbox);
	if (!limitation && command->capability && backend_kind(backend) &&
	    !backend_can(backend, command->capability))
		return "this endpoint cannot do that";
	return limitation;
}

static const char *obstacle_for(struct app *app, const struct command *command,
                                const struct job_ref *subject, const struct view *view)
{
	unsigned needs = command->needs;
	if ((needs & NEEDS_WRITING) && app->options.read_only)
		return "this view is read-only";
	if ((needs & (NEEDS_WORKSPACE | NEEDS_PANES | NEEDS_TABS)) && app->options.bare)
		return "not with --no-sidebar";
	if ((needs & NEEDS_PANES) && !workspace_tab(&app->workspace)->layout->first)
		return "there is only one pane";
	if ((needs & NEEDS_TABS) && app->workspace.tab_count < 2)
		return "there is only one tab";
	if ((needs & NEEDS_SANDBOX) && !subject->sandbox.name[0])
		return "no sandbox is chosen";
	if ((needs & NEEDS_JOB) && !subject->id[0])
		return "no session is chosen";
	if ((needs & NEEDS_TERMINAL) && !(view && view->attachment))
		return "no terminal has the focus";
	if ((needs & NEEDS_ENDPOINTS) && !app->options.endpoints)
		return "there are no stored endpoints here";
	return endpoint_obstacle(app, command, &subject->sandbox);
}

const char *command_obstacle(struct app *app, const struct command *command)
{
	struct chain chain = {0};
	bool is_elsewhere = false;
	if (command->line && chain_add(&chain, keymap_commands(app->keymap), span_of(command->line),
	                               NULL, &(struct error){0})) {
		const struct arguments *first = &chain.steps[0].arguments;
		command = first->command;
		is_elsewhere = arguments_has(first, "target") || arguments_has(first, "sandbox");
	}
	chain_finish(&chain);
	const struct view *view = app_subject_view(app);
	return is_elsewhere ? NULL : obstacle_for(app, command, &view->subject, view);
}

static void complete(void *context)
{
	struct run_state *state = context;
	scope_detach(state->outer);
	if (state->done)
		state->done(state->context, state->error.kind == ERROR_NONE ? NULL : &state->error);
	scope_destroy(state->outer);
}

static void end_scope(struct run_state *state)
{
	struct scope *scope = state->run.scope;
	state->run.scope = NULL;
	scope_destroy(scope);
}

static void drop_hold(void *context)
{
	struct run_state *state = context;
	if (--state->holds > 0)
		return;
	end_scope(state);
	loop_defer(state->outer, complete, state);
}

static void release(void *context)
{
	struct run_state *state = context;
	arguments_finish(&state->run.arguments);
	strv_finish(&state->words);
	strv_finish(&state->operands);
}

/* It starts with one hold, which the caller drops. */
static struct run_state *create(struct app *app, struct scope *parent, struct view *view)
{
	struct scope *outer = scope_create(parent);
	struct run_state *state = scope_alloc(outer, sizeof(*state));
	scope_on_destroy(outer, release, state);
	state->run = (struct command_run){app, scope_create(outer), .subject = view->subject,
	                                  .view = view};
	state->outer = outer;
	state->holds = 1;
	return state;
}

void run_call_command(struct run_state *state)
{
	state->taken = 0;
	state->run.variant = state->command->variant;
	state->command->act(&state->run);
	if (!state->tie)
		state->run.view = NULL;
	app_changed(state->run.app);
}

static void cancel(struct run_state *state)
{
	error_set(&state->error, ERROR_CANCELLED, "cancelled");
}

static void on_view_closed(void *context)
{
	struct run_state *state = context;
	state->tie = NULL;
	if (!state->run.view || state->holds == 0)
		return;
	cancel(state);
	end_scope(state);
}

static void untie(void *context)
{
	struct run_state *state = context;
	scope_destroy(state->tie);
}

static void keep_view(struct run_state *state)
{
	state->tie = scope_create(state->run.view->scope);
	scope_on_destroy(state->tie, on_view_closed, state);
	scope_on_destroy(state->run.scope, untie, state);
}

/* --sandbox, where a command has it, replaces the subject. */
static bool choose_sandbox(struct command_run *run, struct error *error)
{
	const char *text = arguments_value(&run->arguments, "sandbox");
	struct target target;
	if (!text)
		return true;
	const struct backend *backend =
		target_parse(text, TARGET_SANDBOX, &target, error)
			? client_endpoint(app_client(run->app), target.endpoint, error)
			: NULL;
	if (!backend)
		return false;
	struct sandbox_ref sandbox = sandbox_ref_make(backend_name(backend), target.sandbox);
	if (!sandbox_ref_equals(&sandbox, &run->subject.sandbox)) {
		run->subject = (struct job_ref){sandbox};
		run->view = NULL;
	}
	return true;
}

static void begin(struct run_state *state)
{
	struct command_run *run = &state->run;
	struct error error;
	if (!choose_sandbox(run, &error)) {
		run_fail(run, &error);
		return;
	}
	const char *obstacle = obstacle_for(run->app, state->command, &run->subject, run->view);
	if (obstacle) {
		run_refuse(run, "%s: %s", state->command->summary, obstacle);
		return;
	}
	if (state->command->needs & NEEDS_TERMINAL)
		keep_view(state);
	run_call_command(state);
}

/* Goes to the target's pane if the command is about that. False if it must have one, and has not.
 */
static bool reach_pane(struct run_state *state)
{
	struct command_run *run = &state->run;
	struct workspace *workspace = app_workspace(run->app);
	unsigned needs = state->command->needs;
	int pane = run->subject.id[0] ? workspace_find(workspace, &run->subject) : NO_PANE;
	if (pane == NO_PANE)
		return needs & NEEDS_TARGET;
	struct view *view = workspace_view(workspace, pane);
	if (needs & ACTS_ON_PANE) {
		app_go_to_pane(run->app, pane);
	} else if ((needs & NEEDS_TERMINAL) && !view->attachment) {
		/* A restored pane connects only once it is placed. */
		view_place(view, app_screen(run->app)->regions.panes);
	}
	app_changed(run->app);
	app_settle(run->app);
	return true;
}

static void on_job_resolved(void *context, const struct error *error, const struct job_ref *ref,
                            const struct job *job)
{
	struct run_state *state = context;
	struct command_run *run = &state->run;
	if (error) {
		run_fail(run, error);
	} else {
		app_settle(run->app);
		run->subject = *ref;
		bool reached = reach_pane(state);
		run->view = job_view(run->app, ref);
		if (reached && (run->view || !(state->command->needs & NEEDS_TERMINAL)))
			begin(state);
		else
			run_refuse(run, "No pane shows %s", subject_text(run->app, ref).text);
	}
	drop_hold(state);
}

static void on_sandbox_resolved(void *context, const struct error *error,
                                const struct sandbox_ref *ref, const struct sandbox *sandbox)
{
	on_job_resolved(context, error, error ? NULL : &(struct job_ref){*ref}, NULL);
}

static bool resolve_target(struct run_state *state, const char *text, struct error *error)
{
	struct command_run *run = &state->run;
	unsigned needs = state->command->needs & NEEDS_TARGET;
	struct target target;
	if (!needs && !(state->command->needs & ACTS_ON_PANE))
		return error_set(error, ERROR_USAGE, "%s takes no target", state->command->name);
	if (!target_parse(text, TARGET_WITH_NAME, &target, error))
		return false;
	state->holds++;
	if (needs == NEEDS_SANDBOX && !target.name[0])
		client_resolve_sandbox(app_client(run->app), run->scope, &target,
		                       on_sandbox_resolved, state);
	else
		client_resolve_job(app_client(run->app), run->scope, &target, on_job_resolved,
		                   state);
	return true;
}

void run_step(struct app *app, struct scope *scope, const struct chain_step *step,
              struct run_origin *origin, bool awaited, run_completion *done, void *context)
{
	app_settle(app);
	struct run_state *state = create(app, scope, app_subject_view(app));
	struct command_run *run = &state->run;
	state->done = done;
	state->context = context;
	run->origin = origin;
	run->awaited = awaited;
	/* A copy of its own, since the run may outlast the step. The words were checked before. */
	struct error error;
	strv_extend(&state->words, strv_items(&step->words));
	arguments_parse(&run->arguments, chain_grammar(keymap_commands(app->keymap)),
	                strv_items(&state->words), &error);
	state->command = run->arguments.command;
	run->confirmed = arguments_has(&run->arguments, "yes");
	strv_extend(&state->operands, run->arguments.operands);
	const char *target = arguments_value(&run->arguments, "target");
	if (!target)
		begin(state);
	else if (!resolve_target(state, target, &error))
		run_fail(run, &error);
	drop_hold(state);
}

void run_now(struct app *app, const char *line)
{
	run_line(app, app->scope, line, NULL, NULL);
}

void run_soon(struct app *app, const char *line)
{
	xstrset(&app->pending_line, line);
}

bool run_in_view(struct view *view, const struct command *command)
{
	if (command && command->line) {
		run_soon(view->app, command->line);
	} else if (command && command->act) {
		struct run_state *state = create(view->app, view->app->scope, view);
		state->command = command;
		keep_view(state);
		run_call_command(state);
		drop_hold(state);
	}
	return command;
}

bool run_key(struct view *view, const struct command_table *table, const struct input_event *event)
{
	return run_in_view(view, keymap_find_input(view->app->keymap, table, event));
}

void run_close_view(struct command_run *run)
{
	view_close(run->view);
}

static void on_cancelled(struct modal *modal)
{
	cancel(state_of(modal->run));
}

struct modal *run_open(struct command_run *run, struct dialog *dialog, modal_accepted *accepted)
{
	struct modal *modal = modal_open(run->app, run->scope, dialog, accepted);
	modal->run = run;
	modal->cancelled = on_cancelled;
	state_of(run)->holds++;
	scope_on_destroy(modal->scope, drop_hold, state_of(run));
	return modal;
}

void *run_wait(struct command_run *run, const char *success)
{
	state_of(run)->holds++;
	state_of(run)->success = success;
	run->view = NULL;
	return run;
}

void run_done(void *context, const struct error *error)
{
	struct command_run *run = context;
	if (error)
		run_fail(run, error);
	else if (state_of(run)->success)
		notice_show(run->app, TONE_GOOD, "%s", state_of(run)->success);
	if (!error && run->closes_panes)
		workspace_close_all(&run->app->workspace, &run->subject);
	drop_hold(state_of(run));
}

static void fail(struct run_state *state, const struct error *error, enum tone tone)
{
	if (state->prompt) {
		modal_refuse(state->prompt, error);
		state->prompt = NULL;
		return;
	}
	state->error = *error;
	notice_show(state->run.app, tone, "%s%s%s", error->cause, error->next_step[0] ? "\n" : "",
	            error->next_step);
}

void run_fail(struct command_run *run, const struct error *error)
{
	fail(state_of(run), error, TONE_DANGER);
}

void run_refuse(struct command_run *run, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	struct error error;
	error_set(&error, ERROR_USAGE, "%s", text);
	free(text);
	fail(state_of(run), &error, TONE_WARNING);
}

void *run_keep(struct command_run *run, const void *value, size_t size)
{
	if (!run->state)
		run->state = memcpy(scope_alloc(run->scope, size), value, size);
	return run->state;
}

const char *run_format(struct command_run *run, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	scope_on_destroy(state_of(run)->outer, free, text);
	return text;
}

struct backend *run_endpoint(struct command_run *run, const char *name)
{
	struct error error;
	struct backend *backend = client_endpoint(app_client(run->app), name, &error);
	if (!backend)
		run_fail(run, &error);
	return backend;
}
