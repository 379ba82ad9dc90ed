#include "backend/drivers/bridge_0_12/exit_mark.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"

enum {
	ESCAPE = 033,
	STATUS_MAX_DIGITS = 3,
};

void exit_scanner_init(struct exit_scanner *scanner, const char *id)
{
	*scanner = (struct exit_scanner){.opening = xasprintf(EXIT_MARK_FORMAT, id)};
}

void exit_scanner_finish(struct exit_scanner *scanner)
{
	free(scanner->opening);
	buffer_finish(&scanner->held);
}

static bool continues_mark(const struct exit_scanner *scanner, size_t opening_length, char byte)
{
	size_t at = scanner->held.length;
	if (at < opening_length)
		return byte == scanner->opening[at];
	return at < opening_length + STATUS_MAX_DIGITS && byte >= '0' && byte <= '9';
}

int exit_scanner_write(struct exit_scanner *scanner, struct span bytes, struct buffer *out)
{
	struct buffer *held = &scanner->held;
	size_t opening_length = strlen(scanner->opening);
	while (bytes.length > 0) {
		uint64_t status;
		if (continues_mark(scanner, opening_length, *bytes.data)) {
			buffer_append_byte(held, *bytes.data);
			bytes = span_after(bytes, 1);
		} else if (*bytes.data == '\a' &&
		           parse_number(span_after(buffer_span(held), opening_length), UINT8_MAX,
		                        &status)) {
			return (int)status;
		} else {
			const char *escape = memchr(bytes.data, ESCAPE, bytes.length);
			size_t plain = escape ? (size_t)(escape - bytes.data) : bytes.length;
			buffer_append_span(out, buffer_span(held));
			buffer_truncate(held, 0);
			buffer_append(out, bytes.data, plain);
			bytes = span_after(bytes, plain);
		}
	}
	return -1;
}
