#include "client/share/parcel.h"

#include <string.h>

void parcel_append(struct buffer *out, const struct parcel *parcel)
{
	buffer_append(out, parcel, sizeof(*parcel));
	buffer_append_span(out, parcel->bytes);
}

bool parcel_next(struct span *input, struct parcel *parcel)
{
	if (input->length < sizeof(*parcel))
		return false;
	memcpy(parcel, input->data, sizeof(*parcel));
	struct span rest = span_after(*input, sizeof(*parcel));
	if (rest.length < parcel->bytes.length)
		return false;
	parcel->bytes.data = rest.data;
	*input = span_after(rest, parcel->bytes.length);
	return true;
}
