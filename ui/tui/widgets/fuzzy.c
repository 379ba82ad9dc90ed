#include "tui/widgets/fuzzy.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>
#include <utf8proc.h>

#include "base/width.h"

enum {
	LETTER_SCORE = 16,
	RUN_BONUS = 14,
	WORD_START_BONUS = 12,
	TEXT_START_BONUS = 6,
	LONGEST_COUNTED_GAP = 6,
	MOST_STARTS = 16,
	/* Between equal matches the shorter text wins, by less than any of the above. */
	LENGTH_STEPS = 64,
};

struct word {
	struct span letters;
	bool exact_case;
};

static size_t read_letter(struct span text, bool exact_case, uint32_t *letter)
{
	unsigned char byte = (unsigned char)text.data[0];
	if (byte < 0x80) {
		*letter = !exact_case && byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
		return 1;
	}
	size_t length = utf8_decode(text, letter);
	if (!exact_case)
		*letter = (uint32_t)utf8proc_tolower((utf8proc_int32_t)*letter);
	return length;
}

/* Takes the next word from `pattern`. False if there is none. */
static bool take_word(const char **pattern, struct word *word)
{
	*pattern += strspn(*pattern, " ");
	*word = (struct word){.letters = {*pattern, strcspn(*pattern, " ")}};
	*pattern += word->letters.length;
	for (struct span rest = word->letters; rest.length > 0;) {
		uint32_t letter, folded;
		read_letter(rest, true, &letter);
		rest = span_after(rest, read_letter(rest, false, &folded));
		word->exact_case |= letter != folded;
	}
	return word->letters.length > 0;
}

static int place_bonus(struct span text, size_t at)
{
	if (at == 0)
		return WORD_START_BONUS + TEXT_START_BONUS;
	unsigned char before = (unsigned char)text.data[at - 1];
	bool boundary = (before < 0x80 && !isalnum(before)) ||
	                (islower(before) && isupper((unsigned char)text.data[at]));
	return boundary ? WORD_START_BONUS : 0;
}

/* Takes each letter at its first chance from `*start`, which moves to the first one taken. */
static int match_from(struct word word, struct span text, size_t *start, bool *marks)
{
	int score = 0;
	size_t at = *start;
	for (struct span rest = word.letters; rest.length > 0;) {
		uint32_t wanted, letter;
		rest = span_after(rest, read_letter(rest, true, &wanted));
		size_t from = at;
		size_t length = 0;
		do {
			at += length;
			if (at >= text.length)
				return 0;
			length = read_letter((struct span){text.data + at, text.length - at},
			                     word.exact_case, &letter);
		} while (letter != wanted);
		if (score == 0)
			*start = at;
		else
			score += at == from ? RUN_BONUS : -(int)MIN(at - from, LONGEST_COUNTED_GAP);
		score += LETTER_SCORE + place_bonus(text, at);
		if (marks)
			marks[at] = true;
		at += length;
	}
	return score;
}

static int match_word(struct word word, struct span text, bool *marks)
{
	int best = 0;
	size_t best_start = 0;
	size_t start = 0;
	for (int tries = 0; tries < MOST_STARTS; tries++, start++) {
		int score = match_from(word, text, &start, NULL);
		if (score == 0)
			break;
		if (score > best) {
			best = score;
			best_start = start;
		}
	}
	if (best > 0 && marks)
		match_from(word, text, &best_start, marks);
	return best;
}

/* `marks`, if given, has a place for each byte of the text. */
static int match(const char *pattern, struct span text, bool *marks)
{
	int total = 0;
	for (struct word word; take_word(&pattern, &word);) {
		int score = match_word(word, text, marks);
		if (score == 0)
			return 0;
		total += score;
	}
	return total == 0 ? 1 : total * LENGTH_STEPS - (int)MIN(text.length, LENGTH_STEPS - 1);
}

int fuzzy_score(const char *pattern, const char *text)
{
	return match(pattern, span_of(text), NULL);
}

static void pick_out(struct area area, int col, struct style style, const char *pattern,
                     struct span text)
{
	bool *marks = xcalloc(text.length + 1, sizeof(*marks));
	match(pattern, text, marks);
	for (size_t at = 0; at < text.length && col < area.cols;) {
		int width;
		size_t length = grapheme_next(span_after(text, at), &width);
		if (marks[at])
			area_highlight(area_part(area, col, 0, width, 1), style);
		at += length;
		col += width;
	}
	free(marks);
}

int fuzzy_draw(struct area area, int col, const struct theme *theme, struct style style,
               const char *pattern, const char *text)
{
	int end = area_text_fitted(area, col, 0, style, text);
	if (pattern && *pattern) {
		char *printable = text_printable(text);
		pick_out(area, col, theme->key, pattern, span_of(printable));
		free(printable);
	}
	return end;
}
