#include "tree/filter.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "tree/manifest.h"

enum {
	RULES_MAX = 100000,
	PATTERN_MAX_LENGTH = 1024,
};

struct filter_rule {
	char *pattern;
	char *inside;
	char *above;
	bool anchored; /* it is matched against the whole name, and not just its last part */
	bool only_directories;
	bool includes;
};

void filter_finish(struct filter *filter)
{
	for (size_t i = 0; i < filter->count; i++) {
		free(filter->rules[i].pattern);
		free(filter->rules[i].inside);
		free(filter->rules[i].above);
	}
	free(filter->rules);
	*filter = (struct filter){0};
}

static void add_rule(struct filter *filter, struct filter_origin origin, struct span pattern,
                     bool includes)
{
	struct filter_rule rule = {.includes = includes};
	while (pattern.length > 0 && pattern.data[pattern.length - 1] == '/') {
		rule.only_directories = true;
		pattern.length--;
	}
	if (pattern.length == 0 || pattern.length > PATTERN_MAX_LENGTH ||
	    filter->count == RULES_MAX)
		return;
	rule.anchored = memchr(pattern.data, '/', pattern.length) != NULL;
	if (pattern.data[0] == '/')
		pattern = span_after(pattern, 1);
	rule.pattern = xstrndup(pattern.data, pattern.length);
	rule.inside = xstrdup(origin.inside);
	rule.above = xstrdup(origin.above);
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

void filter_add_file(struct filter *filter, struct filter_origin origin, struct span text)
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
			add_rule(filter, origin, without_line_end(span_after(line, includes)),
			         includes);
	}
}

void filter_add_pattern(struct filter *filter, const char *pattern)
{
	/* People write "./build" for the one at the top. */
	size_t dot = span_starts_with(span_of(pattern), "./");
	add_rule(filter, (struct filter_origin){0}, span_of(pattern + dot), false);
}

static const char *next_part(const char *path)
{
	path += strcspn(path, "/");
	return *path ? path + 1 : path;
}

static bool is_double_star(const char *pattern)
{
	return strspn(pattern, "*") == 2 && (pattern[2] == '/' || pattern[2] == '\0');
}

static bool part_matches(const char *pattern, const char *name)
{
	char *pattern_part = xstrndup(pattern, strcspn(pattern, "/"));
	char *name_part = xstrndup(name, strcspn(name, "/"));
	bool matches = fnmatch(pattern_part, name_part, 0) == 0;
	free(pattern_part);
	free(name_part);
	return matches;
}

/* Only the latest "**" is ever gone back to, so no pattern takes more than quadratic time. */
static bool path_matches(const char *pattern, const char *name)
{
	const char *after_stars = NULL, *retry_at = NULL;
	while (*name) {
		if (is_double_star(pattern)) {
			after_stars = pattern = next_part(pattern);
			retry_at = name;
			if (!*pattern)
				return true;
		} else if (*pattern && part_matches(pattern, name)) {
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

static bool rule_matches(const struct filter_rule *rule, const char *name, const char *last)
{
	if (rule->inside && !name_is_below(name, rule->inside))
		return false;
	if (!rule->anchored)
		return fnmatch(rule->pattern, last, 0) == 0;
	if (!rule->above)
		return path_matches(rule->pattern,
		                    rule->inside ? name + strlen(rule->inside) + 1 : name);
	char *whole = xasprintf("%s/%s", rule->above, name);
	bool matches = path_matches(rule->pattern, whole);
	free(whole);
	return matches;
}

bool filter_excludes(const struct filter *filter, const char *name, bool is_directory)
{
	const char *slash = strrchr(name, '/');
	for (size_t i = filter->count; i-- > 0;) {
		const struct filter_rule *rule = &filter->rules[i];
		if ((is_directory || !rule->only_directories) &&
		    rule_matches(rule, name, slash ? slash + 1 : name))
			return !rule->includes;
	}
	return false;
}
