/* Writing a sandbox's records, within a budget. These calls block, and run one at a time. */
#pragma once

#include "record/format.h"

struct record_store;

/*
 * Makes the folder if need be, and adds the jobs that it describes to `jobs`. Returns NULL if it
 * cannot be used, or holds a record of a newer version. The budget is kept as events are written.
 */
struct record_store *record_store_open(const char *path, uint64_t budget, struct job_list *jobs,
                                       struct error *error);
void record_store_close(struct record_store *store);

/* Once it has succeeded for a job, it needs no more room on the disk. */
bool record_store_describe(struct record_store *store, const char *id, struct span description,
                           struct error *error);

enum record_write_flag {
	RECORD_BEGINS_SEGMENT = 1 << 0,
	/* With that: the events are a flood's end so far, and replace those that were so before. */
	RECORD_IS_FLOOD_END = 1 << 1,
	RECORD_SYNC = 1 << 2, /* all of the segment is on the disk when the call returns */
	RECORD_ENDS_SEGMENT = 1 << 3,
};

/* `events` are whole, or empty. After a failure, only a new segment can follow. */
bool record_store_write(struct record_store *store, const char *id, struct span events,
                        unsigned flags, uint64_t now_ms, struct error *error);
void record_store_remove(struct record_store *store, const char *id);
