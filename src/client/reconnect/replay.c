#include "client/reconnect/replay.h"

enum {
	QUIET_MS = 150,
	/* For a program that is never quiet. */
	LONGEST_AFTER_PING_MS = 2000,
	/* Twice what a bridge holds. */
	LONGEST_REPLAY = 512 << 10,
};

void replay_begin(struct replay *replay, bool marked, bool unseen, uint64_t now_ms)
{
	*replay = (struct replay){.over = unseen, .marked = marked, .last_output_at_ms = now_ms};
}

void replay_end(struct replay *replay)
{
	replay->over = true;
}

void replay_ping_answered(struct replay *replay, uint64_t now_ms)
{
	if (!replay->ping_answered_at_ms)
		replay->ping_answered_at_ms = now_ms;
}

/*
 * Silence alone could be a stalled link. But the server queues the replay as it accepts the
 * connection, so the answer to our first ping comes behind it.
 */
static bool seems_over(const struct replay *replay, uint64_t now_ms)
{
	if (replay->length >= LONGEST_REPLAY)
		return true;
	return replay->ping_answered_at_ms &&
	       (now_ms - replay->last_output_at_ms >= QUIET_MS ||
	        now_ms - replay->ping_answered_at_ms >= LONGEST_AFTER_PING_MS);
}

bool replay_covers(struct replay *replay, size_t length, uint64_t now_ms)
{
	if (!replay->marked && seems_over(replay, now_ms))
		replay->over = true;
	replay->length += length;
	replay->last_output_at_ms = now_ms;
	return !replay->over;
}
