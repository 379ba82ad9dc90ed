/*
 * Running code in a context, which keeps its variables from one cell to the next. A context is a
 * session that runs an adapter; doc/code.md has the design.
 */
#pragma once

#include "client/core/ref.h"

enum {
	CELL_MAX_LENGTH = 512 * 1024, /* of its code, as a JSON string in ASCII */
};

struct cell_request {
	struct sandbox_ref sandbox;
	const char *context; /* NULL is the one that is named after the language */
	/* "python", "javascript" or "typescript". NULL is the context's, or else Python. */
	const char *language;
	struct span code;
	uint64_t timeout_ms; /* which includes the wait for earlier cells; 0 is none */

	/* Each may be NULL, and none may destroy the scope. What they get is also in the outcome.
	 */
	void (*output)(void *context, struct span text, bool is_stderr);
	void (*result)(void *context, const json_t *result);
	/* Told what the user must see, such as that the context had ended and this is a new one. */
	void (*warn)(void *context, const char *text);
};

/* All of it comes from the sandbox: it has the types given here, but is not printable. */
struct cell_outcome {
	struct span out, errors; /* UTF-8 */
	/*
	 * An array of objects. In each, "text", "html", "markdown", "latex" and "svg" are strings,
	 * "png" and "jpeg" are base64, "json" is any value, and "table" is an array of equally long
	 * arrays of strings, headings first. Any may be absent.
	 */
	json_t *results;
	/* NULL, or what was raised: strings "name" and "message", and an array "traceback" of
	 * lines. */
	json_t *raised;
	bool timed_out;
};

/* Code that raises is no `error`. With an error, `outcome` has what came before it. */
typedef void cell_done(void *context, const struct error *error,
                       const struct cell_outcome *outcome);

/* Good until its `done` runs, or its scope goes, which leaves the cell running. */
struct code_cell;

/* Starts the context if it is not running, and wakes the sandbox. No cell runs twice. */
NEVER_NULL struct code_cell *client_run_cell(struct client *client, struct scope *scope,
                                             const struct cell_request *request, cell_done *done,
                                             void *context);
/* As Ctrl-C does: the cell raises, and the context keeps its variables. */
void cell_interrupt(struct code_cell *cell);
