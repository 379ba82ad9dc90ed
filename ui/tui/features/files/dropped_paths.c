#include "tui/features/files/dropped_paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/encoding.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/words.h"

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
	valid = valid && strlen(buffer_text(&path)) == path.length &&
	        strspn(buffer_text(&path), "~/.") < path.length;
	char *name = path_expand_home(buffer_text(&path));
	struct stat status;
	valid = valid && name[0] == '/' && stat(name, &status) == 0 &&
	        (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
	if (valid)
		strv_push(paths, name);
	free(name);
	buffer_finish(&path);
	return valid;
}

bool dropped_paths_are_possible(struct span text)
{
	text = span_trim(text);
	return text.length > 0 && text.length <= LONGEST_DROP && strchr("/~f'\"\\", text.data[0]);
}

bool dropped_paths_parse(struct span text, struct strv *paths)
{
	text = span_trim(text);
	if (!dropped_paths_are_possible(text))
		return false;
	/* Some terminals quote nothing, not even spaces. */
	if (add_if_it_exists(paths, text))
		return true;
	struct strv words = {0};
	bool valid = words_split(text, &words) && words.count <= MOST_PATHS;
	for (size_t i = 0; valid && i < words.count; i++)
		valid = add_if_it_exists(paths, span_of(words.items[i]));
	strv_finish(&words);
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
