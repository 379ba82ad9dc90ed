#include "client/stream/outbox.h"

enum {
	OUTBOX_LIMIT = 64 << 20,
	MESSAGE_LIMIT = 32 << 10,
};

void outbox_finish(struct outbox *outbox)
{
	buffer_finish(&outbox->bytes);
	*outbox = (struct outbox){0};
}

bool outbox_add(struct outbox *outbox, struct span bytes, bool is_reply)
{
	if (bytes.length > OUTBOX_LIMIT - outbox->bytes.length)
		return false;
	buffer_append_span(&outbox->bytes, bytes);
	if (!is_reply)
		outbox->typed_end = outbox->offset + outbox->bytes.length;
	return true;
}

void outbox_end(struct outbox *outbox)
{
	outbox->ended = true;
	outbox->end_owed = true;
}

bool outbox_is_settled(const struct outbox *outbox)
{
	return outbox->typed_end <= outbox->taken;
}

bool outbox_has_unsent_typing(const struct outbox *outbox)
{
	return outbox->offset + outbox->in_flight < outbox->typed_end;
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

void outbox_flush(struct outbox *outbox, struct link *link)
{
	struct span window = span_first(buffer_span(&outbox->bytes), LINK_INPUT_WINDOW);
	while (outbox->in_flight < window.length) {
		struct span message =
			span_first(span_after(window, outbox->in_flight), MESSAGE_LIMIT);
		link_send(link, message);
		outbox->in_flight += message.length;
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

/* A command that ran twice is worse than one that did not. Returns whether it held no typing. */
static bool give_up_in_flight(struct outbox *outbox)
{
	forget(outbox, outbox->in_flight);
	bool certain = outbox_is_settled(outbox) || outbox->taken == outbox->offset;
	outbox->taken = outbox->offset;
	return certain;
}

bool outbox_link_ready(struct outbox *outbox, const struct link_event *ready)
{
	outbox->counted = ready->can.count_input;
	outbox->end_owed = outbox->ended;
	if (outbox->counted && was_sent(outbox, ready->input_offset)) {
		outbox_advance(outbox, ready);
		outbox->in_flight = 0;
		return true;
	}
	/* The server has lost count, or keeps none. */
	bool certain = give_up_in_flight(outbox);
	outbox->offset = outbox->taken = ready->input_offset;
	outbox->typed_end = outbox->offset + outbox->bytes.length;
	return certain;
}

bool outbox_link_closed(struct outbox *outbox)
{
	return outbox->counted || give_up_in_flight(outbox);
}

void outbox_advance(struct outbox *outbox, const struct link_event *event)
{
	uint64_t offset = event->input_offset;
	if (was_sent(outbox, offset))
		forget(outbox, offset - outbox->offset);
	if (event->kind != LINK_INPUT_SENT && offset > outbox->taken && offset <= outbox->offset)
		outbox->taken = offset;
}
