/*
 * Input on its way to a session. A server that counts input gets each byte exactly once, since
 * what it has not acknowledged is kept for the next link. Any other gets each byte at most once.
 */
#pragma once

#include "backend/link.h"

/* Zero-filled is empty. */
struct outbox {
	struct buffer bytes;
	uint64_t offset;  /* of the first of `bytes`, as the server counts */
	size_t in_flight; /* how many of `bytes` a link was given */
	bool counted;     /* by the server of the latest link */
	bool ended;
	bool end_owed; /* to the latest link */
	/* When uncounted input last left, if no ping has made the round trip since; else 0. */
	uint64_t unconfirmed_at_ms;
};

void outbox_finish(struct outbox *outbox);
/* False, adding nothing, if that would pass the bound. */
bool outbox_add(struct outbox *outbox, struct span bytes);
/* No more will be added. */
void outbox_end(struct outbox *outbox);
/* All is known to have arrived. */
bool outbox_is_settled(const struct outbox *outbox);
bool outbox_has_unsent(const struct outbox *outbox);
/* Gives the link as much as it should hold. */
void outbox_flush(struct outbox *outbox, struct link *link, uint64_t now_ms);

/* These two return false if input may have been lost. */
bool outbox_link_ready(struct outbox *outbox, const struct link_event *ready);
bool outbox_link_closed(struct outbox *outbox);

void outbox_taken(struct outbox *outbox, uint64_t offset);
void outbox_drained(struct outbox *outbox, uint64_t now_ms);
/* A ping that was sent at that time has come back, so all that left before it has arrived. */
void outbox_ping_answered(struct outbox *outbox, const struct link *link, uint64_t sent_at_ms);
