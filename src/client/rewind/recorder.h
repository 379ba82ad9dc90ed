/*
 * Writes an asciicast file as things happen. Each event is one write, so the file can be played
 * whenever the writer dies. After a failed write it writes no more, and recorder_check says why.
 */
#pragma once

#include "base/error.h"
#include "term/terminal.h"

struct recorder;

/* The file gets mode 0600. One that exists is ERROR_CONFLICT, unless `replace`. "-" is stdout. */
struct recorder *recorder_create(const char *path, bool replace, const char *title,
                                 struct error *error);
/* A file that it made, and never began, is removed. */
void recorder_destroy(struct recorder *recorder);
bool recorder_check(const struct recorder *recorder, struct error *error);
const char *recorder_path(const struct recorder *recorder);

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
