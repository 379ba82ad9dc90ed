#include "tui/features/jobs/signals.h"

#include <stdlib.h>

#include "base/units.h"
#include "client/manage/manage.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/errand.h"
#include "tui/core/modal.h"

struct recipient {
	struct job_ref job;
	int pid; /* 0 for the job itself */
	struct ref_text name;
};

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

static void ask(struct app *app, const struct recipient *recipient, struct dialog *dialog,
                modal_accepted *accepted)
{
	struct modal *modal = modal_open(app, dialog, accepted);
	modal->context = memcpy(scope_alloc(modal->scope, sizeof(*recipient)), recipient,
	                        sizeof(*recipient));
}

static void send_signal(struct app *app, const struct recipient *to, int number)
{
	const char *name = signal_name(number);
	struct errand *errand = errand_begin(app, &to->job);
	if (name)
		errand_on_success(errand, "Sent SIG%s to %s", name, to->name.text);
	else
		errand_on_success(errand, "Sent signal %d to %s", number, to->name.text);
	if (to->pid)
		client_signal_pid(app->client, errand->scope, &to->job.sandbox, to->pid, number,
		                  errand_done, errand);
	else
		client_signal_job(app->client, errand->scope, &to->job, number, errand_done,
		                  errand);
}

static bool on_named(struct modal *modal)
{
	int number = parse_signal(prompt_text(modal->dialog));
	if (number == 0)
		prompt_complain(modal->dialog,
		                "There is no such signal. Try WINCH, sigalrm or 14.");
	else
		send_signal(modal->app, modal->context, number);
	return number != 0;
}

static bool on_chosen(struct modal *modal)
{
	int number = parse_signal(menu_label(modal->dialog));
	struct prompt_spec prompt = {"Send a signal", "Its name or number:"};
	if (number != 0)
		send_signal(modal->app, modal->context, number);
	else
		ask(modal->app, modal->context, prompt_create(&prompt), on_named);
	return true;
}

static void choose(struct app *app, const struct recipient *recipient)
{
	bool foreground = recipient->pid == 0 && recipient->job.kind == JOB_SESSION;
	char *message = xasprintf("To %s%s:", foreground ? "the foreground job of " : "",
	                          recipient->name.text);
	struct menu_spec menu = {"Send a signal", message, signal_items, COUNT_OF(signal_items)};
	ask(app, recipient, menu_create(&menu), on_chosen);
	free(message);
}

void signal_choose_for_job(struct app *app, const struct job_ref *job)
{
	choose(app, &(struct recipient){*job, .name = subject_text(app, job)});
}

void signal_choose_for_pid(struct app *app, const struct sandbox_ref *sandbox, int pid,
                           const char *whom)
{
	struct recipient recipient = {{.sandbox = *sandbox}, pid};
	text_copy_printable(recipient.name.text, sizeof(recipient.name.text), span_of(whom));
	choose(app, &recipient);
}
