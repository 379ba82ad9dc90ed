/*
 * Hears of each change to an attachment's terminal, which it only reads. That is kept for rewind,
 * and written to a file while a recording runs. Its times are the loop's.
 */
#pragma once

#include "client/core/ref.h"
#include "client/rewind/recorder.h"
#include "client/rewind/timeline.h"

struct journal;

/* The terminal is borrowed for its life. */
NEVER_NULL struct journal *journal_create(struct client *client, const struct job_ref *job,
                                          const struct terminal *terminal);
void journal_destroy(struct journal *journal);

/* Before and after writing at most TIMELINE_PIECE_SIZE bytes to the terminal. */
void journal_prepare(struct journal *journal);
void journal_note_output(struct journal *journal, struct span bytes);
/* After its size has changed. */
void journal_note_resize(struct journal *journal);
/* After any other change, such as a notice or a restart. */
void journal_note_break(struct journal *journal);

void journal_mark(struct journal *journal, const char *label);
/* What was sent to the job. It is kept only by a recording that asked for keystrokes. */
void journal_typed(struct journal *journal, struct span bytes);

/* Empty until there is output, and for good if the config turns rewind off. */
struct timeline *journal_timeline(const struct journal *journal);

enum journal_reach {
	REACH_ATTACHMENT, /* nothing has been asked of the server */
	REACH_FETCHING,
	REACH_BACKLOG,     /* as far back as the server remembered */
	REACH_UNSUPPORTED, /* the endpoint keeps no times */
	REACH_FAILED,
};

/* Adds to the timeline, in the background, what happened before we attached. May be repeated. */
void journal_reach_back(struct journal *journal);
/* The same within a few seconds, once: the server's memory goes with its sandbox. */
void journal_reach_back_soon(struct journal *journal);
enum journal_reach journal_reach(const struct journal *journal);

/*
 * Takes over `recorder`, which starts with the screen as it is. If a write fails the recording
 * stops, and `failed` is called.
 */
void journal_start_recording(struct journal *journal, struct recorder *recorder, bool keystrokes,
                             backend_done *failed, void *context);
void journal_stop_recording(struct journal *journal);
/* The file's path, borrowed; NULL unless it is recording. */
const char *journal_recording(const struct journal *journal);
