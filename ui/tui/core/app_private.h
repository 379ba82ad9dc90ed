/* What the files of the core share. No other folder includes this. */
#pragma once

#include "base/list.h"
#include "tui/core/app.h"

struct app {
	struct tui_options options;
	const struct app_shell *shell;
	void **states; /* of the shell's features, in their order */
	struct scope *scope;
	struct tty *tty;
	struct inventory *inventory;
	struct keymap *keymap;
	struct theme theme;
	struct pacer *pacer;

	struct workspace workspace;
	struct tui_screen screen;
	struct list modals;
	struct notice notice;

	bool responding;    /* to an input event, right now */
	char *pending_line; /* see `run_soon` */
	bool unsettled;
	bool leaving;
	int exit_delays;
	struct error failure;
	struct buffer exit_summary;
};
