#include <stdlib.h>

#include "client/inventory/inventory.h"
#include "client/manage/manage.h"
#include "tui/core/app.h"
#include "tui/core/errand.h"
#include "tui/core/groups.h"
#include "tui/core/modal.h"
#include "tui/features/jobs/signals.h"

static void choose_signal(struct app *app, int unused)
{
	signal_choose_for_job(app, &app_subject_view(app)->subject);
}

static bool on_renamed(struct modal *modal)
{
	struct app *app = modal->app;
	const char *name = prompt_text(modal->dialog);
	struct error error;
	if (!job_name_check(name, &error))
		return modal_refuse(modal, &error);
	client_rename_job(app->client, app->scope, &modal->subject, name, notice_if_failed, app);
	return true;
}

static void rename_job(struct app *app, int unused)
{
	const struct job_ref *ref = &app_subject_view(app)->subject;
	char *title = xasprintf("Rename %s", subject_text(app, ref).text);
	const struct job *job = inventory_find_job(app->inventory, ref);
	struct prompt_spec prompt = {title, .initial = job ? job->name : NULL};
	modal_open(app, prompt_create(&prompt), on_renamed);
	free(title);
}

static bool on_end_confirmed(struct modal *modal)
{
	struct app *app = modal->app;
	struct errand *errand = errand_begin(app, &modal->subject);
	errand->closes_panes = true;
	errand_on_success(errand, "Ended %s", subject_text(app, &modal->subject).text);
	client_end_job(app->client, errand->scope, &modal->subject, errand_done, errand);
	return true;
}

static void end_job(struct app *app, int unused)
{
	const struct job_ref *job = &app_subject_view(app)->subject;
	char *title = xasprintf("End %s?", subject_text(app, job).text);
	struct confirm_spec question = {title, "Everything that runs in it ends too.", "End",
	                                .dangerous = true};
	modal_open(app, confirm_create(&question), on_end_confirmed);
	free(title);
}

enum {
	CHANGES_JOB = NEEDS_WRITING | NEEDS_JOB
};

static const struct action actions[] = {
	{"signal", "k", "Send a signal to the foreground job", choose_signal, 0, CHANGES_JOB,
         "signal"},
	{"rename-session", "$", "Rename the session", rename_job, 0, CHANGES_JOB},
	{"end-session", "X", "End the session", end_job, 0, CHANGES_JOB},
};

const struct action_group job_actions = {"Sessions", actions, COUNT_OF(actions)};
