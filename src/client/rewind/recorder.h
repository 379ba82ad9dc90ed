/*
 * Writes an asciicast file as things happen. A thread writes whole events, so the loop never waits
 * for the disk, and the file can be played whenever the writer dies.
 */
#pragma once

#include "base/error.h"
#include "loop/scope.h"
#include "term/terminal.h"

enum {
	/* What may wait for the disk. A recording that gets further ahead fails. */
	RECORDER_UNWRITTEN_LIMIT = 64 << 20
};

struct recorder;

/* `recorder` is the callee's, or NULL with an error. */
typedef void recorder_opened(void *context, const struct error *error, struct recorder *recorder);
typedef void recorder_done(void *context, const struct error *error);

/* The file gets mode 0600. One that exists is ERROR_CONFLICT, unless `replace`. "-" is stdout. */
void recorder_open(struct scope *scope, const char *path, bool replace, const char *title,
                   recorder_opened *opened, void *context);
/*
 * What is unwritten is still written, and loop_destroy waits for that. A file that it made, and
 * never began, is removed. Accepts NULL.
 */
void recorder_destroy(struct recorder *recorder);
const char *recorder_path(const struct recorder *recorder);

/*
 * After a failed write it writes no more. `failed` hears of that once, from the loop, for as long
 * as `scope` lasts: after recorder_destroy too.
 */
void recorder_on_failure(struct recorder *recorder, struct scope *scope, recorder_done *failed,
                         void *context);
bool recorder_has_failed(const struct recorder *recorder);
/* Whether a source that can wait should do so, well before the limit is reached. */
bool recorder_is_behind(const struct recorder *recorder);
/* Calls back once all so far is in the file, or has failed. It cannot be cancelled. One at a time.
 */
void recorder_flush(struct recorder *recorder, recorder_done *flushed, void *context);

/* Comes before the rest, whose times are on the same clock as `time_ms`. */
void recorder_begin(struct recorder *recorder, int cols, int rows, int64_t time_ms,
                    uint64_t wall_ms);

void recorder_output(struct recorder *recorder, struct span bytes, int64_t time_ms);
void recorder_input(struct recorder *recorder, struct span bytes, int64_t time_ms);
void recorder_mark(struct recorder *recorder, struct span label, int64_t time_ms);
/* Writes nothing if the size is the same. */
void recorder_resize(struct recorder *recorder, int cols, int rows, int64_t time_ms);
/* Resets the screen, whatever sequence the output had stopped in. */
void recorder_reset(struct recorder *recorder, int64_t time_ms);
/* Paints what a terminal shows, on a screen that is new or reset. */
void recorder_paint(struct recorder *recorder, const struct terminal *terminal, int64_t time_ms);
