/*
 * What a command is. Each lives in a file of commands/ and has one line in cli/commands.c; its
 * entry drives parsing, --help and completions.
 */
#pragma once

#include "base/error.h"

struct invocation;

enum exit_code {
	STATUS_SUCCESS = 0,
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2,
	STATUS_TIMED_OUT = 124,
	STATUS_OWN_FAILURE = 125, /* where the other codes belong to a remote program */
	STATUS_SIGNALLED = 128,   /* plus the signal's number */
};

enum {
	ANY_NUMBER = -1
};

struct flag {
	const char *name;  /* without its dashes; NULL ends an array */
	char letter;       /* or 0 */
	const char *value; /* what help calls its value; NULL if it takes none */
	const char *help;
};

struct command {
	const char *name;     /* as typed: "ls", or "endpoint add" */
	const char *operands; /* for help: "TARGET SIGNAL"; may be NULL */
	const char *summary;  /* half a line */
	const char *details;  /* whole lines, with examples; may be NULL */
	const struct flag *flags;
	const char *remote_status_flag; /* one of them that turns on `remote_status`; or NULL */
	int min_operands, max_operands;
	bool takes_argv;    /* what follows `--` is a program and its arguments, not operands */
	bool takes_url;     /* in place of its TARGET */
	bool remote_status; /* it exits as a remote program did, and with 125 if dunemux fails */
	bool no_endpoint;   /* it runs even when the chosen endpoint is unusable */
	bool manages_endpoints; /* it is about the stored endpoints, and none is chosen */

	/*
	 * Runs to its end, waiting with cli/outcome.h. main prints the error and picks the exit
	 * code from its kind. After success, the exit code is the invocation's `status`.
	 */
	bool (*run)(struct invocation *invocation, struct error *error);
};
