/*
 * Input on its way to a session. A server that counts input gets each byte exactly once, since
 * what it has not acknowledged is kept for the next link. Any other gets each byte at most once.
 */
#pragma once

#include "backend/link.h"

/* Zero-filled is empty. Offsets are as the server of the latest link counts. */
struct outbox {
	struct buffer bytes;
	uint64_t offset;    /* of the first of `bytes` */
	size_t in_flight;   /* how many of `bytes` a link was given */
	uint64_t taken;     /* what is known to have arrived ends here */
	uint64_t typed_end; /* what the user typed ends here: only replies follow */
	bool counted;       /* by the server, over all links */
	bool ended;
	bool end_owed; /* to the latest link */
};

void outbox_finish(struct outbox *outbox);
/* False, adding nothing, if that would pass the bound. The loss of a reply is never reported. */
bool outbox_add(struct outbox *outbox, struct span bytes, bool is_reply);
/* No more will be added. */
void outbox_end(struct outbox *outbox);
/* All that was typed is known to have arrived. */
bool outbox_is_settled(const struct outbox *outbox);
/* Some of what was typed has not been given to a link. */
bool outbox_has_unsent_typing(const struct outbox *outbox);
/* Gives the link as much as it may hold. */
void outbox_flush(struct outbox *outbox, struct link *link);

/* These two return false if input may have been lost. */
bool outbox_link_ready(struct outbox *outbox, const struct link_event *ready);
bool outbox_link_closed(struct outbox *outbox);

/* For LINK_INPUT_TAKEN and LINK_INPUT_SENT. */
void outbox_advance(struct outbox *outbox, const struct link_event *event);
