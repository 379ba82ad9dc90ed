#include <stdlib.h>

#include "client/inventory.h"
#include "client/manage.h"
#include "tui/actions/errand.h"
#include "tui/actions/groups.h"
#include "tui/app/app.h"
#include "tui/app/modal.h"
#include "base/units.h"

static const struct menu_item signal_items[] = {
	{"INT", "interrupt, as Ctrl-C does", 'i'},
	{"TERM", "ask it to end", 't'},
	{"KILL", "end it at once", '9'},
	{"HUP", "hang up, or reload", 'h'},
	{"QUIT", "quit, with a core dump", 'Q'},
	{"STOP", "pause it", 's'},
	{"CONT", "let it go on", 'c'},
	{"USR1", "as the program defines", '1'},
	{"USR2", "as the program defines", '2'},
	{"Another...", "by name or number", 'a'},
};

static void send_signal(struct app *app, const struct job_ref *job, int number)
{
	const char *name = signal_name(number);
	struct errand *errand = errand_begin(app, job);
	if (name)
		errand_on_success(errand, "Sent SIG%s to %s", name, subject_text(app, job).text);
	else
		errand_on_success(errand, "Sent signal %d to %s", number, subject_text(app, job).text);
	client_signal_job(app->client, errand->scope, job, number, errand_done, errand);
}

static bool on_signal_named(struct modal *modal)
{
	int number = parse_signal(prompt_text(modal->dialog));
	if (number == 0)
		prompt_complain(modal->dialog, "There is no such signal. Try WINCH, sigalrm or 14.");
	else
		send_signal(modal->app, &modal->subject, number);
	return number != 0;
}

static bool on_signal_chosen(struct modal *modal)
{
	int number = parse_signal(menu_label(modal->dialog));
	struct prompt_spec prompt = {"Send a signal", "Its name or number:"};
	if (number != 0)
		send_signal(modal->app, &modal->subject, number);
	else
		modal_open(modal->app, prompt_create(&prompt), on_signal_named)->subject = modal->subject;
	return true;
}

static void choose_signal(struct app *app, int unused)
{
	const struct job_ref *job = &app_subject_view(app)->subject;
	char *message = xasprintf("To %s%s:", job->kind == JOB_SESSION ? "the foreground job of " : "",
	                          subject_text(app, job).text);
	struct menu_spec menu = {"Send a signal", message, signal_items, COUNT_OF(signal_items)};
	modal_open(app, menu_create(&menu), on_signal_chosen);
	free(message);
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
	struct confirm_spec question = {title, "Everything that runs in it ends too.", "End", .dangerous = true};
	modal_open(app, confirm_create(&question), on_end_confirmed);
	free(title);
}

enum {
	CHANGES_JOB = NEEDS_WRITING | NEEDS_JOB
};

static const struct action actions[] = {
	{"signal", "k", "Send a signal to the foreground job", choose_signal, 0, CHANGES_JOB, "signal"},
	{"rename-session", "$", "Rename the session", rename_job, 0, CHANGES_JOB},
	{"end-session", "X", "End the session", end_job, 0, CHANGES_JOB},
};

const struct action_group job_actions = {"Sessions", actions, COUNT_OF(actions)};
