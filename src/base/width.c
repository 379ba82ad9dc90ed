#include "base/width.h"

#include <utf8proc.h>

#include "base/text.h"

enum {
	SOFT_HYPHEN = 0xad,
	FIRST_COMBINING_MARK = 0x300, /* of the common ones */
	LAST_COMBINING_MARK = 0x36f,
	ZERO_WIDTH_JOINER = 0x200d,
	EMOJI_SELECTOR = 0xfe0f,
};

static int property_width(uint32_t codepoint, const utf8proc_property_t *property)
{
	switch (property->boundclass) {
	case UTF8PROC_BOUNDCLASS_V:
	case UTF8PROC_BOUNDCLASS_T:
		return 0;
	case UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR:
	case UTF8PROC_BOUNDCLASS_PREPEND:
		return 1;
	default:
		break;
	}
	/* Programs count a spacing mark as a cell, because wcwidth() does. */
	if (property->category == UTF8PROC_CATEGORY_MC)
		return 1;
	/* Newer than the library's tables: emoji and ideographs are assigned in wide blocks. */
	if (property->category == UTF8PROC_CATEGORY_CN) {
		bool emoji = codepoint >= 0x1fa70 && codepoint <= 0x1faff;
		return emoji || (codepoint >= 0x20000 && codepoint <= 0x3fffd) ? 2 : 1;
	}
	return property->charwidth;
}

int codepoint_width(uint32_t codepoint)
{
	if (codepoint < FIRST_COMBINING_MARK)
		return codepoint >= 0xa0 || (codepoint >= ' ' && codepoint < 0x7f);
	return property_width(codepoint, utf8proc_get_property((int32_t)codepoint));
}

struct grapheme grapheme_start(uint32_t codepoint)
{
	if (codepoint < 0xa0)
		return (struct grapheme){.last = codepoint, .width = codepoint_width(codepoint)};
	if (codepoint >= FIRST_COMBINING_MARK && codepoint <= LAST_COMBINING_MARK)
		return (struct grapheme){.last = codepoint};
	const utf8proc_property_t *property = utf8proc_get_property((int32_t)codepoint);
	return (struct grapheme){
		.last = codepoint,
		.width = codepoint == SOFT_HYPHEN ? 1 : property_width(codepoint, property),
		.emoji = property->boundclass == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC,
		.half_flag = property->boundclass == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR,
	};
}

static bool is_skin_tone(uint32_t codepoint)
{
	return codepoint >= 0x1f3fb && codepoint <= 0x1f3ff;
}

static bool is_keycap_base(uint32_t codepoint)
{
	return codepoint == '#' || codepoint == '*' || (codepoint >= '0' && codepoint <= '9');
}

/* Whether `next` makes one emoji of the two. */
static bool forms_emoji(const struct grapheme *grapheme, const struct grapheme *next)
{
	if (next->last == EMOJI_SELECTOR)
		return grapheme->emoji || is_keycap_base(grapheme->last);
	if (next->half_flag)
		return grapheme->half_flag;
	if (next->emoji)
		return grapheme->emoji && grapheme->last == ZERO_WIDTH_JOINER;
	return grapheme->emoji && is_skin_tone(next->last);
}

/*
 * Unicode's rules, but for one thing: outside emoji, a character that wcwidth() gives a cell keeps
 * that cell. Otherwise the cursor would not be where a shell editing Hindi or Thai believes it is.
 */
bool grapheme_extend(struct grapheme *grapheme, uint32_t codepoint)
{
	if (codepoint < 0xa0 || grapheme->width == 0)
		return false;
	struct grapheme next = grapheme_start(codepoint);
	if (forms_emoji(grapheme, &next))
		grapheme->width = 2;
	else if (next.width > 0 || codepoint_is_control(codepoint))
		return false;
	grapheme->last = codepoint;
	grapheme->half_flag = false;
	return true;
}

size_t grapheme_next(struct span text, int *width)
{
	uint32_t codepoint;
	size_t length = utf8_decode(text, &codepoint);
	struct grapheme grapheme = grapheme_start(codepoint);
	while (length < text.length) {
		size_t more = utf8_decode(span_after(text, length), &codepoint);
		if (!grapheme_extend(&grapheme, codepoint))
			break;
		length += more;
	}
	*width = grapheme.width;
	return length;
}

int text_width(struct span text)
{
	int total = 0;
	while (text.length > 0) {
		int width;
		text = span_after(text, grapheme_next(text, &width));
		total += width;
	}
	return total;
}

struct span text_head(struct span text, int cols)
{
	size_t length = 0;
	while (length < text.length) {
		int width;
		size_t more = grapheme_next(span_after(text, length), &width);
		if (width > cols)
			break;
		cols -= width;
		length += more;
	}
	return span_first(text, length);
}

struct span text_tail(struct span text, int cols)
{
	for (int excess = text_width(text) - cols; excess > 0 && text.length > 0;) {
		int width;
		text = span_after(text, grapheme_next(text, &width));
		excess -= width;
	}
	return text;
}

int text_append_fitted(struct buffer *out, struct span text, int cols, const char *ellipsis)
{
	struct span head = text_head(text, cols);
	struct span ending = {"", 0};
	if (head.length < text.length) {
		ending = text_head(span_of(ellipsis), cols);
		head = text_head(text, cols - text_width(ending));
	}
	buffer_append_span(out, head);
	buffer_append_span(out, ending);
	return text_width(head) + text_width(ending);
}
