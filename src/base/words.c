#include "base/words.h"

#include <ctype.h>
#include <string.h>

static bool take_word(struct span *text, struct buffer *word, bool in_chain)
{
	char quote = 0;
	size_t i = 0;
	for (; i < text->length && (quote || !isspace((unsigned char)text->data[i])); i++) {
		char byte = text->data[i];
		if (in_chain && !quote && byte == ';')
			break;
		if (byte == '\\' && quote != '\'' && i + 1 < text->length)
			buffer_append_byte(word, text->data[++i]);
		else if (quote && byte == quote)
			quote = 0;
		else if (!quote && (byte == '\'' || byte == '"'))
			quote = byte;
		else
			buffer_append_byte(word, byte);
	}
	*text = span_trim(span_after(*text, i));
	return quote == 0;
}

bool words_split(struct span line, struct strv *words)
{
	bool valid = strnlen(line.data, line.length) == line.length;
	for (line = span_trim(line); valid && line.length > 0;) {
		struct buffer word = {0};
		valid = take_word(&line, &word, false);
		strv_push(words, buffer_text(&word));
		buffer_finish(&word);
	}
	return valid;
}

bool words_take_command(struct span *line, struct strv *words)
{
	bool valid = true;
	*line = span_trim(*line);
	while (valid && line->length > 0 && line->data[0] != ';' && line->data[0] != '#') {
		struct buffer word = {0};
		valid = take_word(line, &word, true);
		strv_push(words, buffer_text(&word));
		buffer_finish(&word);
	}
	*line = span_trim(span_after(*line, span_starts_with(*line, ";")));
	if (span_starts_with(*line, "#"))
		line->length = 0;
	return valid;
}

void words_quote_always(struct buffer *line, const char *word)
{
	buffer_append_byte(line, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buffer_append_text(line, "'\\''");
		else
			buffer_append_byte(line, *word);
	}
	buffer_append_byte(line, '\'');
}

void words_quote(struct buffer *line, const char *word)
{
	if (word[0] && !word[strcspn(word, " \t\n\v\f\r'\"\\;#$`&|<>()*?[]{}~!")])
		buffer_append_text(line, word);
	else
		words_quote_always(line, word);
}
