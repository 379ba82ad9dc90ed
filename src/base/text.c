#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum {
	SUGGEST_MAX_LENGTH = 64
};

size_t utf8_decode(struct span text, uint32_t *codepoint)
{
	utf8proc_int32_t decoded = 0;
	struct span head = span_first(text, UTF8_MAX_LENGTH);
	utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)head.data,
	                                           (utf8proc_ssize_t)head.length, &decoded);
	*codepoint = length > 0 ? (uint32_t)decoded : REPLACEMENT_CHARACTER;
	return length > 0 ? (size_t)length : 1;
}

size_t utf8_write(uint32_t codepoint, char out[UTF8_MAX_LENGTH])
{
	if (codepoint > 0x10ffff || !utf8proc_codepoint_valid((utf8proc_int32_t)codepoint))
		codepoint = REPLACEMENT_CHARACTER;
	return (size_t)utf8proc_encode_char((utf8proc_int32_t)codepoint, (utf8proc_uint8_t *)out);
}

void utf8_append(struct buffer *out, uint32_t codepoint)
{
	buffer_commit(out, utf8_write(codepoint, buffer_reserve(out, UTF8_MAX_LENGTH)));
}

static bool is_invalid_byte(uint32_t codepoint, size_t length)
{
	return codepoint == REPLACEMENT_CHARACTER && length == 1;
}

bool utf8_valid(struct span text)
{
	while (text.length > 0) {
		uint32_t codepoint = 0;
		size_t length = utf8_decode(text, &codepoint);
		if (is_invalid_byte(codepoint, length))
			return false;
		text = span_after(text, length);
	}
	return true;
}

bool codepoint_is_control(uint32_t codepoint)
{
	return codepoint < 0x20 || (codepoint >= 0x7f && codepoint <= 0x9f) ||
	       (codepoint >= 0x2028 && codepoint <= 0x202e) ||
	       (codepoint >= 0x2066 && codepoint <= 0x2069);
}

static void append_escape(struct buffer *out, uint32_t codepoint)
{
	if (codepoint == '\n')
		buffer_append_text(out, "\\n");
	else if (codepoint == '\r')
		buffer_append_text(out, "\\r");
	else if (codepoint == '\t')
		buffer_append_text(out, "\\t");
	else
		buffer_printf(out, codepoint < 0x80 ? "\\x%02x" : "\\u%04x", codepoint);
}

void text_append_printable(struct buffer *out, struct span text)
{
	while (text.length > 0) {
		uint32_t codepoint = 0;
		size_t length = utf8_decode(text, &codepoint);
		if (is_invalid_byte(codepoint, length))
			buffer_printf(out, "\\x%02x", (unsigned char)text.data[0]);
		else if (codepoint_is_control(codepoint))
			append_escape(out, codepoint);
		else
			buffer_append(out, text.data, length);
		text = span_after(text, length);
	}
}

char *text_printable(const char *text)
{
	struct buffer printable = {0};
	text_append_printable(&printable, span_of(text));
	return buffer_take(&printable);
}

void text_copy_printable(char *out, size_t size, struct span text)
{
	static const char ellipsis[] = "...";
	struct buffer printable = {0};
	text_append_printable(&printable, span_first(text, size + UTF8_MAX_LENGTH));
	if (printable.length >= size) {
		bool marked = size >= sizeof(ellipsis);
		size_t kept = marked ? size - sizeof(ellipsis) : 0;
		while (kept > 0 && (buffer_text(&printable)[kept] & 0xc0) == 0x80)
			kept--;
		buffer_truncate(&printable, kept);
		buffer_append_text(&printable, marked ? ellipsis : "");
	}
	memcpy(out, buffer_text(&printable), printable.length + 1);
	buffer_finish(&printable);
}

bool text_equals(const char *left, const char *right)
{
	return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool same_letter(char left, char right)
{
	return tolower((unsigned char)left) == tolower((unsigned char)right);
}

static size_t least(size_t left, size_t right)
{
	return left < right ? left : right;
}

/* Edit distance, in which swapping two neighbours is one slip. */
static size_t count_slips(struct span typed, struct span meant)
{
	size_t slips[SUGGEST_MAX_LENGTH + 1][SUGGEST_MAX_LENGTH + 1] = {{0}};
	for (size_t i = 0; i <= typed.length; i++) {
		for (size_t j = 0; j <= meant.length; j++) {
			if (i == 0 || j == 0) {
				slips[i][j] = i + j;
				continue;
			}
			bool differs = !same_letter(typed.data[i - 1], meant.data[j - 1]);
			size_t best = least(slips[i - 1][j - 1] + differs,
			                    least(slips[i - 1][j], slips[i][j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(typed.data[i - 1], meant.data[j - 2]) &&
			    same_letter(typed.data[i - 2], meant.data[j - 1]))
				best = least(best, slips[i - 2][j - 2] + 1);
			slips[i][j] = best;
		}
	}
	return slips[typed.length][meant.length];
}

const char *text_suggest(const char *word, const char *const *candidates)
{
	struct span typed = span_first(span_of(word), SUGGEST_MAX_LENGTH);
	size_t allowed = typed.length <= 4 ? 1 : 2;
	size_t fewest = allowed + 1;
	const char *best = NULL;
	for (; typed.length > 0 && *candidates; candidates++) {
		struct span meant = span_first(span_of(*candidates), SUGGEST_MAX_LENGTH);
		size_t slips = count_slips(typed, meant);
		if (typed.length >= 2 && strncasecmp(*candidates, word, typed.length) == 0)
			slips = least(slips, allowed);
		/* A word with nothing of the other in it is no slip, however short. */
		if (slips < fewest && (slips < typed.length || slips < meant.length)) {
			fewest = slips;
			best = *candidates;
		}
	}
	return best;
}
