/* Which segment makes room when a sandbox's records pass their budget. No I/O. */
#pragma once

#include "record/format.h"

struct record_segment {
	char id[JOB_ID_MAX_LENGTH + 1]; /* its job's */
	uint64_t start_ms, end_ms;
	uint64_t size;
	struct segment_writer *writer; /* NULL unless it is still being written */
};

/*
 * Returns an index. There is at least one segment, and a job's lie together and in order. First to
 * go is what is older than two days, then the middles of floods, the rest of floods, and the
 * oldest.
 */
size_t record_choose_victim(const struct record_segment *segments, size_t count, uint64_t budget,
                            uint64_t now_ms);
