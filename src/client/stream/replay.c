#include "client/stream/replay.h"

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

void replay_note_busy(struct replay *replay, uint64_t now_ms)
{
	replay->last_output_at_ms = now_ms;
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
static uint64_t presumed_end_ms(const struct replay *replay)
{
	if (replay->over || (!replay->marked && replay->length >= LONGEST_REPLAY))
		return 0;
	if (replay->marked || !replay->ping_answered_at_ms)
		return UINT64_MAX;
	uint64_t quiet = replay->last_output_at_ms + QUIET_MS;
	uint64_t latest = replay->ping_answered_at_ms + LONGEST_AFTER_PING_MS;
	return quiet < latest ? quiet : latest;
}

uint64_t replay_time_left_ms(const struct replay *replay, uint64_t now_ms)
{
	uint64_t end_ms = presumed_end_ms(replay);
	if (end_ms == UINT64_MAX)
		return end_ms;
	return end_ms > now_ms ? end_ms - now_ms : 0;
}

bool replay_covers(struct replay *replay, size_t length, uint64_t now_ms)
{
	replay->over = presumed_end_ms(replay) <= now_ms;
	replay->length += length;
	replay->last_output_at_ms = now_ms;
	return !replay->over;
}
