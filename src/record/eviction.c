#include "record/eviction.h"

#include <string.h>
#include <sys/param.h>

enum {
	NIGHT_MS = 12 * 60 * 60 * 1000,
	STALE_MS = 4 * NIGHT_MS,
	/* A few lines are no flood, however quickly they came. */
	SHORTEST_MS = 60 * 1000,
	/* The last segment of a job may have only just begun. */
	TAIL_SEGMENTS = 2,
};

/* The first is the first to go. */
enum worth {
	WORTH_STALE,
	WORTH_FLOOD_MIDDLE,
	WORTH_FLOOD_EDGE,
	WORTH_ORDINARY,
	WORTH_LAST_SCREEN,
	WORTH_BEING_WRITTEN,
};

/* At its pace, it alone would spend the budget within a night. */
static bool is_flood(const struct record_segment *segment, uint64_t budget)
{
	uint64_t duration_ms = MAX(segment->end_ms - MIN(segment->start_ms, segment->end_ms),
	                           (uint64_t)SHORTEST_MS);
	return (double)segment->size / (double)duration_ms > (double)budget / NIGHT_MS;
}

static bool same_job(const struct record_segment *segments, size_t count, size_t one, size_t other)
{
	return other < count && strcmp(segments[one].id, segments[other].id) == 0;
}

static enum worth worth_of(const struct record_segment *segments, size_t count, size_t at,
                           uint64_t budget, uint64_t now_ms)
{
	const struct record_segment *segment = &segments[at];
	if (segment->writer)
		return WORTH_BEING_WRITTEN;
	if (segment->end_ms + STALE_MS < now_ms)
		return WORTH_STALE;
	if (!is_flood(segment, budget))
		return same_job(segments, count, at, at + 1) ? WORTH_ORDINARY : WORTH_LAST_SCREEN;
	bool has_head = same_job(segments, count, at, at - 1) && is_flood(segment - 1, budget);
	return has_head && same_job(segments, count, at, at + TAIL_SEGMENTS) ? WORTH_FLOOD_MIDDLE
	                                                                     : WORTH_FLOOD_EDGE;
}

size_t record_choose_victim(const struct record_segment *segments, size_t count, uint64_t budget,
                            uint64_t now_ms)
{
	size_t victim = 0;
	enum worth least = worth_of(segments, count, 0, budget, now_ms);
	for (size_t i = 1; i < count; i++) {
		enum worth worth = worth_of(segments, count, i, budget, now_ms);
		if (worth < least ||
		    (worth == least && segments[i].end_ms < segments[victim].end_ms)) {
			victim = i;
			least = worth;
		}
	}
	return victim;
}
