/* One call of a tool: checking it, giving it its sandbox, and gathering its result. */
#pragma once

#include "cli/commands/mcp/allowed.h"
#include "cli/commands/mcp/tools.h"
#include "cli/invocation.h"

/* What all the calls of one server share. */
struct toolbox {
	struct invocation *invocation;
	struct allowed allowed;
	struct transcripts *transcripts; /* NULL under --read-only, which starts nothing */
	bool read_only;
	unsigned created; /* sandboxes, so far */
	/* Takes over `result`. The call is freed afterwards. */
	void (*answer)(struct tool_call *call, json_t *result);
};

struct tool_call {
	struct toolbox *toolbox;
	struct client *client;
	struct scope *scope; /* goes when the call ends */
	const struct tool *tool;
	json_t *arguments;

	struct sandbox_ref sandbox;
	struct backend *backend;
	struct job_ref job; /* that the tool started or found */
	void *state;        /* the tool's own */

	struct buffer text; /* of the result; the tool bounds it, and keeps it readable */
	json_t *images;     /* an array of MCP content */
	bool is_cancelled;
	/* Set by a tool that can hasten its end. It may end the call. */
	void (*cancel)(struct tool_call *call);
};

/* The call may have ended by the time that tool_call_run or tool_call_cancel returns. */
NEVER_NULL struct tool_call *tool_call_create(struct toolbox *toolbox, struct scope *parent,
                                              const struct tool *tool, json_t *arguments);
void tool_call_run(struct tool_call *call);
void tool_call_cancel(struct tool_call *call);

/* An argument, or NULL. */
const char *tool_call_text(const struct tool_call *call, const char *name);
struct span tool_call_bytes(const struct tool_call *call, const char *name);
uint64_t tool_call_milliseconds(const struct tool_call *call, const char *name,
                                unsigned usual_seconds);

/* Adds a line in brackets to the result. The context is the call. */
void tool_call_warn(void *context, const char *text);
/* Adds to the sandbox's transcript. */
void tool_call_show(struct tool_call *call, struct span text);
/* Adds a last line to both, and ends the call. */
void tool_call_conclude(struct tool_call *call, bool failed, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Ends the call, which is the context, with the text so far. `error` may be NULL. */
void tool_call_end(void *context, const struct error *error);
/* Ends the call if there is an error, and returns whether there was. */
bool tool_call_failed(struct tool_call *call, const struct error *error);
