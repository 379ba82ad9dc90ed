#include <string.h>

#include "proto/asciicast.h"
#include "proto/json.h"

enum {
	MAX_ESCAPE_LENGTH = sizeof("\\u001b") - 1
};

void cast_write_header(struct buffer *out, const struct cast_header *header)
{
	json_t *object = json_pack("{sisisis{ss}}", "version", 2, "width", header->cols, "height",
	                           header->rows, "env", "TERM", "xterm-256color");
	if (header->started_ms)
		json_object_set_new(object, "timestamp", json_integer(header->started_ms / 1000));
	if (header->duration_ms)
		json_object_set_new(object, "duration",
		                    json_real((double)header->duration_ms / 1000));
	if (header->title)
		json_object_set_new(object, "title", json_lossy_string(header->title));
	json_append_and_release(out, object);
	buffer_append_byte(out, '\n');
}

static char *put_ascii(char *out, uint8_t byte)
{
	static const char short_escapes[] = {
		['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
	if (byte < sizeof(short_escapes) && short_escapes[byte]) {
		*out++ = '\\';
		*out++ = short_escapes[byte];
	} else if (byte < ' ' || byte == 0x7f) {
		out = stpcpy(out, "\\u00");
		*out++ = (char)('0' + (byte >> 4));
		*out++ = "0123456789abcdef"[byte & 0xf];
	} else {
		*out++ = (char)byte;
	}
	return out;
}

/* One that is cut short or invalid is a single U+FFFD, as it is to the emulator. */
static char *end_character(struct cast_writer *writer, char *out)
{
	uint32_t codepoint;
	utf8_decode((struct span){writer->partial, writer->partial_length}, &codepoint);
	writer->partial_length = 0;
	return out + utf8_write(codepoint, out);
}

static bool character_is_whole(const struct cast_writer *writer)
{
	uint8_t lead = writer->partial[0];
	return lead < 0xc2 || lead > 0xf4 ||
	       writer->partial_length == 2U + (lead >= 0xe0) + (lead >= 0xf0);
}

static void append_string(struct cast_writer *writer, struct buffer *out, struct span bytes)
{
	char *start = buffer_reserve(out, (bytes.length + 1) * MAX_ESCAPE_LENGTH);
	char *end = start;
	for (size_t i = 0; i < bytes.length; i++) {
		uint8_t byte = bytes.data[i];
		if (writer->partial_length > 0 && (byte & 0xc0) != 0x80)
			end = end_character(writer, end);
		if (byte < 0x80) {
			end = put_ascii(end, byte);
			continue;
		}
		writer->partial[writer->partial_length++] = (char)byte;
		if (character_is_whole(writer))
			end = end_character(writer, end);
	}
	buffer_commit(out, end - start);
}

void cast_write_event(struct cast_writer *writer, struct buffer *out,
                      const struct cast_event *event)
{
	size_t line_start = out->length;
	buffer_printf(out, "[%llu.%03u, \"%c\", \"", (unsigned long long)(event->time_ms / 1000),
	              (unsigned)(event->time_ms % 1000), (char)event->kind);
	size_t text_start = out->length;
	if (event->kind == CAST_RESIZE)
		buffer_printf(out, "%dx%d", event->cols, event->rows);
	else
		append_string(event->kind == CAST_OUTPUT ? writer : &(struct cast_writer){0}, out,
		              event->text);
	if (event->kind == CAST_OUTPUT && out->length == text_start)
		buffer_truncate(out, line_start);
	else
		buffer_append_text(out, "\"]\n");
}
