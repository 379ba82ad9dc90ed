#include "tui/features/jobs/jobs.h"

#include "base/units.h"
#include "client/inventory/inventory.h"
#include "client/manage/manage.h"
#include "tui/core/subjects.h"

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
	{"Another...", "by name or number", 'a', .word = "other"},
};

void signal_send(struct command_run *run, int pid, const char *whom)
{
	const char *word = run_operand(run);
	if (!word) {
		bool foreground = pid == 0 && run->subject.kind == JOB_SESSION;
		const char *message = run_format(
			run, "To %s%s:", foreground ? "the foreground job of " : "", whom);
		run_choose(run, &(struct menu_spec){"Send a signal", message, signal_items,
		                                    COUNT_OF(signal_items)});
	} else if (text_equals(word, "other")) {
		word = run_ask(run, &(struct prompt_spec){"Send a signal", "Its name or number:"});
	}
	int number = word ? parse_signal(word) : 0;
	if (word && number == 0)
		run_refuse(run, "There is no such signal. Try WINCH, sigalrm or 14.");
	if (number == 0)
		return;
	const char *name = signal_name(number);
	run_wait(run, name ? run_format(run, "Sent SIG%s to %s", name, whom)
	                   : run_format(run, "Sent signal %d to %s", number, whom));
	if (pid)
		client_signal_pid(app_client(run->app), run->scope, &run->subject.sandbox, pid,
		                  number, run_done, run);
	else
		client_signal_job(app_client(run->app), run->scope, &run->subject, number, run_done,
		                  run);
}

static void signal_job(struct command_run *run)
{
	signal_send(run, 0, subject_text(run->app, &run->subject).text);
}

static void rename_job(struct command_run *run)
{
	const char *title =
		run_format(run, "Rename %s", subject_text(run->app, &run->subject).text);
	const struct job *job = inventory_find_job(app_inventory(run->app), &run->subject);
	const char *name =
		run_ask(run, &(struct prompt_spec){title, .initial = job ? job->name : NULL});
	struct error error;
	if (name && !job_name_check(name, &error))
		run_fail(run, &error);
	else if (name)
		client_rename_job(app_client(run->app), run->scope, &run->subject, name, run_done,
		                  run_wait(run, NULL));
}

static void end_job(struct command_run *run)
{
	struct ref_text name = subject_text(run->app, &run->subject);
	struct confirm_spec question = {run_format(run, "End %s?", name.text),
	                                "Everything that runs in it ends too.", "End",
	                                .dangerous = true};
	run->closes_panes = true;
	if (run_confirm(run, &question))
		client_end_job(app_client(run->app), run->scope, &run->subject, run_done,
		               run_wait(run, run_format(run, "Ended %s", name.text)));
}

enum {
	CHANGES_JOB = NEEDS_WRITING | NEEDS_JOB
};

static const struct command commands[] = {
	{"signal", "k", "Send a signal to the foreground job", signal_job, 0, CHANGES_JOB, "signal",
         .synonyms = "kill interrupt", .operands = "[SIGNAL]", .max_operands = 1},
	{"rename-session", "$", "Rename the session", rename_job, 0, CHANGES_JOB,
         .operands = "[NAME]", .max_operands = 1},
	{"end-session", "X", "End the session", end_job, 0, CHANGES_JOB,
         .synonyms = "kill-session"},
};

static const struct command_table table = {"Sessions", commands, COUNT_OF(commands)};

const struct feature jobs_feature = {.tables = {&table}};
