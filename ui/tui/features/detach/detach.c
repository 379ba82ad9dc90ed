/* Leaving, after asking about whatever it would cut short, keep billed or lose. */
#include <stdlib.h>

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "client/manage/ending.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/files/files.h"

extern const struct feature detach_feature;

struct sandbox_at_risk {
	struct sandbox_ref sandbox;
	struct lifetime lifetime; /* never IDLE_HARMLESS */
};

/*
 * The sandboxes of this run that would stay billed, or lose their files, once the user has left.
 * One stays on the list after its last pane was closed: that is how a shell gets forgotten, and
 * billed.
 */
struct lifetimes {
	struct sandbox_at_risk *items;
	size_t count, capacity;
};

/* The sandboxes that the question offers to stop. Others may have come to be at risk since. */
struct stoppable {
	size_t count;
	struct sandbox_ref sandboxes[];
};

enum detach_choice {
	DETACH_ONLY,
	DETACH_BACK_UP,
	DETACH_STOP,
};

static void consider(struct app *app, const struct sandbox_ref *sandbox)
{
	struct lifetimes *lifetimes = app_state(app, &detach_feature);
	for (size_t i = 0; i < lifetimes->count; i++) {
		if (sandbox_ref_equals(&lifetimes->items[i].sandbox, sandbox))
			return;
	}
	struct sandbox_at_risk item = {*sandbox};
	if (!lifetime_look_up(app, sandbox, &item.lifetime) ||
	    item.lifetime.outcome == IDLE_HARMLESS)
		return;
	lifetimes->items =
		xgrow(lifetimes->items, &lifetimes->capacity, lifetimes->count + 1, sizeof(item));
	lifetimes->items[lifetimes->count++] = item;
}

/* Brings the list up to date with the panes and the inventory. */
static void follow(struct app *app)
{
	struct lifetimes *lifetimes = app_state(app, &detach_feature);
	size_t kept = 0;
	for (size_t i = 0; i < lifetimes->count; i++) {
		struct sandbox_at_risk *item = &lifetimes->items[i];
		const struct sandbox *listed =
			inventory_find_sandbox(app_inventory(app), &item->sandbox);
		lifetime_look_up(app, &item->sandbox, &item->lifetime);
		if (listed && listed->state != SANDBOX_STOPPED &&
		    item->lifetime.outcome != IDLE_HARMLESS)
			lifetimes->items[kept++] = *item;
	}
	lifetimes->count = kept;
	for (size_t i = 0; i < app_workspace(app)->pane_count; i++) {
		struct view *view = app_workspace(app)->panes[i].view;
		if (view->attachment && !view_describe(view).waiting)
			consider(app, &view->subject.sandbox);
	}
}

static void describe(struct app *app, struct buffer *out)
{
	const struct lifetimes *lifetimes = app_state(app, &detach_feature);
	for (size_t i = 0; i < lifetimes->count; i++)
		buffer_printf(out, "%s\n", lifetimes->items[i].lifetime.warning);
}

static void forget(struct app *app, const struct sandbox_ref *sandbox)
{
	struct lifetimes *lifetimes = app_state(app, &detach_feature);
	for (size_t i = 0; i < lifetimes->count; i++) {
		if (sandbox_ref_equals(&lifetimes->items[i].sandbox, sandbox))
			lifetimes->items[i] = lifetimes->items[--lifetimes->count];
	}
}

static void on_progress(void *waiting, const char *step)
{
	modal_show_progress(waiting, "%s", step);
}

/* A failure closes the box, which spares the other sandboxes and keeps the TUI open. */
static void on_stopped(void *context, const struct error *error, const struct sandbox_ref *sandbox,
                       const char *backup)
{
	struct modal *waiting = context;
	struct app *app = waiting->app;
	struct ref_text name = sandbox_ref_format(app_client(app), sandbox, NULL);
	if (backup)
		buffer_printf(app_exit_summary(app), "Backed up %s to %s.\n", name.text, backup);
	if (error) {
		struct error failure = *error;
		error_wrap(&failure, "%s was not stopped", name.text);
		run_fail(waiting->run, &failure);
		modal_close(waiting);
		return;
	}
	buffer_printf(app_exit_summary(app), "Stopped %s.\n", name.text);
	forget(app, sandbox);
	workspace_close_all(app_workspace(app), &(struct job_ref){*sandbox});
}

