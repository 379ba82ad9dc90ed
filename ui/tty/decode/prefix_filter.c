#include "tty/decode/prefix_filter.h"

#include <stdlib.h>

void prefix_filter_init(struct prefix_filter *filter, const struct key *prefixes, size_t count)
{
	*filter = (struct prefix_filter){.prefixes = xcalloc(count + 1, sizeof(*prefixes)),
	                                 .prefix_count = count};
	for (size_t i = 0; i < count; i++)
		filter->prefixes[i] = prefixes[i];
}

void prefix_filter_finish(struct prefix_filter *filter)
{
	free(filter->prefixes);
	decoder_finish(&filter->decoder);
	buffer_finish(&filter->held);
}

static bool means(const struct input_event *event, struct key key)
{
	return input_key(event).code != 0 &&
	       (key_equals(event->key, key) || key_equals(key_fallback(event->key), key));
}

static bool is_prefix(const struct prefix_filter *filter, const struct input_event *event)
{
	for (size_t i = 0; i < filter->prefix_count; i++) {
		if (means(event, filter->prefixes[i]))
			return true;
	}
	return false;
}

bool prefix_filter_run(struct prefix_filter *filter, struct buffer *out)
{
	for (struct decoded item; decoder_next(&filter->decoder, &item);) {
		const struct input_event *event = &item.event;
		bool typed = input_key(event).code != 0 || event->kind == INPUT_UNKNOWN ||
		             event->kind == INPUT_PASTE_BEGIN;
		if (typed && filter->held.length > 0) {
			if (means(event, (struct key){'d'}))
				return false;
			if (!is_prefix(filter, event))
				buffer_append_span(out, buffer_span(&filter->held));
			buffer_truncate(&filter->held, 0);
		} else if (is_prefix(filter, event)) {
			buffer_append_span(&filter->held, event->bytes);
			continue;
		}
		buffer_append_span(out, event->bytes);
	}
	return true;
}
