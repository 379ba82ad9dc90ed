#include "client/stream/outbox.h"

enum {
	OUTBOX_LIMIT = 64 << 20,
	/* Small, since an uncounted link takes all that it holds down with it. */
	MESSAGE_LIMIT = 32 << 10,
};

void outbox_finish(struct outbox *outbox)
{
	buffer_finish(&outbox->bytes);
	*outbox = (struct outbox){0};
}

bool outbox_add(struct outbox *outbox, struct span bytes)
{
	if (bytes.length > OUTBOX_LIMIT - outbox->bytes.length)
		return false;
	buffer_append_span(&outbox->bytes, bytes);
	return true;
}

void outbox_end(struct outbox *outbox)
{
	outbox->ended = true;
	outbox->end_owed = true;
}

bool outbox_is_settled(const struct outbox *outbox)
{
	return outbox->bytes.length == 0 && outbox->unconfirmed_at_ms == 0;
}

bool outbox_has_unsent(const struct outbox *outbox)
{
	return outbox->in_flight < outbox->bytes.length || outbox->end_owed;
}

static void forget(struct outbox *outbox, size_t length)
{
	buffer_consume(&outbox->bytes, length);
	outbox->offset += length;
	outbox->in_flight -= length;
	/* A large paste must not keep its memory. */
	if (outbox->bytes.length == 0 &&
	    outbox->bytes.consumed + outbox->bytes.capacity > LINK_INPUT_WINDOW)
		buffer_finish(&outbox->bytes);
}

static size_t room_on(const struct outbox *outbox, const struct link *link)
{
	if (outbox->counted)
		return LINK_INPUT_WINDOW - outbox->in_flight;
	return link_unsent(link) < MESSAGE_LIMIT ? MESSAGE_LIMIT : 0;
}

void outbox_flush(struct outbox *outbox, struct link *link, uint64_t now_ms)
{
	while (outbox->in_flight < outbox->bytes.length && room_on(outbox, link) > 0) {
		struct span unsent = span_after(buffer_span(&outbox->bytes), outbox->in_flight);
		struct span message =
			span_first(span_first(unsent, MESSAGE_LIMIT), room_on(outbox, link));
		link_send(link, message);
		outbox->in_flight += message.length;
		if (!outbox->counted) {
			forget(outbox, message.length);
			outbox->unconfirmed_at_ms = now_ms;
		}
	}
	if (outbox->end_owed && outbox->in_flight == outbox->bytes.length) {
		outbox->end_owed = false;
		link_end_input(link);
	}
}

static bool was_sent(const struct outbox *outbox, uint64_t offset)
{
	return offset >= outbox->offset && offset - outbox->offset <= outbox->in_flight;
}

bool outbox_link_ready(struct outbox *outbox, const struct link_event *ready)
{
	outbox->counted = ready->exact;
	outbox->end_owed = outbox->ended;
	if (ready->exact && was_sent(outbox, ready->input_offset)) {
		outbox_taken(outbox, ready->input_offset);
		outbox->in_flight = 0;
		return true;
	}
	/* The server has lost count. A command that ran twice is worse than one that did not. */
	bool certain = outbox->in_flight == 0;
	forget(outbox, outbox->in_flight);
	outbox->offset = ready->input_offset;
	return certain;
}

bool outbox_link_closed(struct outbox *outbox)
{
	bool certain = outbox->unconfirmed_at_ms == 0;
	outbox->unconfirmed_at_ms = 0;
	return certain;
}

void outbox_taken(struct outbox *outbox, uint64_t offset)
{
	if (was_sent(outbox, offset))
		forget(outbox, offset - outbox->offset);
}

void outbox_drained(struct outbox *outbox, uint64_t now_ms)
{
	if (outbox->unconfirmed_at_ms)
		outbox->unconfirmed_at_ms = now_ms;
}

void outbox_ping_answered(struct outbox *outbox, const struct link *link, uint64_t sent_at_ms)
{
	if (outbox->unconfirmed_at_ms < sent_at_ms && link_unsent(link) == 0)
		outbox->unconfirmed_at_ms = 0;
}
