/*
 * Runs a script of ours through the bridge's exec, which starts a container if there is none and
 * alters output that is not text. A script has what bridge/script.h lists, and its failure
 * ends the call.
 */
#pragma once

#include "backend/drivers/bridge/script.h"
#include "backend/drivers/bridge_0_12/runner.h"
#include "backend/wire/request.h"

/* Starts a script whose first argument is a job's id: sets $job, or fails if the job is gone. */
#define FIND_JOB \
	"job=" JOBS_FOLDER "/$1; shift\n" \
	"[ -d \"$job\" ] || { [ -e " STARTED_MARKER " ] && exit 74; exit 75; }\n"

struct exec_request {
	const char *script;
	const char *const *arguments;
	/* If set, gets each line as it comes, and the handler no output. Returns false once it has
	 * ended the call. */
	bool (*line)(struct call *call, struct span line);
	bool may_be_silent;
};

/* The result is good until the handler runs. */
struct pending_request *exec_run(struct call *call, const struct exec_request *request,
                                 script_handler *handler);
