/* What the files of the rewind view share. */
#pragma once

#include "client/rewind/journal.h"
#include "client/rewind/player.h"
#include "tui/core/run.h"
#include "tui/features/rewind/clock_text.h"
#include "tui/features/rewind/rewind.h"

struct rewind {
	struct view view;
	struct journal *journal; /* the pane's; NULL for a recording */
	struct timeline *timeline;
	struct player *player;
	struct ref_text title; /* of a recording */
	int64_t started_ms;    /* of a job's past: its time 0, since 1970; else 0 */

	int64_t clock_ms; /* the time shown, which may lie between two frames */
	bool playing, skips_idle;
	bool is_everything; /* leaving it leaves the TUI */
	double speed;
	int64_t idle_limit_ms;
	struct loop_timer *timer;
	uint64_t ticked_ms;

	/* How far the user has moved from where the screen would be shown. */
	int scrolled_rows, scrolled_cols;
	int64_t marked_line; /* of a match; -1 if none */
	const char *remark;  /* on the last move; not owned */
	struct area track;   /* where the bar's scale was last drawn */
	bool dragging;
	struct copy_mode *copy; /* NULL unless copying */
	struct scope *copy_scope;
	struct checkpoint_marks *checkpoints; /* NULL for a recording */
};

static inline struct rewind *rewind_of(struct view *view)
{
	return CONTAINER_OF(view, struct rewind, view);
}

/* A pane's time runs until now, and a recording's until its last frame. */
int64_t rewind_end_ms(const struct rewind *rewind);
struct time_scale rewind_scale(const struct rewind *rewind);

/* Call after moving the player. It pauses. */
void rewind_moved(struct rewind *rewind);
/* Goes on playing, if it was. */
void rewind_seek(struct rewind *rewind, int64_t time_ms);
void rewind_play(struct rewind *rewind, bool playing);
void rewind_leave(struct rewind *rewind);

void rewind_input(struct view *view, const struct input_event *event);
void rewind_hints(struct view *view, struct hint_list *list);
void rewind_copy_and_leave(struct view *view);
void rewind_draw(struct view *view, bool focused);
bool rewind_has_bar(const struct rewind *rewind);
/* The view's area without the bar. */
struct area rewind_body(const struct rewind *rewind);

extern const struct command_table rewind_keys;

/* checkpoints.c. It keeps up with those of the session's sandbox for as long as the view lasts. */
void checkpoints_follow(struct rewind *rewind, const struct job_ref *session);
bool checkpoints_exist(const struct rewind *rewind);
/* Over the bar's scale. */
void checkpoints_draw(const struct rewind *rewind);
/* Commands. The first goes back or on by its variant; the others act on the turn being shown. */
void checkpoints_jump(struct command_run *run);
void checkpoints_show_turn(struct command_run *run);
void checkpoints_restore(struct command_run *run);
void checkpoints_start_sandbox(struct command_run *run);

/* Commands. Each asks what for, lists the matches as they are found, and goes to the chosen one. */
void search_everywhere(struct command_run *run);
void search_rewound(struct command_run *run);
