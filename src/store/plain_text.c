#include "store/plain_text.h"

#include <iconv.h>
#include <string.h>

/* iconv takes the byte order from the mark itself. */
static const char *encoding_named_by_mark(struct span text)
{
	if (text.length >= 4 &&
	    (!memcmp(text.data, "\xff\xfe\0\0", 4) || !memcmp(text.data, "\0\0\xfe\xff", 4)))
		return "UTF-32";
	return span_starts_with(text, "\xff\xfe") || span_starts_with(text, "\xfe\xff") ? "UTF-16"
	                                                                                : NULL;
}

static bool convert(struct buffer *out, struct span text, const char *encoding)
{
	size_t size = 2 * text.length, room = size;
	char *to = buffer_reserve(out, size), *from = (char *)text.data;
	iconv_t converter = iconv_open("UTF-8", encoding);
	bool opened = converter != (iconv_t)-1; /* NOLINT(performance-no-int-to-ptr) */
	bool converted = opened && iconv(converter, &from, &text.length, &to, &room) == 0;
	buffer_commit(out, size - room);
	if (opened)
		iconv_close(converter);
	return converted;
}

/* In place, since the text may be a secret. */
static void normalize(struct buffer *text, size_t length)
{
	static const char *const pairs[][2] = {
		{"\r\n", "\n"}, {"\r", "\n"}, {"\u00a0", " "}, {"\ufeff", ""}};
	for (struct span rest = span_after(buffer_span(text), length); rest.length > 0;) {
		size_t i = 0;
		while (i < COUNT_OF(pairs) && !span_starts_with(rest, pairs[i][0]))
			i++;
		const char *plain = i < COUNT_OF(pairs) ? pairs[i][1] : rest.data;
		if (*plain)
			text->data[length++] = *plain;
		rest = span_after(rest, i < COUNT_OF(pairs) ? strlen(pairs[i][0]) : 1);
	}
	buffer_truncate(text, length);
}

bool plain_text_decode(struct buffer *out, struct span contents, struct error *error)
{
	size_t start = out->length;
	const char *encoding = encoding_named_by_mark(contents);
	if (!encoding)
		buffer_append_span(out, contents);
	if (encoding && !convert(out, contents, encoding)) {
		error_set(error, ERROR_USAGE, "it starts as %s, but does not go on as that",
		          encoding);
	} else if (memchr(buffer_text(out) + start, '\0', out->length - start)) {
		error_set(error, ERROR_USAGE,
		          "it holds NUL bytes, as UTF-16 with no byte-order mark does");
	} else {
		normalize(out, start);
		return true;
	}
	buffer_truncate(out, start);
	return error_advise(error, "save it as UTF-8");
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

bool plain_text_split_quoted(struct span text, struct span *inside, struct span *rest)
{
	/* Word processors and web pages turn the first two pairs into the others. */
	static const char *const quotes[][2] = {
		{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
	for (size_t i = 0; i < COUNT_OF(quotes); i++) {
		struct span after = span_after(text, strlen(quotes[i][0]));
		const char *close = span_starts_with(text, quotes[i][0])
		                            ? memmem(after.data, after.length, quotes[i][1],
		                                     strlen(quotes[i][1]))
		                            : NULL;
		if (close) {
			*inside = span_first(after, (size_t)(close - after.data));
			*rest = span_after(after, inside->length + strlen(quotes[i][1]));
			return true;
		}
	}
	return false;
}
