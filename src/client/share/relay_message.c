#include "client/share/relay_message.h"

#include <string.h>

void relay_message_append(struct buffer *out, const struct relay_message *message)
{
	buffer_append(out, message, sizeof(*message));
	buffer_append_span(out, message->bytes);
}

bool relay_message_next(struct span *input, struct relay_message *message)
{
	if (input->length < sizeof(*message))
		return false;
	memcpy(message, input->data, sizeof(*message));
	struct span rest = span_after(*input, sizeof(*message));
	if (rest.length < message->bytes.length)
		return false;
	message->bytes.data = rest.data;
	*input = span_after(rest, message->bytes.length);
	return true;
}
