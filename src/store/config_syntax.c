#include "store/config_syntax.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

/* Word processors and web pages turn the first two pairs into the others. */
static const struct {
	const char *open, *close;
} quotes[] = {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};

static bool starts_comment(struct span text)
{
	return span_starts_with(text, "#") || span_starts_with(text, ";");
}

static bool ends_word(struct span rest)
{
	return rest.length == 0 || isspace((unsigned char)rest.data[0]);
}

/* A quote with no partner is an ordinary character, since `"` is also the name of a key. */
static bool take_quoted_word(struct span *text, struct span *word)
{
	for (size_t i = 0; i < COUNT_OF(quotes); i++) {
		if (!span_starts_with(*text, quotes[i].open))
			continue;
		struct span inside = span_after(*text, strlen(quotes[i].open));
		size_t close_length = strlen(quotes[i].close);
		const char *close =
			memmem(inside.data, inside.length, quotes[i].close, close_length);
		if (!close)
			return false;
		size_t length = (size_t)(close - inside.data);
		struct span rest = span_after(inside, length + close_length);
		if (span_starts_with(rest, ","))
			rest = span_after(rest, 1);
		if (!ends_word(rest) && !starts_comment(rest))
			return false;
		*word = span_first(inside, length);
		*text = rest;
		return true;
	}
	return false;
}

static void take_bare_word(struct span *text, struct span *word)
{
	size_t length = 0;
	while (!ends_word(span_after(*text, length)))
		length++;
	*word = span_first(*text, length);
	*text = span_after(*text, length);
}

static void split_words(struct strv *words, struct span text, bool has_comments)
{
	for (text = span_trim(text); text.length > 0; text = span_trim(text)) {
		if (has_comments && starts_comment(text))
			return;
		struct span word;
		if (!take_quoted_word(&text, &word))
			take_bare_word(&text, &word);
		if (word.length > 0)
			strv_pushf(words, "%.*s", (int)word.length, word.data);
	}
}

/* Many people quote every value, so `"zsh -l"` is two words, as `zsh -l` is. */
static void split_value(struct strv *words, struct span value)
{
	struct strv outer = {0};
	split_words(&outer, value, true);
	if (outer.count != 1) {
		*words = outer;
		return;
	}
	split_words(words, span_of(outer.items[0]), false);
	strv_finish(&outer);
}

static int on_name(void *context, const char *section, const char *name, const char *value)
{
	struct config_line *line = context;
	struct span written = span_trim(span_of(line->kind == LINE_SECTION ? section : name));
	written = span_first(written, sizeof(line->name) - 1);
	for (size_t i = 0; i < written.length; i++) {
		char letter = written.data[i];
		line->name[i] = strchr("_ ", letter) ? '-' : (char)tolower((unsigned char)letter);
	}
	return written.length > 0;
}

/*
 * inih is given one line at a time, and no values: it reports only a file's first mistake, cuts
 * lines at 200 bytes, knows no quotes, and joins an indented line to the one before.
 */
void config_line_parse(struct config_line *line, struct span text)
{
	*line = (struct config_line){.kind = LINE_BLANK};
	text = span_trim(text);
	if (text.length == 0 || starts_comment(text))
		return;

	char *whole = xstrndup(text.data, text.length);
	bool is_section = whole[0] == '[';
	size_t head_length = strcspn(whole, is_section ? "]" : "=:") + 1;
	struct span rest = span_trim(span_after(text, head_length));
	/* inih tells of a section only with a setting in it. */
	char *head = xasprintf("%.*s%s", (int)head_length, whole, is_section ? "\nany=" : "");

	line->kind = is_section ? LINE_SECTION : LINE_SETTING;
	if (head_length >= INI_MAX_LINE / 2 || ini_parse_string(head, on_name, line) != 0 ||
	    (is_section && rest.length > 0 && !starts_comment(rest)))
		line->kind = LINE_MALFORMED;
	else if (!is_section)
		split_value(&line->words, rest);
	free(head);
	free(whole);
}

void config_drop_commas(struct strv *keys)
{
	for (size_t i = 0; i + 1 < keys->count; i++) {
		char *key = keys->items[i];
		size_t length = strlen(key);
		bool comma_is_key = length == 1 || (length > 2 && strchr("-+", key[length - 2]));
		if (key[length - 1] == ',' && !comma_is_key)
			key[length - 1] = '\0';
	}
}
