/* Commands that save snapshots, start sandboxes from them, and remove them. */
#include "base/clock.h"
#include "base/units.h"
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "client/manage/manage.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/session/open.h"
#include "tui/features/session/starting.h"

static void save_snapshot(struct command_run *run)
{
	struct app *app = run->app;
	const char *title = run_format(run, "Snapshot of %s",
	                               place_text(app, &run->subject.sandbox, NULL).text);
	const char *name =
		run_ask(run, &(struct prompt_spec){title, "A name for this copy of its files:"});
	struct error error;
	if (name && !snapshot_name_check(name, &error)) {
		run_fail(run, &error);
	} else if (name) {
		notice_show(app, TONE_PLAIN, "Saving the snapshot %s...", name);
		client_save_snapshot(app_client(app), run->scope, &run->subject.sandbox, name,
		                     run_done,
		                     run_wait(run, run_format(run, "Saved the snapshot %s", name)));
	}
}

static void start_from(struct command_run *run, const char *endpoint, const char *snapshot)
{
	const char *name =
		run_ask(run, &(struct prompt_spec){"New sandbox from the snapshot", "Its name:"});
	if (!name)
		return;
	struct start_plan plan = {.request = {sandbox_ref_make(endpoint, name), .create = true,
	                                      .settings.from = snapshot}};
	struct error error;
	if (!sandbox_name_check(name, &error))
		run_fail(run, &error);
	else if (inventory_find_sandbox(app_inventory(run->app), &plan.request.sandbox))
		run_refuse(run, "there is a sandbox of that name already");
	else
		open_view(run->app, starting_view_create(run->app, &plan), PLACE_TAB);
}

static void use_snapshot(struct command_run *run, const char *endpoint, const char *snapshot)
{
	static const struct menu_item choices[] = {
		{"Start a new sandbox from it", NULL, 'n', .word = "start"},
		{"Remove it", NULL, 'x', .word = "remove"},
	};
	static const struct confirm_spec question = {
		"Remove this snapshot?", "Sandboxes that were started from it keep their files.",
		"Remove", .dangerous = true};
	int choice =
		run_choose(run, &(struct menu_spec){snapshot, NULL, choices, COUNT_OF(choices)});
	if (choice == 0)
		start_from(run, endpoint, snapshot);
	else if (choice == 1 && run_confirm(run, &question))
		client_remove_snapshot(
			app_client(run->app), run->scope, endpoint, snapshot, run_done,
			run_wait(run, run_format(run, "Removed the snapshot %s", snapshot)));
}

static const char *describe(struct command_run *run, const struct snapshot *snapshot)
{
	uint64_t now_ms = clock_wall_ms();
	uint64_t age_ms = now_ms > snapshot->created_ms ? now_ms - snapshot->created_ms : 0;
	return run_format(run, "of %s, %s, %s ago", snapshot->sandbox,
	                  format_size(snapshot->size).text, format_duration(age_ms).text);
}

static void on_listed(void *context, const struct error *error, const struct snapshot *snapshots,
                      size_t count)
{
	struct command_run *run = context;
	if (!error && count > 0) {
		struct menu_item *items = scope_alloc(run->scope, count * sizeof(*items));
		for (size_t i = 0; i < count; i++)
			items[i] =
				(struct menu_item){snapshots[i].name, describe(run, &snapshots[i])};
		run_choose(run,
		           &(struct menu_spec){"Snapshots", NULL, items, count, .picker = true});
		notice_dismiss(run->app);
	} else if (!error) {
		notice_show(run->app, TONE_GOOD, "%s has no snapshots yet",
		            run->subject.sandbox.endpoint);
	}
	run_done(run, error);
}

static void choose_snapshot(struct command_run *run)
{
	const struct backend *backend = run_endpoint(run, run->subject.sandbox.endpoint);
	if (!backend)
		return;
	run->subject.sandbox = sandbox_ref_make(backend_name(backend), "");
	const char *endpoint = run->subject.sandbox.endpoint;
	const char *snapshot = run_operand(run);
	if (snapshot) {
		use_snapshot(run, endpoint, snapshot);
		return;
	}
	notice_show(run->app, TONE_PLAIN, "Looking for snapshots...");
	client_list_snapshots(app_client(run->app), run->scope, endpoint, on_listed,
	                      run_wait(run, NULL));
}

static const struct command commands[] = {
	{"save-snapshot", NULL, "Save a snapshot of the sandbox", save_snapshot, 0,
         NEEDS_WRITING | NEEDS_SANDBOX, .capability = CAN_SNAPSHOT, .operands = "[NAME]",
         .max_operands = 1},
	{"snapshots", NULL, "Start a sandbox from a snapshot, or remove one", choose_snapshot, 0,
         NEEDS_WRITING | NEEDS_WORKSPACE, .operands = "[NAME [remove | start [SANDBOX]]]",
         .max_operands = 3},
};

static const struct command_table table = {"Snapshots", commands, COUNT_OF(commands)};

const struct feature snapshots_feature = {.tables = {&table}};
