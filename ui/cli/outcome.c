#include "cli/outcome.h"

#include <signal.h>

void outcome_set(void *context, const struct error *error)
{
	struct outcome *outcome = context;
	if (outcome->ended)
		return;
	outcome->ended = true;
	if (error)
		outcome->error = *error;
}

static void interrupt(void *context, int number)
{
	struct invocation *invocation = context;
	invocation->interruption = number;
}

/* nohup, and a shell that starts a background job, ask for this. */
static bool is_ignored(int number)
{
	struct sigaction action;
	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool outcome_await(struct outcome *outcome, struct invocation *invocation, struct error *error)
{
	static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
	struct scope *scope = scope_create(invocation->scope);
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		if (is_ignored(endings[i]))
			continue;
		if (outcome->on_signal)
			loop_signal_create(scope, endings[i], outcome->on_signal,
			                   outcome->signal_context);
		else
			loop_signal_create(scope, endings[i], interrupt, invocation);
	}
	while (!outcome->ended && !invocation->interruption && !invocation->timed_out)
		loop_run_once(invocation->loop);
	scope_destroy(scope);

	if (invocation->interruption)
		return error_set(error, ERROR_CANCELLED, "interrupted");
	if (!outcome->ended)
		return error_set(error, ERROR_TIMEOUT, "--timeout ran out");
	if (outcome->error.kind == ERROR_NONE)
		return true;
	*error = outcome->error;
	return false;
}

static void on_deadline(void *context)
{
	struct invocation *invocation = context;
	invocation->timed_out = true;
}

void outcome_set_deadline(struct invocation *invocation, uint64_t delay_ms)
{
	loop_timer_start(loop_timer_create(invocation->scope, on_deadline, invocation), delay_ms);
}
