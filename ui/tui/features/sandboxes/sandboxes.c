/* Commands that create, stop and remove sandboxes. */
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "client/manage/manage.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/session/open.h"
#include "tui/features/session/starting.h"

/* Returns false if it has asked, or failed. */
static bool choose_network(struct command_run *run, const struct backend *backend,
                           enum sandbox_network *network)
{
	/* In the order of enum sandbox_network. */
	static const struct menu_item networks[] = {
		{"No network", "safest for code that nobody has read", 'n', .word = "none"},
		{"Internet", "but not this machine's own services", 'i', .word = "internet"},
		{"Host network", "all that this machine can reach", 'h', .word = "host"},
	};
	if (!backend_can(backend, CAN_CHOOSE_INTERNET))
		return true;
	size_t count = COUNT_OF(networks) - !backend_can(backend, CAN_CONFIGURE_SANDBOX);
	int choice = run_choose(run, &(struct menu_spec){"Its network", NULL, networks, count});
	*network = (enum sandbox_network)(SANDBOX_NETWORK_NONE + choice);
	return choice >= 0;
}

static void new_sandbox(struct command_run *run)
{
	struct error error;
	const struct backend *backend =
		client_endpoint(app_client(run->app), run->subject.sandbox.endpoint, &error);
	if (!backend && !(backend = run_endpoint(run, NULL)))
		return;
	struct prompt_spec prompt = {run_format(run, "New sandbox on %s", backend_name(backend)),
	                             "Its name, or NAME@ENDPOINT to put it elsewhere:"};
	const char *typed = run_ask(run, &prompt);
	struct target target;
	if (!typed)
		return;
	if (!target_parse(typed, TARGET_SANDBOX, &target, &error)) {
		run_fail(run, &error);
		return;
	}
	if (target.endpoint[0] && !(backend = run_endpoint(run, target.endpoint)))
		return;
	struct start_plan plan = {
		.request = {sandbox_ref_make(backend_name(backend), target.sandbox),
	                    .create = true}};
	if (inventory_find_sandbox(app_inventory(run->app), &plan.request.sandbox))
		run_refuse(run, "there is a sandbox of that name already");
	else if (choose_network(run, backend, &plan.request.settings.network))
		open_view(run->app, starting_view_create(run->app, &plan), PLACE_TAB);
}

static const struct {
	const char *verb, *under_way, *done;
} endings[] = {
	[SANDBOX_STOP] = {"Stop", "Stopping", "Stopped"},
	[SANDBOX_REMOVE] = {"Remove", "Removing", "Removed"},
};

static void on_assessed(void *context, const struct error *error, const struct data_loss *loss)
{
	struct command_run *run = context;
	const char *verb = endings[run->variant].verb;
	if (!error) {
		notice_dismiss(run->app);
		run_confirm(run,
		            &(struct confirm_spec){
				    .title = run_format(run, "%s %s?", verb,
		                                        subject_text(run->app, &run->subject).text),
				    .message = loss->text[0]
		                                       ? loss->text
		                                       : "Nothing runs in it, and no file is lost.",
				    .accept_label = verb,
				    .dangerous = loss->text[0],
			    });
	}
	run_done(run, error);
}

static void end_sandbox(struct command_run *run)
{
	struct app *app = run->app;
	run->subject = (struct job_ref){.sandbox = run->subject.sandbox};
	struct ref_text name = subject_text(app, &run->subject);
	run->closes_panes = run->confirmed;
	notice_show(app, TONE_PLAIN, "%s %s...",
	            run->confirmed ? endings[run->variant].under_way : "Looking at", name.text);
	if (run->confirmed)
		client_end_sandbox(
			app_client(app), run->scope, &run->subject.sandbox, run->variant, run_done,
			run_wait(run,
		                 run_format(run, "%s %s", endings[run->variant].done, name.text)));
	else
		client_assess_data_loss(app_client(app), run->scope, &run->subject.sandbox,
		                        run->variant, on_assessed, run_wait(run, NULL));
}

static void refresh(struct command_run *run)
{
	inventory_refresh(app_inventory(run->app));
}

enum {
	CHANGES_SANDBOX = NEEDS_WRITING | NEEDS_SANDBOX
};

static const struct command commands[] = {
	{"new-sandbox", "N", "Create a sandbox", new_sandbox, 0, NEEDS_WRITING | NEEDS_WORKSPACE,
         .operands = "[NAME [none|internet|host]]", .max_operands = 2},
	{"stop-sandbox", NULL, "Stop the sandbox", end_sandbox, SANDBOX_STOP, CHANGES_SANDBOX,
         .capability = CAN_STOP_SANDBOX, .synonyms = "kill-server"},
	{"remove-sandbox", NULL, "Remove the sandbox and its files", end_sandbox, SANDBOX_REMOVE,
         CHANGES_SANDBOX, .capability = CAN_REMOVE_SANDBOX, .synonyms = "delete"},
	{"refresh", NULL, "Refresh the lists of sandboxes and sessions", refresh},
};

static const struct command_table table = {"Sandboxes", commands, COUNT_OF(commands)};

const struct feature sandboxes_feature = {.tables = {&table}};
