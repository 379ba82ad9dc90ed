/* What the files of the session view share. */
#pragma once

#include "client/attachment/attachment.h"
#include "term/input.h"
#include "tui/core/feature.h"
#include "tui/features/session/session.h"

struct session {
	struct view view;

	struct ref_text label; /* the job's name, as last seen */
	bool restored; /* and so not asked for just now: it must not start a sandbox by itself */
	/* As last seen: tabs and lists show these two while it is hidden. */
	enum attention_state attention;
	bool stuck;
	bool told_focus; /* the program has been told whether it has the focus, over this link */
	struct attention shown_attention; /* which its label borrows from */
	char seen_alert[JOB_ALERT_SIZE];  /* stays in the title until the user types or leaves */
	bool watching;
	bool is_shell;
	bool has_output, was_live, was_full_screen, was_typed_in;
	int echo_frames; /* that may still be painted at once, since a key was typed */
	uint64_t typed_ms;
	struct paste paste;
	struct buffer outgoing;
	struct terminal_colors colors; /* as last passed on */

	bool as_tile; /* as it was last drawn */
	bool panned;  /* by the user; otherwise the cursor is kept in sight */

	/* The last whole frame, shown while the program draws the next one (mode 2026). */
	struct canvas *whole_frame;
	uint64_t whole_frame_ms; /* 0 if a newer frame has been shown since */
};

static inline struct session *session_of(struct view *view)
{
	return CONTAINER_OF(view, struct session, view);
}

const struct stream_status *session_status(const struct session *session);
/* The job, if it is of an earlier run of its sandbox and could be started again; else NULL. */
const struct job *session_repeatable_job(const struct session *session);
bool session_is_read_only(const struct session *session);

/* Tells a program that has just asked for it, or been reconnected to, if it has the focus. */
void session_report_focus(struct session *session);
bool session_enter_revives(const struct session *session);
void session_input(struct view *view, const struct input_event *event);

void session_draw(struct view *view, bool focused);
/* Paints the cursor's row alone, at once. False if that cannot be done without a whole frame. */
bool session_paint_cursor_row(struct session *session);
/* tile.c */
void session_draw_cut(const struct view *view, struct area area);

void session_describe(struct view *view, struct view_label *label);
void session_keep_whole_frame(struct session *session);

extern const struct command_table inactive_keys, starting_keys, empty_keys;

/* Items of the status line. */
void status_target(const struct view *view, struct status_text *out);
void status_directory(const struct view *view, struct status_text *out);
void status_link(const struct view *view, struct status_text *out);
void status_network(const struct view *view, struct status_text *out);
void status_trouble(const struct view *view, struct status_text *out);
