/* What the TUI is opened with. */
#pragma once

#include "client/start/start.h"

struct chain;
struct endpoints;
struct recording;

struct playback {
	const struct recording *recording;
	const char *name;
	double speed;
	uint64_t idle_limit_ms; /* 0 plays pauses in full */
};

/* All of it is borrowed until `tui_run` returns. */
struct tui_options {
	struct client *client;
	struct endpoints *endpoints; /* the stored ones; NULL if they are not to be edited */
	const char *config_path;     /* for reloading; NULL for the usual place */

	/* At most one of these. With none, the TUI opens as it was left. */
	const struct job_ref *attach;
	/* Started at the pane's size, with progress on screen. Its callbacks are not used. */
	const struct start_request *start;
	const struct playback *play;

	bool takes_commands; /* from `dunemux do` */

	/* A project's folder, or NULL. It has saved tabs of its own, and may give both `start` and
	 * `attach`. */
	const char *project;
	struct sandbox_ref project_sandbox;
	bool project_is_new; /* so whatever was saved for it is of a sandbox that is gone */

	/* Runs in place of `start`, which is for its panes, unless the project's saved tabs will
	 * do. */
	const struct chain *layout;
	bool layout_is_confined;
	bool layout_is_due; /* saved tabs will not do */

	/* With any of these three, the saved layout is neither read nor written. */
	bool watch; /* opens on the wall */
	bool read_only;
	bool bare; /* one pane and nothing else */

	/* The sandboxes that the wall shows; with none, those of every endpoint. */
	const struct target *patterns;
	size_t pattern_count;
	bool list; /* the wall opens as one */
};
