#include "tui/core/run_private.h"

#include <stdlib.h>

#include "base/words.h"
#include "client/core/client.h"
#include "client/core/resolve.h"
#include "client/endpoints/url.h"
#include "loop/loop.h"
#include "tui/core/app_private.h"
#include "tui/core/subjects.h"

enum {
	NEEDS_TARGET = NEEDS_SANDBOX | NEEDS_JOB | NEEDS_TERMINAL
};

static const struct flag common_flags[] = {
	{"target", 't', "SANDBOX[/NAME]", "what it applies to, in place of what has the focus"},
	{"yes", 'y', NULL, "do not ask whether to go ahead"},
	{0},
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
	if (command->line) {
		char *name = xstrndup(command->line, strcspn(command->line, " "));
		command = keymap_command(app->keymap, name);
		free(name);
	}
	const struct view *view = app_subject_view(app);
	return obstacle_for(app, command, &view->subject, view);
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

static void begin(struct run_state *state)
{
	struct command_run *run = &state->run;
	const char *obstacle = obstacle_for(run->app, state->command, &run->subject, run->view);
	if (obstacle) {
		run_refuse(run, "%s: %s", state->summary, obstacle);
		return;
	}
	if (state->command->needs & NEEDS_TERMINAL)
		keep_view(state);
	run_call_command(state);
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
		run->view = job_view(run->app, ref);
		begin(state);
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
	if (!needs)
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

/* Where the first word stands for a line, that line's words take its place. */
static bool parse(struct run_state *state, const char *line, struct error *error)
{
	const struct keymap *keymap = state->run.app->keymap;
	struct arguments *arguments = &state->run.arguments;
	struct strv typed = {0};
	bool whole = words_split(span_of(line), &typed);
	const struct command *named = keymap_command(keymap, strv_items(&typed)[0]);
	bool expands = named && named->line;
	if (expands)
		words_split(span_of(named->line), &state->words);
	strv_extend(&state->words, strv_items(&typed) + expands);
	strv_finish(&typed);
	if (!whole)
		return error_set(error, ERROR_USAGE, "a quote is not closed");

	struct grammar grammar = {keymap_commands(keymap), common_flags, "", "help"};
	if (!arguments_parse(arguments, grammar, strv_items(&state->words), error))
		return false;
	if (!named)
		return error_set(error, ERROR_USAGE, "a line starts with a command's name");
	state->command = arguments->command;
	state->summary = named->summary;
	state->run.confirmed = arguments_has(arguments, "yes");
	strv_extend(&state->operands, arguments->operands);
	return true;
}

void run_line(struct app *app, struct scope *scope, const char *line, run_completion *done,
              void *context)
{
	app_settle(app);
	struct run_state *state = create(app, scope, app_subject_view(app));
	state->done = done;
	state->context = context;
	struct error error;
	bool parsed = parse(state, line, &error);
	const char *target = arguments_value(&state->run.arguments, "target");
	if (!parsed || (target && !resolve_target(state, target, &error)))
		run_fail(&state->run, &error);
	else if (!target)
		begin(state);
	drop_hold(state);
}

void run_now(struct app *app, const char *line)
{
	run_line(app, app->scope, line, NULL, NULL);
}

void run_soon(struct app *app, const char *line)
{
	app->pending_line = line;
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
