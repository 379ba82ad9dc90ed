#include "tui/features/review/diff_text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	TAB_COLS = 4,
	/* Comparing words takes a step for each pair. Past these, all that may differ is marked. */
	MOST_PAIRS_IN_BLOCK = 250000,
	MOST_PAIRS_IN_FILE = 4000000,
	/* A line with more of its words changed is a new line, in which marks would be noise. */
	MOST_CHANGED_PERCENT = 70,
};

void diff_text_finish(struct diff_text *diff)
{
	buffer_finish(&diff->text);
	buffer_finish(&diff->marks);
	free(diff->lines);
	free(diff->hunks);
	*diff = (struct diff_text){0};
}

struct span diff_text_line(const struct diff_text *diff, size_t line)
{
	return (struct span){buffer_text(&diff->text) + diff->lines[line].start,
	                     diff->lines[line].length};
}

static void add_line(struct diff_text *diff, struct diff_line line, struct span bytes)
{
	line.start = diff->text.length;
	while (bytes.length > 0) {
		uint32_t codepoint;
		struct span character = span_first(bytes, utf8_decode(bytes, &codepoint));
		size_t start = diff->text.length;
		if (codepoint == '\t')
			buffer_append(&diff->text, "    ",
			              TAB_COLS - (start - line.start) % TAB_COLS);
		else
			text_append_printable(&diff->text, character);
		size_t length = diff->text.length - start;
		bool is_spelled = codepoint != '\t' && length != character.length;
		memset(buffer_reserve(&diff->marks, length), is_spelled ? MARK_SPELLED : 0, length);
		buffer_commit(&diff->marks, length);
		bytes = span_after(bytes, character.length);
	}
	line.length = diff->text.length - line.start;
	diff->lines = xgrow(diff->lines, &diff->capacity, diff->count + 1, sizeof(line));
	diff->lines[diff->count++] = line;
}

void diff_text_add_remark(struct diff_text *diff, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	add_line(diff, (struct diff_line){'!'}, span_of(text));
	free(text);
}

/* The words of a run of lines that have the same sign. A word may also be blanks, or one symbol. */
struct diff_words {
	struct span *items;
	size_t count, capacity;
};

static int kind_of(char byte)
{
	bool is_letter = isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
	return is_letter ? 'a' : byte == ' ' ? ' ' : 0;
}

/* Returns the line after the run. */
static size_t take_words(const struct diff_text *diff, size_t line, char sign,
                         struct diff_words *words)
{
	words->count = 0;
	for (; line < diff->count && diff->lines[line].sign == sign; line++) {
		for (struct span rest = diff_text_line(diff, line); rest.length > 0;) {
			size_t length = 1;
			int kind = kind_of(rest.data[0]);
			while (kind && length < rest.length && kind_of(rest.data[length]) == kind)
				length++;
			words->items = xgrow(words->items, &words->capacity, words->count + 1,
			                     sizeof(rest));
			words->items[words->count++] = span_first(rest, length);
			rest = span_after(rest, length);
		}
	}
	return line + (line < diff->count && diff->lines[line].sign == '\\');
}

static bool is_same(struct span left, struct span right)
{
	return left.length == right.length && memcmp(left.data, right.data, left.length) == 0;
}

static void mark(struct diff_text *diff, struct span word)
{
	char *marks = diff->marks.data + (word.data - diff->text.data);
	for (size_t i = 0; i < word.length; i++)
		marks[i] |= MARK_CHANGED;
}

