#include "cli/commands/mcp/excerpt.h"

#include <inttypes.h>

#include "base/text.h"

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

struct span whole_characters(struct span text, size_t limit)
{
	if (text.length <= limit)
		return text;
	for (size_t back = 0; back < UTF8_MAX_LENGTH && back <= limit; back++)
		if (!continues_character(text.data[limit - back]))
			return span_first(text, limit - back);
	return span_first(text, limit);
}

bool append_readable(struct buffer *out, struct span bytes)
{
	size_t unchanged_length = out->length + bytes.length;
	while (bytes.length > 0) {
		uint32_t codepoint = 0;
		size_t length = utf8_decode(bytes, &codepoint);
		if (codepoint == '\n' || codepoint == '\t' || span_starts_with(bytes, "\r\n"))
			buffer_append_byte(out, bytes.data[0]);
		else
			text_append_printable(out, span_first(bytes, length));
		bytes = span_after(bytes, length);
	}
	return out->length == unchanged_length;
}

void excerpt_finish(struct excerpt *excerpt)
{
	buffer_finish(&excerpt->head);
	buffer_finish(&excerpt->tail);
}

void excerpt_add(struct excerpt *excerpt, struct span bytes)
{
	if (excerpt->tail.length == 0) {
		struct span start =
			whole_characters(bytes, EXCERPT_HEAD_LENGTH - excerpt->head.length);
		buffer_append_span(&excerpt->head, start);
		bytes = span_after(bytes, start.length);
	}
	buffer_append_span(&excerpt->tail, bytes);
	if (excerpt->tail.length <= EXCERPT_TAIL_LENGTH)
		return;
	size_t excess = excerpt->tail.length - EXCERPT_TAIL_LENGTH;
	excess = whole_characters(buffer_span(&excerpt->tail), excess).length;
	buffer_consume(&excerpt->tail, excess);
	excerpt->cut += excess;
}

void excerpt_write(const struct excerpt *excerpt, struct buffer *out)
{
	struct buffer joined = {0};
	buffer_append_span(&joined, buffer_span(&excerpt->head));
	if (excerpt->cut > 0)
		buffer_printf(&joined, "\n[%" PRIu64 " bytes cut here]\n", excerpt->cut);
	buffer_append_span(&joined, buffer_span(&excerpt->tail));
	if (joined.length > 0 && joined.data[joined.length - 1] != '\n')
		buffer_append_byte(&joined, '\n');
	append_readable(out, buffer_span(&joined));
	buffer_finish(&joined);
}

void append_excerpt(struct buffer *out, struct span bytes)
{
	struct excerpt excerpt = {0};
	excerpt_add(&excerpt, bytes);
	excerpt_write(&excerpt, out);
	excerpt_finish(&excerpt);
}
