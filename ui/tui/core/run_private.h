/* What a run is besides its public part, for the run*.c files. */
#pragma once

#include "tui/core/run.h"

struct run_state {
	struct command_run run;
	struct scope
		*outer; /* holds this, and outlasts the run's scope until `done` has been called */
	const struct command *command;
	struct strv words;    /* what the arguments borrow from */
	struct strv operands; /* as given, and then as answered */
	size_t taken;         /* of those, in this call of the command */
	struct modal *prompt; /* during the call that its answer caused, until that is refused */
	const char *refused;  /* what the next prompt starts with, after `run_ask_again` */
	struct scope *tie;    /* a child of the view's scope, while the run keeps its view */
	int holds;            /* calls, dialogs and waits that are under way */

	const char *success;
	struct error error;
	run_completion *done;
	void *context;
};

static inline struct run_state *state_of(struct command_run *run)
{
	return CONTAINER_OF(run, struct run_state, run);
}

/* One command of a chain. `done` runs on a later turn of the loop. */
void run_step(struct app *app, struct scope *scope, const struct chain_step *step,
              struct run_origin *origin, bool awaited, run_completion *done, void *context);
/* From the top, with the operands that there are by now. */
void run_call_command(struct run_state *state);
