#include "tui/features/files/dropped_paths.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "base/encoding.h"
#include "base/text.h"

enum {
	LONGEST_DROP = 32 * 1024,
	MOST_PATHS = 200,
};

static bool add_if_it_exists(struct strv *paths, struct span word)
{
	static const char *const schemes[] = {"file://localhost/", "file:///"};
	struct buffer path = {0};
	bool valid = true;
	for (size_t i = 0; i < COUNT_OF(schemes) && path.length == 0; i++) {
		if (span_starts_with(word, schemes[i]))
			valid = percent_decode(&path, span_after(word, strlen(schemes[i]) - 1));
	}
	if (valid && path.length == 0)
		buffer_append_span(&path, word);
	const char *name = buffer_text(&path);
	struct stat status;
	valid = valid && name[0] == '/' && strspn(name, "/.") < path.length &&
	        strlen(name) == path.length && stat(name, &status) == 0 &&
	        (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
	if (valid)
		strv_push(paths, name);
	buffer_finish(&path);
	return valid;
}

/* Takes one word from `text`, as a shell reads it. False if a quote is left open. */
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

bool dropped_paths_parse(struct span text, struct strv *paths)
{
	text = span_trim(text);
	if (text.length == 0 || text.length > LONGEST_DROP)
		return false;
	/* Some terminals quote nothing, not even spaces. */
	if (add_if_it_exists(paths, text))
		return true;
	bool valid = true;
	while (valid && text.length > 0) {
		struct buffer word = {0};
		valid = paths->count < MOST_PATHS && take_word(&text, &word) &&
		        add_if_it_exists(paths, buffer_span(&word));
		buffer_finish(&word);
	}
	if (!valid)
		strv_finish(paths);
	return valid;
}

void shell_word_append(struct buffer *out, const char *path)
{
	for (struct span rest = span_of(path); rest.length > 0;) {
		uint32_t character;
		size_t length = utf8_decode(rest, &character);
		if (codepoint_is_control(character) || (character >= 0x80 && length == 1)) {
			for (size_t i = 0; i < length; i++)
				buffer_printf(out, "$'\\%03o'", (unsigned char)rest.data[i]);
		} else {
			if (character < 0x80 && !isalnum((int)character) &&
			    !strchr("/._-+,:@", (int)character))
				buffer_append_byte(out, '\\');
			buffer_append(out, rest.data, length);
		}
		rest = span_after(rest, length);
	}
}
