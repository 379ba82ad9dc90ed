/*
 * A view is whatever fills an area and takes input: a pane's content, something laid over that
 * content, the panel beside the panes, or an overlay that hides them all. Each kind is one
 * `view_type`.
 *
 * A view's struct starts with a `struct view`, and goes with the view's scope. Closing only marks
 * it, so a view may close itself from any callback: it is destroyed when the app next settles.
 */
#pragma once

#include <jansson.h>

#include "client/core/ref.h"
#include "tui/widgets/frame.h"

struct app;
struct attachment;
struct stream_status;
struct view;

enum tone {
	TONE_PLAIN,
	TONE_GOOD,
	TONE_WARNING,
	TONE_DANGER,
};

/* What the title row and the tab say. Each view of a stack may add to it, from the bottom up. */
struct view_label {
	struct ref_text title; /* "web/build" */
	struct ref_text name;  /* "build" */
	const char *detail;    /* borrowed, as is `mode`; both may be NULL */
	const char *mode;      /* something that changes what keys do: "copy" */
	char state[48];        /* "reconnecting", "exit 1" */
	enum tone tone;        /* of `state` */
	bool waiting;          /* for its endpoint's first answer */
	bool marked;           /* the title starts with the mark of its attention */
};

/* Any function but `draw` may be NULL. */
struct view_type {
	void (*draw)(struct view *view, bool focused);
	/* A paste comes as three events, with all of its text in the second. */
	void (*input)(struct view *view, const struct input_event *event);
	/* It is on screen for the first time, or at a new size. The area may be empty. */
	void (*resized)(struct view *view);
	/* The inventory, the config or the outer terminal's colours have changed. */
	void (*refresh)(struct view *view);
	void (*describe)(struct view *view, struct view_label *label);
	/* Adds the keys to show on the status line. */
	void (*hints)(struct view *view, struct hint_list *hints);
	/* If it is in copy mode: copies what is selected, and leaves that mode. */
	void (*copy_and_leave)(struct view *view);

	/* A pane's content with these three, as a feature's `saved_view`, outlasts the client. */
	const char *kind;
	void (*save)(struct view *view, json_t *object);
	struct view *(*restore)(struct app *app, const json_t *object); /* NULL if damaged */

	/* For an overlay with views of its own: reaps and places them when the app settles. */
	void (*arrange)(struct view *view);
	struct view *(*inner)(struct view *view); /* the one that commands apply to, or NULL */
	struct view *(*find)(struct view *view, const struct job_ref *job); /* the job's, or NULL */
	/* For an overlay that needs the inventory to list the jobs of more than its subject. */
	bool (*wants_jobs_of)(struct view *view, const struct sandbox_ref *sandbox);

	bool floats; /* as an overlay, it leaves some of the screen beneath it showing */
};

struct view {
	const struct view_type *type;
	struct app *app;
	struct scope *scope;

	/* What commands apply to while it has the focus. The id, or all of it, may be empty. */
	struct job_ref subject;
	struct attachment *attachment; /* the one that it shows, if any */
	int pan_rows, pan_cols;        /* how much of that screen is above it, and to its left */

	struct area area; /* where it is, or last was; no canvas until it is first shown */
	bool visible;

	struct view *above; /* laid over it, and closed with it */
	struct view *successor;
	bool closed;
};

/* Returns a zero-filled struct of `size` bytes. It must then be shown somewhere. */
NEVER_NULL void *view_create(struct app *app, const struct view_type *type, size_t size);
void view_close(struct view *view);
/* Closes `view`, and shows `successor` in its place. */
void view_replace(struct view *view, struct view *successor);
/* Lays `above` over the stack that `view` is in. */
void view_push(struct view *view, struct view *above);
/* Lays `above` straight over `below`, in place of whatever is there. */
void view_cover(struct view *below, struct view *above);
/* Asks for a frame, unless the view is hidden. */
void view_redraw(struct view *view);
/* Of its attachment's stream. It must have an attachment. */
const struct stream_status *view_stream_status(const struct view *view);
/* Whether it has an attachment, and that has ended for good. */
bool view_is_over(const struct view *view);
/* "not isolated" or "host network", if its sandbox reaches that much of this machine; or NULL. */
const char *view_exposure(const struct view *view);
/* Where its job is working, or NULL if that is unknown or `view` is NULL. Borrowed; any bytes. */
const char *view_directory(const struct view *view);

/* The rest is for whoever holds a stack of views, by its bottom one. That may be NULL. */
struct view *view_top(struct view *view);
void view_destroy(struct view *view);
/* Destroys the closed ones. */
void view_reap(struct view **stack);
void view_place(struct view *view, struct area area);
void view_hide(struct view *view);
void view_refresh(struct view *view);
struct view_label view_describe(struct view *view);
/* To this very view. */
void view_input(struct view *view, const struct input_event *event);
void view_paste(struct view *view, struct span text);

struct style tone_style(const struct theme *theme, enum tone tone);
