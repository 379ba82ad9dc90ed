#include "store/config_syntax.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "store/plain_text.h"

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
	struct span rest;
	if (!plain_text_split_quoted(*text, word, &rest))
		return false;
	if (span_starts_with(rest, ","))
		rest = span_after(rest, 1);
	if (!ends_word(rest) && !starts_comment(rest))
		return false;
	*text = rest;
	return true;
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

static void set_name(struct config_line *line, struct span written)
{
	written = span_first(span_trim(written), sizeof(line->name) - 1);
	for (size_t i = 0; i < written.length; i++) {
		char letter = written.data[i];
		line->name[i] = strchr("_ ", letter) ? '-' : (char)tolower((unsigned char)letter);
	}
}

/*
 * Not an INI library: those report only a file's first mistake, know no quotes, and join an
 * indented line to the one before.
 */
void config_line_parse(struct config_line *line, struct span text)
{
	*line = (struct config_line){.kind = LINE_BLANK};
	text = span_trim(text);
	if (text.length == 0 || starts_comment(text))
		return;

	bool is_section = text.data[0] == '[';
	size_t end = 0;
	while (end < text.length && !strchr(is_section ? "]" : "=:", text.data[end]))
		end++;
	struct span rest = span_trim(span_after(text, end + 1));
	set_name(line, span_after(span_first(text, end), is_section));
	line->value = rest;
	line->kind = is_section ? LINE_SECTION : LINE_SETTING;
	if (end == text.length || !line->name[0] ||
	    (is_section && rest.length > 0 && !starts_comment(rest)))
		line->kind = LINE_MALFORMED;
	else if (!is_section)
		split_value(&line->words, rest);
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

void config_split_items(struct strv *items, struct span value)
{
	split_words(items, value, true);
	config_drop_commas(items);
}

bool config_parse_switch(const char *text, bool *on)
{
	static const char *const off_then_on[] = {"off", "on",  "false", "true",
	                                          "no",  "yes", "0",     "1"};
	for (size_t i = 0; i < COUNT_OF(off_then_on); i++) {
		if (strcasecmp(text, off_then_on[i]) == 0) {
			*on = i % 2 == 1;
			return true;
		}
	}
	return false;
}
