/*
 * Tells replayed output from live output. Some servers mark the end of the replay; for the others
 * this is a guess, which errs toward "replayed". doc/reconnecting.md gives the rule.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct replay {
	bool over;
	bool marked; /* the server will say when it is over */
	size_t length;
	uint64_t last_output_at_ms;
	uint64_t ping_answered_at_ms; /* the first on this link; 0 until then */
};

/* On each new link. `unseen`: the job has only just started, so none of its output is old. */
void replay_begin(struct replay *replay, bool marked, bool unseen, uint64_t now_ms);
void replay_end(struct replay *replay);
/* A silence up to now was our own doing, and says nothing. */
void replay_note_busy(struct replay *replay, uint64_t now_ms);
void replay_ping_answered(struct replay *replay, uint64_t now_ms);
/* If no more output comes: 0 once it is over, and UINT64_MAX if time alone will not end it. */
uint64_t replay_time_left_ms(const struct replay *replay, uint64_t now_ms);
/* Whether the `length` bytes that have just come are, or may be, part of the replay. */
bool replay_covers(struct replay *replay, size_t length, uint64_t now_ms);
