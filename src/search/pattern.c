#include "search/pattern.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "search/re2_binding.h"

struct pattern {
	struct re2_regex *regex;
	atomic_int owners;
};

/* Where RE2 spells something otherwise than POSIX does, or would know only ASCII. */
struct respelling {
	const char *posix, *re2;
};

static const struct respelling outside_brackets[] = {
	{"\\w", "[\\pL\\pN_]"}, {"\\W", "[^\\pL\\pN_]"}, {"\\<", "\\b"}, {"\\>", "\\b"}, {0},
};
static const struct respelling inside_brackets[] = {
	{"[:alpha:]", "\\pL"},
	{"[:alnum:]", "\\pL\\pN"},
	{"[:lower:]", "\\p{Ll}"},
	{"[:upper:]", "\\p{Lu}"},
	/* POSIX reads a backslash in brackets as itself, but with these letters people mean the
           class. */
	{"\\w", "\\pL\\pN_"},
	{"\\d", "\\d"},
	{"\\s", "\\s"},
	{"\\", "\\\\"},
	{0},
};

/* Copies one respelled part, or else `length` bytes. Returns what follows. */
static const char *copy_part(const char *source, size_t length, const struct respelling *table,
                             struct buffer *out)
{
	for (; table->posix; table++) {
		if (strncmp(source, table->posix, strlen(table->posix)) == 0) {
			buffer_append_text(out, table->re2);
			return source + strlen(table->posix);
		}
	}
	buffer_append(out, source, length);
	return source + length;
}

/* Copies a bracket expression up to its closing bracket, and returns where that is. */
static const char *copy_brackets(const char *source, struct buffer *out)
{
	size_t opening = 1 + (source[1] == '^');
	opening += source[opening] == ']';
	buffer_append(out, source, opening);
	for (source += opening; *source && *source != ']';) {
		const char *class_end = strncmp(source, "[:", 2) == 0 ? strstr(source, ":]") : NULL;
		source = copy_part(source, class_end ? class_end + 2 - source : 1, inside_brackets,
		                   out);
	}
	return source;
}

static void translate(const char *source, struct buffer *out)
{
	for (int groups = 0; *source;) {
		if (*source == ')' && groups == 0)
			buffer_append_byte(out, '\\'); /* it closes nothing, so it is itself */
		else
			groups += (*source == '(') - (*source == ')');
		size_t length = source[0] == '\\' && source[1] ? 2 : 1;
		source = *source == '[' ? copy_brackets(source, out)
		                        : copy_part(source, length, outside_brackets, out);
	}
}

struct pattern *pattern_create(const char *source, bool ignore_case, struct error *error)
{
	struct buffer translated = {0};
	translate(source, &translated);
	char reason[128];
	struct re2_regex *regex =
		re2_compile(buffer_text(&translated), ignore_case, reason, sizeof(reason));
	buffer_finish(&translated);
	if (!regex) {
		error_set(error, ERROR_USAGE, "not a regular expression: %s", reason);
		error_advise(error, "put a backslash before a character that is meant as itself");
		return NULL;
	}
	struct pattern *pattern = xcalloc(1, sizeof(*pattern));
	pattern->regex = regex;
	return pattern_share(pattern);
}

struct pattern *pattern_share(struct pattern *pattern)
{
	pattern->owners++;
	return pattern;
}

void pattern_release(struct pattern *pattern)
{
	if (!pattern || --pattern->owners > 0)
		return;
	re2_free(pattern->regex);
	free(pattern);
}

bool pattern_matches(const struct pattern *pattern, const char *line)
{
	size_t start = 0, end;
	return re2_find(pattern->regex, line, strlen(line), &start, &end);
}

bool pattern_find(const struct pattern *pattern, struct span line, size_t *start, size_t *end)
{
	while (*start < line.length &&
	       re2_find(pattern->regex, line.data, line.length, start, end)) {
		if (*end > *start)
			return true;
		if (*start < line.length)
			*start += utf8_decode(span_after(line, *start), &(uint32_t){0});
	}
	return false;
}
