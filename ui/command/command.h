/*
 * What a command is, on the command line and in the TUI. Its row gives the parser its syntax, and
 * gives --help, completions, key bindings, the palette and the manual their text.
 */
#pragma once

#include "base/error.h"

struct command_run;
struct invocation;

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
	const char *name;    /* as typed: "ls", "endpoint add", "split-below" */
	const char *keys;    /* the TUI's usual ones, with spaces between; may be NULL */
	const char *summary; /* half a line */

	/* In the TUI; see tui/core/run.h. */
	void (*act)(struct command_run *run);
	int variant;      /* tells apart the rows that share a function */
	unsigned needs;   /* a set of `enum command_need`, which also says if it takes a target */
	const char *hint; /* its word on the line that the prefix shows; NULL keeps it off */
	const char *line; /* in place of `act`, the command that it stands for: "select-tab 1" */
	const char *synonyms; /* other words that the palette finds it by, such as tmux's */
	unsigned capability;  /* of backend/backend.h, which the target's endpoint must have */
	bool repeats;         /* its keys repeat with no prefix; in copy mode, it takes a count */

	/* Its syntax. */
	bool takes_argv;    /* what follows `--` is a program and its arguments, not operands */
	bool takes_command; /* all from its first operand on are operands, flags included */
	int min_operands, max_operands;
	const char *operands; /* for help: "TARGET SIGNAL"; may be NULL */
	const struct flag *flags;

	/* On the command line. */
	const char *details;            /* whole lines, with examples; may be NULL */
	const char *remote_status_flag; /* one of `flags` that turns on `remote_status`; or NULL */
	bool takes_url;                 /* in place of its TARGET */
	bool remote_status; /* it exits as a remote program did, and with 125 if dunemux fails */
	bool no_endpoint;   /* it runs even when the chosen endpoint is unusable */
	bool manages_endpoints; /* it is about the stored endpoints, and none is chosen */

	/*
	 * Runs to its end, waiting with cli/outcome.h. main prints the error and picks the exit
	 * code from its kind. After success, the exit code is the invocation's `status`.
	 */
	bool (*run)(struct invocation *invocation, struct error *error);
};
