/*
 * Everything that the user can ask for by a key. This one table gives the bindings, the hint line,
 * the palette, the help screen and the manual's list of keys. A new group of actions is a
 * `struct action_group` in a file of its own, and one line in action.c.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct app;

/* What must hold for an action to run. "The subject" is that of the view with the focus. */
enum action_need {
	NEEDS_WRITING = 1 << 0,   /* the TUI is not read-only */
	NEEDS_WORKSPACE = 1 << 1, /* nor one bare pane */
	NEEDS_PANES = 1 << 2,     /* the tab has several */
	NEEDS_TABS = 1 << 3,      /* there are several */
	NEEDS_SANDBOX = 1 << 4,   /* the subject has one */
	NEEDS_JOB = 1 << 5,       /* the subject is one */
	NEEDS_TERMINAL = 1 << 6,  /* it is on screen */
	NEEDS_ENDPOINTS = 1 << 7, /* the stored ones can be changed */
};

struct action {
	const char *name; /* in the config */
	const char *keys; /* after the prefix, with spaces between; may be empty */
	const char *summary;
	void (*run)(struct app *app, int argument);
	int argument;
	unsigned needs;
	const char *hint;    /* its word on the hint line; NULL keeps it off */
	unsigned capability; /* of backend/backend.h, which the subject's endpoint must have */
	bool repeats;        /* for a moment afterwards, its keys need no prefix */
};

struct action_group {
	const char *title;
	const struct action *actions;
	size_t count;
};

/* Both return NULL past the last one. */
const struct action_group *action_group_at(size_t index);
const struct action *action_at(size_t index);
/* NULL if there is none. */
const struct action *action_named(const char *name);

/* Why it cannot run now, in a few words; NULL if it can. */
const char *action_obstacle(struct app *app, const struct action *action);
/* Runs it, or shows the obstacle. It may settle the app, so views and modals use the next one. */
void action_run(struct app *app, const struct action *action);
/* Runs it once the event in hand has been dealt with. */
void action_run_soon(struct app *app, const struct action *action);
