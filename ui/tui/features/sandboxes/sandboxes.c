/* Commands that create, stop and remove sandboxes. */
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "client/manage/manage.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/sandboxes/creation.h"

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
	{"new-sandbox", "N", "Create a sandbox", creation_new_sandbox, 0,
         NEEDS_WRITING | NEEDS_WORKSPACE,
         .operands = "[NAME|PATH [copy|live] [none|internet|host] [setup|plain]]",
         .max_operands = 4},
	{"setup", NULL, "Find your tools and dotfiles, for new sandboxes", creation_setup, 0,
         NEEDS_WRITING},
	{"stop-sandbox", NULL, "Stop the sandbox", end_sandbox, SANDBOX_STOP, CHANGES_SANDBOX,
         .capability = CAN_STOP_SANDBOX, .synonyms = "kill-server"},
	{"remove-sandbox", NULL, "Remove the sandbox and its files", end_sandbox, SANDBOX_REMOVE,
         CHANGES_SANDBOX, .capability = CAN_REMOVE_SANDBOX, .synonyms = "delete"},
	{"refresh", NULL, "Refresh the lists of sandboxes and sessions", refresh},
};

static const struct command_table table = {"Sandboxes", commands, COUNT_OF(commands)};

const struct feature sandboxes_feature = {.tables = {&table}};
