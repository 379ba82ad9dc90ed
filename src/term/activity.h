/*
 * Follows one job's output and input, and finds the signs that it needs somebody: a question, a
 * bell, the end of a turn. The agent runs it for each job, and a client for a bridge's sessions.
 * It reads no clock: every `now_ms` is the owner's, and never 0. doc/attention.md has the rules.
 */
#pragma once

#include "term/terminal.h"

enum {
	ACTIVITY_TICK_MS = 200
};

struct activity;

/* `terminal` is borrowed, and NULL for a process. `started_ms` is 0 if the job is not new. */
NEVER_NULL struct activity *activity_create(const struct terminal *terminal, uint64_t started_ms);
void activity_destroy(struct activity *activity);

/* Replayed output may show a question, and is no sign of work. */
void activity_note_output(struct activity *activity, uint64_t now_ms, bool replayed);
/* `by_script`: whoever sent it does not see the screen. */
void activity_note_input(struct activity *activity, uint64_t now_ms, struct span bytes,
                         bool by_script);
/* A notification or, if both texts are empty, a bell. */
void activity_note_alert(struct activity *activity, uint64_t now_ms, const char *title,
                         const char *body);
/* False, with `text` left alone, for a success or for a signal that asks a program to end. */
bool activity_describe_failure(struct exit_status exit, char text[JOB_ALERT_SIZE]);
/* A failure becomes the alert, unless somebody has just asked for the end. */
void activity_note_exit(struct activity *activity, uint64_t now_ms, struct exit_status exit);

/* While this is true, activity_examine is due every ACTIVITY_TICK_MS. */
bool activity_is_unsettled(const struct activity *activity);
void activity_examine(struct activity *activity, uint64_t now_ms);

/* Whether the report has changed, in more than its ages, since this was last asked. */
bool activity_take_change(struct activity *activity);
/* The caller finishes `asking`. An age that is not known counts from the start of the clock. */
struct job_activity activity_report(const struct activity *activity, uint64_t now_ms);
