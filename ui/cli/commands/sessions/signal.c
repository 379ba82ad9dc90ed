#include "base/units.h"
#include "cli/lookup.h"
#include "client/manage/manage.h"

static bool signal_pid(struct invocation *invocation, int number, struct error *error)
{
	struct sandbox_ref sandbox;
	int pid;
	if (!lookup_pid(invocation, &sandbox, &pid, error))
		return false;
	struct outcome outcome = {0};
	client_signal_pid(invocation->client, invocation->scope, &sandbox, pid, number, outcome_set,
	                  &outcome);
	return outcome_await(&outcome, invocation, error);
}

static bool signal_job(struct invocation *invocation, int number, struct error *error)
{
	struct found_job job = {0};
	if (!lookup_job(invocation, invocation->arguments->operands[0], &job, error))
		return false;
	struct outcome outcome = {0};
	client_signal_job(invocation->client, invocation->scope, &job.ref, number, outcome_set,
	                  &outcome);
	return outcome_await(&outcome, invocation, error);
}

/* With or without the dash of `kill -9`. */
static int read_signal(const char *text)
{
	return parse_signal(text + (text[0] == '-'));
}

static bool run(struct invocation *invocation, struct error *error)
{
	const char *const *operands = invocation->arguments->operands;
	int number = read_signal(operands[1]);
	if (number == 0) {
		error_set(error, ERROR_USAGE, "unknown signal \"%s\"", operands[1]);
		if (read_signal(operands[0]) != 0)
			return error_advise(error, "the target comes first: dunemux signal %s %s",
			                    operands[1], operands[0] + (operands[0][0] == '-'));
		return error_advise(error, "give a name such as INT, TERM or KILL, or a number");
	}
	if (arguments_has(invocation->arguments, "pid"))
		return signal_pid(invocation, number, error);
	return signal_job(invocation, number, error);
}

static const struct flag flags[] = {
	{"pid", 0, "N", "signal this process of the sandbox instead"},
	{0},
};

const struct command command_signal = {
	.name = "signal",
	.operands = "TARGET SIGNAL",
	.summary = "Signal a process, or a session's foreground job",
	.details = "SIGNAL is a name in any letter case, with or without SIG, or a number.\n"
		   "\n"
		   "  dunemux signal web/build INT\n"
		   "  dunemux signal web --pid 214 9\n",
	.flags = flags,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
