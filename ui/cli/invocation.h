/* One run of a command, and all that it works with. */
#pragma once

#include "cli/arguments.h"
#include "client/core/client.h"
#include "loop/loop.h"
#include "proto/job.h"

struct endpoints;

struct invocation {
	const struct arguments *arguments;
	struct loop *loop;
	struct scope *scope; /* destroyed when the command returns, and before the client is */
	struct client *client;
	struct endpoints *endpoints;
	struct error endpoint_error; /* why the chosen one is unusable; see `no_endpoint` */
	bool config_reported;        /* the command has shown the problems of the config itself */
	bool hurried;                /* it exits without waiting for helpers that it has given up */
	bool timed_out;              /* see outcome_set_deadline */
	int status;                  /* the exit code, if the command returns true */
	int interruption;            /* the signal that ended a wait, or 0 */
};

/* Runs `command` with the log, the config and the endpoints that the global flags ask for. */
bool invocation_run(struct invocation *invocation, const struct command *command,
                    struct error *error);

/* Fails with `endpoint_error`, for a command with `no_endpoint` that turns out to need one. */
bool invocation_check_endpoint(const struct invocation *invocation, struct error *error);
/* Makes a remote job's status our exit code. Fails if it is unknown. */
bool invocation_adopt_status(struct invocation *invocation, struct exit_status status,
                             struct error *error);
