#include "tree/filter.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "proto/entry.h"
#include "tree/name.h"

struct filter_rule {
	char *pattern;
	bool anchored; /* it is matched against the whole name, and not just its last part */
	bool only_directories;
	bool includes;
};

void filter_finish(struct filter *filter)
{
	for (size_t i = 0; i < filter->count; i++)
		free(filter->rules[i].pattern);
	free(filter->rules);
	*filter = (struct filter){0};
}

static void add_rule(struct filter *filter, struct span pattern, bool includes)
{
	struct filter_rule rule = {.includes = includes};
	while (pattern.length > 0 && pattern.data[pattern.length - 1] == '/') {
		rule.only_directories = true;
		pattern.length--;
	}
	if (pattern.length == 0)
		return;
	rule.anchored = memchr(pattern.data, '/', pattern.length) != NULL;
	if (pattern.data[0] == '/')
		pattern = span_after(pattern, 1);
	rule.pattern = xstrndup(pattern.data, pattern.length);
	filter->rules = xgrow(filter->rules, &filter->capacity, filter->count + 1, sizeof(rule));
	filter->rules[filter->count++] = rule;
}

static struct span without_line_end(struct span line)
{
	if (line.length > 0 && line.data[line.length - 1] == '\r')
		line.length--;
	while (line.length > 0 && line.data[line.length - 1] == ' ' &&
	       (line.length == 1 || line.data[line.length - 2] != '\\'))
		line.length--;
	return line;
}

void filter_add_file(struct filter *filter, struct span text)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	if (span_starts_with(text, byte_order_mark))
		text = span_after(text, strlen(byte_order_mark));
	while (text.length > 0) {
		const char *newline = memchr(text.data, '\n', text.length);
		struct span line = newline ? span_first(text, (size_t)(newline - text.data)) : text;
		text = span_after(text, line.length + 1);
		bool includes = span_starts_with(line, "!");
		if (!span_starts_with(line, "#"))
			add_rule(filter, without_line_end(span_after(line, includes)), includes);
	}
}

void filter_add_pattern(struct filter *filter, const char *pattern)
{
	/* People write "./build" for the one at the top. */
	size_t dot = span_starts_with(span_of(pattern), "./");
	add_rule(filter, span_of(pattern + dot), false);
}

/* Each line starts with "+" if it includes, and otherwise with "-". */
json_t *filter_to_json(const struct filter *filter)
{
	json_t *lines = json_array();
	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_rule *rule = &filter->rules[i];
		char *line =
			xasprintf("%c%s%s%s", rule->includes ? '+' : '-', rule->anchored ? "/" : "",
		                  rule->pattern, rule->only_directories ? "/" : "");
		json_array_append_new(lines, json_path(line));
		free(line);
	}
	return lines;
}

void filter_add_json(struct filter *filter, const json_t *lines)
{
	for (size_t i = 0; i < json_array_size(lines); i++) {
		char *line = json_path_value(json_array_get(lines, i));
		if (line)
			add_rule(filter, span_after(span_of(line), 1), line[0] == '+');
		free(line);
	}
}

static const char *next_part(const char *path)
{
	path += strcspn(path, "/");
	return *path ? path + 1 : path;
}

static bool is_double_star(const char *pattern)
{
	size_t stars = strspn(pattern, "*");
	return stars >= 2 && (pattern[stars] == '/' || pattern[stars] == '\0');
}

static bool part_matches(const char *pattern, const char *name, int flags)
{
	char *pattern_part = xstrndup(pattern, strcspn(pattern, "/"));
	char *name_part = xstrndup(name, strcspn(name, "/"));
	bool matches = fnmatch(pattern_part, name_part, flags) == 0;
	free(pattern_part);
	free(name_part);
	return matches;
}

/* Only the latest "**" is ever gone back to, so no pattern takes more than quadratic time. */
static bool path_matches(const char *pattern, const char *name, int flags)
{
	const char *after_stars = NULL, *retry_at = NULL;
	while (*name) {
		if (is_double_star(pattern)) {
			after_stars = pattern = next_part(pattern);
			retry_at = name;
			if (!*pattern)
				return true;
		} else if (*pattern && part_matches(pattern, name, flags)) {
			pattern = next_part(pattern);
			name = next_part(name);
		} else if (after_stars) {
			pattern = after_stars;
			retry_at = name = next_part(retry_at);
		} else {
			return false;
		}
	}
	return !*pattern;
}

enum filter_verdict filter_match(const struct filter *filter, const char *name, bool is_directory)
{
	const char *last = name_last_part(name);
	int flags = filter->ignores_case ? FNM_CASEFOLD : 0;
	for (size_t i = filter->count; i-- > 0;) {
		const struct filter_rule *rule = &filter->rules[i];
		if ((is_directory || !rule->only_directories) &&
		    (rule->anchored ? path_matches(rule->pattern, name, flags)
		                    : fnmatch(rule->pattern, last, flags) == 0))
			return rule->includes ? FILTER_INCLUDED : FILTER_EXCLUDED;
	}
	return FILTER_NO_RULE;
}
