/* The full-screen client, as the commands see it: one call that returns when the user leaves. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct client;
struct loop;
struct session_ref;
struct session_request;

/* All of it is borrowed until `tui_run` returns. */
struct tui_options {
	struct loop *loop;
	struct client *client;
	const char *config_path; /* NULL for the usual place; the TUI reads and reloads it itself */

	/* At most one of these. With neither, the TUI opens as it was left. */
	const struct session_ref *attach; /* a session that is known to exist */
	const struct session_request
		*start; /* started at the pane's size, with progress on screen */

	bool read_only;
	bool bare; /* one pane and nothing else; the saved layout is neither read nor written */
};

/*
 * Takes over the terminal, runs the loop, and gives the terminal back. Adds to `farewell` the
 * lines to print afterwards, such as what is still running. Fails when there is no usable
 * terminal, and when `start` fails or is cancelled.
 */
bool tui_run(const struct tui_options *options, struct buffer *farewell, struct error *error);