/* Marks the words that are not in the longest sequence that both sides have. */
static void compare(struct diff_text *diff, struct diff_words old, struct diff_words new,
                    size_t *pairs_left)
{
	size_t first = 0;
	while (first < MIN(old.count, new.count) && is_same(old.items[first], new.items[first]))
		first++;
	while (first < MIN(old.count, new.count) &&
	       is_same(old.items[old.count - 1], new.items[new.count - 1])) {
		old.count--;
		new.count--;
	}
	const struct span *left = old.items + first, *right = new.items + first;
	size_t rows = old.count - first, cols = new.count - first, row = 0, col = 0;
	if ((rows + 1) * (cols + 1) <= MIN(*pairs_left, MOST_PAIRS_IN_BLOCK)) {
		size_t stride = cols + 1;
		*pairs_left -= (rows + 1) * stride;
		uint16_t *common = xcalloc((rows + 1) * stride, sizeof(*common));
		for (size_t i = rows; i-- > 0;)
			for (size_t j = cols; j-- > 0;) {
				uint16_t *at = &common[i * stride + j];
				*at = is_same(left[i], right[j]) ? at[stride + 1] + 1
				                                 : MAX(at[stride], at[1]);
			}
		while (row < rows && col < cols) {
			const uint16_t *at = &common[row * stride + col];
			if (is_same(left[row], right[col])) {
				row++;
				col++;
			} else {
				mark(diff, at[stride] >= at[1] ? left[row++] : right[col++]);
			}
		}
		free(common);
	}
	while (row < rows)
		mark(diff, left[row++]);
	while (col < cols)
		mark(diff, right[col++]);
}

static void unmark_if_new(struct diff_text *diff, const struct diff_line *line)
{
	const char *text = diff->text.data;
	size_t words = 0, changed = 0, end = line->start + line->length;
	for (size_t i = line->start; i < end; i++) {
		int kind = kind_of(text[i]);
		if (kind == ' ' || (kind && i > line->start && kind == kind_of(text[i - 1])))
			continue;
		words++;
		changed += diff->marks.data[i] & MARK_CHANGED;
	}
	for (size_t i = line->start; changed * 100 > words * MOST_CHANGED_PERCENT && i < end; i++)
		diff->marks.data[i] &= ~MARK_CHANGED;
}

static void mark_changed_words(struct diff_text *diff)
{
	struct diff_words old = {0}, new = {0};
	size_t pairs_left = MOST_PAIRS_IN_FILE;
	for (size_t line = 0; line < diff->count;) {
		if (diff->lines[line].sign != '-') {
			line++;
			continue;
		}
		size_t end = take_words(diff, take_words(diff, line, '-', &old), '+', &new);
		if (old.count > 0 && new.count > 0)
			compare(diff, old, new, &pairs_left);
		while (line < end)
			unmark_if_new(diff, &diff->lines[line++]);
	}
	free(old.items);
	free(new.items);
}

static void add_hunk(struct diff_text *diff, const struct hunk *hunk)
{
	const struct hunk_range *range = &hunk->range;
	struct diff_line line = {'@', diff->hunk_count, range->old_start + !range->old_count,
	                         range->new_start + !range->new_count};
	diff->hunks[diff->hunk_count++] = *range;
	add_line(diff, line, hunk->heading);
	for (struct span rest = hunk->lines; rest.length > 0;) {
		const char *end = memchr(rest.data, '\n', rest.length);
		struct span bytes = end ? span_first(rest, (size_t)(end - rest.data)) : rest;
		line.sign = rest.data[0];
		add_line(diff, line, span_after(bytes, 1));
		line.old_number += line.sign == ' ' || line.sign == '-';
		line.new_number += line.sign == ' ' || line.sign == '+';
		rest = span_after(rest, bytes.length + 1);
	}
}

bool diff_text_add_hunks(struct diff_text *diff, const struct hunk *hunks, size_t count)
{
	size_t length = 0;
	for (size_t i = 0; i < count; i++)
		length += hunks[i].heading.length + hunks[i].lines.length;
	if (length > DIFF_TEXT_MAX_LENGTH)
		return false;
	diff->hunks = xcalloc(count + 1, sizeof(*diff->hunks));
	for (size_t i = 0; i < count; i++)
		add_hunk(diff, &hunks[i]);
	mark_changed_words(diff);
	return true;
}
