#include "store/plain_text.h"

#include <string.h>

#include "base/text.h"

enum {
	NO_BREAK_SPACE = 0xa0,
	BYTE_ORDER_MARK = 0xfeff,
	HIGH_SURROGATE = 0xd800,
	LOW_SURROGATE = 0xdc00,
	SURROGATE_MASK = 0xfc00,
};

enum text_encoding {
	ENCODING_UTF8,
	ENCODING_UTF16_LITTLE,
	ENCODING_UTF16_BIG,
};

/* Without a mark, UTF-16 shows in the zero half of its first character, which is ASCII. */
static enum text_encoding detect_encoding(struct span contents)
{
	if (contents.length < 2)
		return ENCODING_UTF8;
	if (span_starts_with(contents, "\xff\xfe") || (contents.data[0] && !contents.data[1]))
		return ENCODING_UTF16_LITTLE;
	if (span_starts_with(contents, "\xfe\xff") || (!contents.data[0] && contents.data[1]))
		return ENCODING_UTF16_BIG;
	return ENCODING_UTF8;
}

static uint32_t utf16_unit(const char *data, enum text_encoding encoding)
{
	uint32_t first = (unsigned char)data[0];
	uint32_t second = (unsigned char)data[1];
	return encoding == ENCODING_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static size_t utf16_decode(struct span text, enum text_encoding encoding, uint32_t *codepoint)
{
	*codepoint = REPLACEMENT_CHARACTER;
	if (text.length < 2)
		return text.length;
	uint32_t unit = utf16_unit(text.data, encoding);
	uint32_t next = text.length >= 4 ? utf16_unit(text.data + 2, encoding) : 0;
	uint32_t kind = unit & SURROGATE_MASK;
	if (kind == HIGH_SURROGATE && (next & SURROGATE_MASK) == LOW_SURROGATE) {
		*codepoint = 0x10000 + ((unit - HIGH_SURROGATE) << 10) + (next - LOW_SURROGATE);
		return 4;
	}
	if (kind != HIGH_SURROGATE && kind != LOW_SURROGATE)
		*codepoint = unit;
	return 2;
}

static uint32_t plain_form(uint32_t codepoint)
{
	switch (codepoint) {
	case '\r':
		return '\n';
	case '\0':
		return REPLACEMENT_CHARACTER;
	case NO_BREAK_SPACE:
		return ' ';
	default:
		return codepoint;
	}
}

void plain_text_decode(struct buffer *out, struct span contents)
{
	enum text_encoding encoding = detect_encoding(contents);
	uint32_t previous = 0;
	while (contents.length > 0) {
		uint32_t codepoint;
		size_t length = encoding == ENCODING_UTF8
		                        ? utf8_decode(contents, &codepoint)
		                        : utf16_decode(contents, encoding, &codepoint);
		contents = span_after(contents, length);
		if (codepoint != BYTE_ORDER_MARK && !(codepoint == '\n' && previous == '\r')) {
			char bytes[UTF8_MAX_LENGTH];
			buffer_append(out, bytes, utf8_write(plain_form(codepoint), bytes));
		}
		previous = codepoint;
	}
}

bool plain_text_next_line(struct span *text, struct span *line)
{
	if (text->length == 0)
		return false;
	const char *end = memchr(text->data, '\n', text->length);
	*line = span_first(*text, end ? (size_t)(end - text->data) : text->length);
	*text = span_after(*text, line->length + 1);
	return true;
}
