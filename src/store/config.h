/*
 * The user's config file. Reading it never fails: a line with a mistake is left out and described
 * in `problems`, and every other setting holds. To reload, load it again and drop the old one.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/strv.h"

enum {
	CONFIG_SIZE_LIMIT = 1 << 20
};

enum config_local_echo {
	LOCAL_ECHO_AUTO, /* where the link is slow */
	LOCAL_ECHO_ON,
	LOCAL_ECHO_OFF,
};

enum config_theme {
	THEME_AUTO, /* follow the outer terminal's background */
	THEME_DARK,
	THEME_LIGHT,
	THEME_MONO,
};

enum config_borders {
	BORDERS_AUTO, /* lines where the locale is UTF-8 */
	BORDERS_UNICODE,
	BORDERS_ASCII,
};

/* A theme's colours, as term/model/style.h spells them. In the config, 0 leaves the theme's own. */
struct color_scheme {
	uint32_t accent, on_accent, good, warning, danger;
	uint32_t muted, border; /* in a theme, the default colour stands for dim text */
	uint32_t raised, chosen, on_raised;
};

/*
 * One `ACTION = KEY...` line, as text: only the TUI knows its tables, actions and keys. The
 * keys replace the action's usual ones in that table.
 */
struct config_binding {
	char *table;      /* NAME of [keys.NAME]; NULL for [keys] */
	char *action;     /* in lower case, with `-` between words */
	struct strv keys; /* as written, less any quotes; empty for `none` */
	int line;
};

/* One `NAME = COMMANDS` line of [commands], as text. */
struct config_command {
	char *name, *text;
	int line;
};

/* Words that their user checks further, and so needs to know the place of. */
struct config_words {
	struct strv words; /* empty when not set */
	int line;
};

struct config_problem {
	int line;       /* 0 when it concerns a whole file, which the cause then names */
	char text[512]; /* "FILE:LINE: cause; suggestion", safe to print */
};

struct config {
	char *path;

	struct config_words prefix; /* key names; empty for the usual prefixes */
	struct config_binding *bindings;
	size_t binding_count;
	struct config_command *commands;
	size_t command_count;

	struct config_words yield, yield_to; /* direct keys, and the programs that get them */

	int scrollback;            /* lines */
	int rewind;                /* MiB a pane */
	struct config_words shell; /* an argv; empty for the sandbox's own shell */
	bool clipboard;            /* programs may write the clipboard */
	int local_echo;            /* an enum config_local_echo */

	struct config_words questions; /* one pattern at most, which compiles */
	bool usual_questions;
	int quiet_after; /* seconds */
	int stuck_after; /* seconds; 0 is never */
	bool background_alerts;
	struct config_words alert_command; /* an argv; empty for the outer terminal */

	int theme;   /* an enum config_theme */
	int borders; /* an enum config_borders */
	bool mouse;
	bool ask_on_detach; /* about the sandboxes that would stay awake, or lose their files */
	bool sidebar;       /* shown at the start, where there is room */
	int sidebar_from;   /* columns */
	struct config_words status; /* the names of the status line's items */
	struct color_scheme colors;

	struct config_words default_endpoint; /* one word at most */

	struct profile *profiles; /* see store/profiles.h */

	struct config_problem *problems; /* in the order of their lines */
	size_t problem_count;
};

/* `path` is NULL for the usual file, which need not exist. */
NEVER_NULL struct config *config_load(const char *path);
/* `path` only names the file in problems. Empty `contents` give the defaults. */
NEVER_NULL struct config *config_parse(const char *path, struct span contents);
void config_destroy(struct config *config);

/* Adds a problem that a later check found, such as an unknown action. The place is added. */
void config_complain(struct config *config, int line, const char *format, ...) PRINTF_LIKE(3, 4);
