#include "proto/lines.h"

#include <string.h>

void line_reader_finish(struct line_reader *reader)
{
	buffer_finish(&reader->line);
	reader->handed_out = false;
}

enum stream_result line_reader_next(struct line_reader *reader, struct span *input, size_t limit,
                                    struct span *line)
{
	if (reader->handed_out)
		buffer_truncate(&reader->line, 0);
	reader->handed_out = false;

	const char *end = input->length > 0 ? memchr(input->data, '\n', input->length) : NULL;
	size_t length = end ? (size_t)(end - input->data) : input->length;
	if (reader->line.length + length > limit)
		return STREAM_TOO_LONG;
	buffer_append(&reader->line, input->data, length);
	*input = span_after(*input, length + 1);
	if (!end)
		return STREAM_NEEDS_MORE;

	*line = buffer_span(&reader->line);
	if (line->length > 0 && line->data[line->length - 1] == '\r')
		line->length--;
	reader->handed_out = true;
	return STREAM_ITEM;
}
