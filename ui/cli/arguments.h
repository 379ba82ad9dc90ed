/* What is particular to the command line: its own flags, its advice, and its exit codes. */
#pragma once

#include "command/parser.h"

enum exit_code {
	STATUS_SUCCESS = 0,
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2,
	STATUS_TIMED_OUT = 124,
	STATUS_OWN_FAILURE = 125, /* where the other codes belong to a remote program */
	STATUS_SIGNALLED = 128,   /* plus the signal's number */
};

/* Taken by every command, before its name or after. */
extern const struct flag global_flags[];
/* For a command whose only flag is --json. */
extern const struct flag listing_flags[];

/* For `arguments_parse`. */
struct grammar cli_grammar(const struct command *const *table);
/* Whether the exit code is a remote program's. */
bool arguments_want_remote_status(const struct arguments *arguments);
