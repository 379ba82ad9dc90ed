/* The tools that a model is offered. A tool's row gives its schema, and the check of a call. */
#pragma once

#include "base/error.h"
#include "proto/json.h"

struct tool_call;

enum {
	TOOL_PARAMETER_LIMIT = 5,
	/* Many clients give a call up after a minute. */
	DEFAULT_TIMEOUT_SECONDS = 55,
};

enum parameter_type {
	PARAMETER_TEXT,  /* with no NUL */
	PARAMETER_BYTES, /* any string */
	PARAMETER_TEXTS,
	PARAMETER_FLAG,
	PARAMETER_OFFSET,
	PARAMETER_SECONDS,
};

struct tool_parameter {
	const char *name;
	enum parameter_type type;
	const char *description;
	bool is_required;
};

/* For `sh -c`, with a command as $0. Models write for bash, which not every image has. */
#define SHELL_LAUNCHER "command -v bash >/dev/null && exec bash -c \"$0\"; exec sh -c \"$0\""

#define SANDBOX_PARAMETER \
	{ \
		"sandbox", PARAMETER_TEXT, "The sandbox's name", true \
	}
#define TIMEOUT_PARAMETER \
	{ \
		"timeout", PARAMETER_SECONDS, "In seconds; 55 if left out" \
	}

struct tool {
	const char *name, *description;
	struct tool_parameter parameters[TOOL_PARAMETER_LIMIT + 1];
	bool only_looks; /* it is offered under --read-only */
	bool wakes;      /* it needs the sandbox to be running */
	bool creates;    /* the sandbox need not exist */
	/* The arguments are valid, and the sandbox is allowed. It must end the call: see
	 * tool_call.h. */
	void (*run)(struct tool_call *call);
};

extern const struct tool tool_list_sandboxes, tool_create_sandbox, tool_diff, tool_run_command,
	tool_run_code, tool_read_file, tool_write_file, tool_list_sessions, tool_start_session,
	tool_type, tool_read_screen, tool_wait, tool_end_session;

/* NULL if none of that name is offered. */
const struct tool *tool_find(const char *name, bool read_only);
/* The array for "tools/list". */
json_t *tools_to_json(bool read_only);
/* `arguments` may be NULL. */
bool tool_check_arguments(const struct tool *tool, json_t *arguments, struct error *error);
