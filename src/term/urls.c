#include "term/urls.h"

#include <ctype.h>
#include <utf8proc.h>

#include "term/logical_line.h"
#include "term/storage/line_edit.h"

enum {
	MARGIN_SLACK = 2
};

struct url_finder {
	const struct terminal *terminal;
	struct buffer url; /* the one found last */
	void (*visit)(void *context, const char *url, struct range range);
	void *context;
};

static bool belongs_in_url(uint32_t character)
{
	if (character < 0x80)
		return character > ' ' && !strchr("\"<>\\`", (int)character);
	if (character >= GLYPH_CLUSTER)
		return false;
	utf8proc_category_t category = utf8proc_category(character);
	return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

/*
 * Programs that lay out their own text break a long URL with real line ends, and may indent the
 * rest and leave a margin as wide on the right. What follows a full row is taken as more of the URL
 * if that is all its row holds, and is neither a word nor a new URL.
 */
static bool is_broken_by_hand(const struct terminal *terminal, int64_t number)
{
	const struct line *line = terminal_line(terminal, number);
	int reach = line_visible_length(line);
	if (reach == 0 || !belongs_in_url(line->cells[reach - 1].glyph))
		return false;
	line = terminal_line(terminal, number + 1);
	int length = line_visible_length(line), indent = line_indent(line);
	if (reach < terminal_cols(terminal) - (indent > 0 ? indent + MARGIN_SLACK : 0))
		return false;
	bool is_word = length < reach;
	for (int col = indent; col < length; col++) {
		uint32_t glyph = line->cells[col].glyph;
		if (!belongs_in_url(glyph) ||
		    (glyph == ':' && line_cell(line, col + 1).glyph == '/'))
			return false;
		is_word &= glyph >= 0x80 || !strchr("0123456789/=&%_-", (int)glyph);
	}
	return !is_word && !(line->flags & LINE_PROMPT);
}

/* The length of "scheme://" or "mailto:" at the start of `text`, or 0. */
static size_t scheme_length(struct span text)
{
	enum {
		SCHEME_MAX_LENGTH = 16
	};
	size_t length = 0;
	while (length < text.length && length < SCHEME_MAX_LENGTH &&
	       (isalpha((uint8_t)text.data[length]) ||
	        (length > 0 && (isdigit((uint8_t)text.data[length]) || text.data[length] == '+'))))
		length++;
	if (length > 1 && span_starts_with(span_after(text, length), "://"))
		return length + strlen("://");
	return span_starts_with(text, "mailto:") ? strlen("mailto:") : 0;
}

/* A bracket that the URL did not open, and punctuation at its end, belong to the sentence. */
static size_t url_length(struct span text, size_t scheme)
{
	size_t length = scheme;
	for (int depth = 0; length < text.length;) {
		uint32_t character;
		size_t size = utf8_decode(span_after(text, length), &character);
		depth += character == '(' || character == '[' || character == '{';
		depth -= character == ')' || character == ']' || character == '}';
		if (depth < 0 || !belongs_in_url(character))
			break;
		length += size;
	}
	while (length > scheme && strchr(".,;:!?'*|", text.data[length - 1]))
		length--;
	return length > scheme ? length : 0;
}

/* Returns the length of what starts at `at`, having put its URL in the finder; or 0. */
static size_t match_at(struct url_finder *finder, const struct logical_line *logical, size_t at)
{
	struct span text = span_after(buffer_span(&logical->text), at);
	uint32_t link = logical->bytes[at].link;
	const char *target = terminal_link(finder->terminal, link);
	size_t length = 0;
	if (target) {
		while (length < text.length && logical->bytes[at + length].link == link)
			length++;
		buffer_append_text(&finder->url, target);
	} else if (scheme_length(text) > 0) {
		length = url_length(text, scheme_length(text));
		buffer_append(&finder->url, text.data, length);
	}
	return length;
}

static bool find_url(void *context, const struct logical_line *logical, size_t *start, size_t *end)
{
	struct url_finder *finder = context;
	buffer_truncate(&finder->url, 0);
	for (; *start < logical->text.length; ++*start) {
		*end = *start + match_at(finder, logical, *start);
		if (*end > *start)
			return true;
	}
	return false;
}

static void pass_on(void *context, struct range range)
{
	const struct url_finder *finder = context;
	finder->visit(finder->context, buffer_text(&finder->url), range);
}

void urls_each(const struct terminal *terminal, int64_t first, int count,
               void (*visit)(void *context, const char *url, struct range range), void *context)
{
	struct url_finder finder = {.terminal = terminal, .visit = visit, .context = context};
	struct logical_line logical = {.continues = is_broken_by_hand};
	logical_line_each(&logical, terminal, first, count, find_url, pass_on, &finder);
	logical_line_finish(&logical);
	buffer_finish(&finder.url);
}
