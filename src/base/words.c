#include "base/words.h"

#include <ctype.h>
#include <string.h>

static bool take_word(struct span *text, struct buffer *word)
{
	char quote = 0;
	size_t i = 0;
	for (; i < text->length && (quote || !isspace((unsigned char)text->data[i])); i++) {
		char byte = text->data[i];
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
		valid = take_word(&line, &word);
		strv_push(words, buffer_text(&word));
		buffer_finish(&word);
	}
	return valid;
}