static void on_all_stopped(void *waiting, const struct error *error)
{
	app_leave(((struct modal *)waiting)->app);
}

static void stop_and_leave(struct command_run *run, const struct stoppable *list, bool back_up)
{
	struct modal *waiting =
		run_open_waiting(run, "Before you go", "dunemux leaves when this is done.");
	struct ending_request request = {SANDBOX_STOP, list->sandboxes, list->count,
	                                 back_up,      on_progress,     on_stopped};
	modal_show_progress(waiting, "stopping %s",
	                    sandbox_ref_format(app_client(run->app), list->sandboxes, NULL).text);
	client_end_sandboxes(app_client(run->app), waiting->scope, &request, on_all_stopped,
	                     waiting);
}

static struct stoppable *list_stoppable(struct command_run *run)
{
	const struct lifetimes *lifetimes = app_state(run->app, &detach_feature);
	struct stoppable *list = scope_alloc(
		run->scope, sizeof(*list) + lifetimes->count * sizeof(list->sandboxes[0]));
	for (size_t i = 0; i < lifetimes->count; i++) {
		const struct sandbox_ref *sandbox = &lifetimes->items[i].sandbox;
		if (endpoint_can(run->app, sandbox, CAN_STOP_SANDBOX))
			list->sandboxes[list->count++] = *sandbox;
	}
	return list;
}

static int ask_about_sandboxes(struct command_run *run)
{
	static const struct menu_item choices[] = {
		[DETACH_ONLY] = {"Detach", "and leave it so", 'd', .word = "leave"},
		[DETACH_BACK_UP] = {"Back up and stop", "to a tar in the current directory", 'b',
	                            .word = "back-up"},
		[DETACH_STOP] = {"Stop", "the files are lost", 'S', .word = "stop"},
	};
	struct buffer message = {0};
	describe(run->app, &message);
	buffer_append_text(&message, "(To skip this: ask-on-detach = off, under [ui].)");
	int choice = run_choose(run, &(struct menu_spec){"Before you go", buffer_text(&message),
	                                                 choices, COUNT_OF(choices)});
	buffer_finish(&message);
	return choice;
}

static void detach(struct command_run *run)
{
	struct app *app = run->app;
	size_t unfinished = run->state ? 0 : files_unfinished(app);
	const char *cut =
		run_format(run, "%zu transfer%s would be cut short. No file is left half written.",
	                   unfinished, unfinished == 1 ? "" : "s");
	if (unfinished > 0 && !run_confirm(run, &(struct confirm_spec){"Detach now?", cut, "Detach",
	                                                               .dangerous = true}))
		return;
	const struct stoppable *list = run->state = run->state ? run->state : list_stoppable(run);
	/* With nothing to choose, the warning is still printed on leaving. */
	bool asks =
		list->count > 0 && !app_options(app)->read_only &&
		(client_config(app_client(app))->ask_on_detach || run->arguments.operand_count > 0);
	int choice = asks ? ask_about_sandboxes(run) : DETACH_ONLY;
	if (choice == DETACH_ONLY)
		app_leave(app);
	else if (choice > 0)
		stop_and_leave(run, list, choice == DETACH_BACK_UP);
}

static void warn(struct app *app)
{
	if (!app_options(app)->read_only)
		describe(app, app_exit_summary(app));
}

static void release(void *lifetimes)
{
	free(((struct lifetimes *)lifetimes)->items);
}

static void start(struct app *app)
{
	scope_on_destroy(app_scope(app), release, app_state(app, &detach_feature));
}

static const struct command commands[] = {
	{"detach", "d", "Detach, leaving every session running", detach, .hint = "detach",
         .synonyms = "quit exit detach-client", .operands = "[leave|back-up|stop]",
         .max_operands = 1},
};

static const struct command_table table = {"General", commands, COUNT_OF(commands)};

const struct feature detach_feature = {
	.tables = {&table},
	.state_size = sizeof(struct lifetimes),
	.start = start,
	.settled = follow,
	.leaving = warn,
};
