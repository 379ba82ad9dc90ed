#include "agent/jobs/retention.h"

#include <stdlib.h>

#include "base/clock.h"

enum {
	MEMORY_BUDGET = 32 * 1024 * 1024,
	/* What stays of a job's output when the budget is spent. */
	KEPT_TAIL = 64 * 1024,
	/* As many as may run, so it is reached only where clients keep dying unannounced. */
	OWED_LIMIT = 512,
	RECHECK_MS = 1000,
	/* A busy night ends more jobs than the limits below, and each takes its record with it. */
	RECORDED_LIMIT = 512,
	RECORDED_FOR_MS = 48 * 60 * 60 * 1000,
};

/* As many as a bridge keeps. */
static const size_t count_limits[] = {[JOB_SESSION] = 25, [JOB_PROCESS] = 64};

/* The first is the first to go. */
static int compare_worth(const void *left_item, const void *right_item)
{
	const struct hosted_job *left = *(struct hosted_job *const *)left_item;
	const struct hosted_job *right = *(struct hosted_job *const *)right_item;
	if (feed_was_delivered(left->feed) != feed_was_delivered(right->feed))
		return feed_was_delivered(left->feed) ? -1 : 1;
	return (left->end_order > right->end_order) - (left->end_order < right->end_order);
}

/* Moves those that may be dropped to the front, and returns how many they are. */
static size_t leave_out_owed(struct hosted_job **ended, size_t count)
{
	size_t owed = 0, others = 0;
	for (size_t i = 0; i < count; i++)
		owed += feed_is_owed(ended[i]->feed);
	for (size_t i = 0; i < count; i++) {
		if (!feed_is_owed(ended[i]->feed) || owed-- > OWED_LIMIT)
			ended[others++] = ended[i];
	}
	return others;
}

static void keep_to_counts(struct hosted_job **ended, size_t count)
{
	size_t kept[COUNT_OF(count_limits)] = {0};
	size_t recorded = 0;
	uint64_t now_ms = clock_wall_ms();
	for (size_t i = count; i-- > 0;) {
		const struct job *job = &ended[i]->job;
		bool is_spared = job->has_record && job->ended_ms + RECORDED_FOR_MS > now_ms &&
		                 ++recorded <= RECORDED_LIMIT;
		ended[i]->forgotten = ++kept[job->kind] > count_limits[job->kind] && !is_spared;
	}
}

static void keep_to_budget(struct hosted_job **ended, size_t count)
{
	size_t used = 0;
	for (size_t i = 0; i < count; i++)
		used += ended[i]->forgotten ? 0 : feed_memory(ended[i]->feed);
	for (size_t i = 0; i < count && used > MEMORY_BUDGET; i++) {
		if (ended[i]->forgotten)
			continue;
		used -= feed_memory(ended[i]->feed);
		feed_shrink(ended[i]->feed, KEPT_TAIL);
		used += feed_memory(ended[i]->feed);
	}
}

uint64_t retention_apply(struct hosted_job **ended, size_t count)
{
	qsort((void *)ended, count, sizeof(struct hosted_job *), compare_worth);
	size_t droppable = leave_out_owed(ended, count);
	keep_to_counts(ended, droppable);
	keep_to_budget(ended, droppable);
	return droppable < count ? RECHECK_MS : 0;
}
