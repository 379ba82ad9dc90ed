/* An asciicast or a job's record, read into a timeline whose times count from the start of the
 * recording. */
#pragma once

#include "client/rewind/timeline.h"
#include "loop/work.h"
#include "proto/asciicast.h"

struct recording {
	struct timeline *timeline;                       /* not empty, once a read has ended well */
	char *title;                                     /* may be NULL; any text */
	uint64_t started_ms, duration_ms, idle_limit_ms; /* from the header, or 0 */
	bool is_past; /* of a job, and not a file: its times are shown by the clock */

	struct cast_reader reader; /* give it the bytes */
	struct terminal *terminal;
};

/* Keeps the newest `limit` bytes. It must stay where it is. */
void recording_init(struct recording *recording, size_t limit);
void recording_finish(struct recording *recording);

/* Initializes it too, whether or not it fails. Blocks. "-" is stdin. */
bool recording_load(struct recording *recording, const char *path, struct error *error);
/* Reads a whole record (record/format.h), which takes long: it stops if `work` is cancelled. */
bool recording_read_record(struct recording *recording, struct span record, const struct work *work,
                           struct error *error);
