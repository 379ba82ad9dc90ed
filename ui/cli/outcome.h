/*
 * Waiting for an asynchronous call, so that a command reads from top to bottom:
 *
 *	struct outcome outcome = {0};
 *	client_end_job(invocation->client, invocation->scope, &job, outcome_set, &outcome);
 *	return outcome_await(&outcome, invocation, error);
 *
 * A callback with results stores them in a struct of its own, and then calls outcome_set.
 */
#pragma once

#include "cli/invocation.h"

struct outcome {
	bool ended;
	struct error error;
	/* If set, it gets SIGINT, SIGTERM and SIGHUP, and the wait goes on unless it ends it. */
	loop_signal_callback on_signal;
	void *signal_context;
};

/* A backend_done whose context is the outcome. The first call decides. */
void outcome_set(void *context, const struct error *error);

/*
 * Runs the loop until the outcome is set. Those three signals end the wait with ERROR_CANCELLED,
 * and set the invocation's `interruption`. The call is then still under way: return from the
 * command without waiting again, and main cancels it and dies of the signal.
 */
bool outcome_await(struct outcome *outcome, struct invocation *invocation, struct error *error);

/* Once that long has passed, every wait fails as an interrupted one does, and we exit with 124. */
void outcome_set_deadline(struct invocation *invocation, uint64_t delay_ms);
