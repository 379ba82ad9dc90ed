#include "term/search.h"

#include <locale.h>
#include <regex.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "term/passage.h"

struct search {
	bool is_regex;
	regex_t regex;
	locale_t locale; /* UTF-8, whatever the user's is; NULL if the machine has none */
	struct buffer pattern;
	struct passage passage;

	void (*visit)(void *context, struct range match);
	void *context;
};

static bool has_capital(struct span pattern, bool is_regex)
{
	for (bool escaped = false; pattern.length > 0;) {
		uint32_t character;
		pattern = span_after(pattern, utf8_decode(pattern, &character));
		if (!escaped && (uint32_t)utf8proc_tolower(character) != character)
			return true;
		escaped = is_regex && !escaped && character == '\\';
	}
	return false;
}

/* What a class such as \d stands for, or NULL where the C library knows it already. */
static const char *expand_class(char letter, bool in_brackets)
{
	if (letter == 'd')
		return in_brackets ? "0-9" : "[0-9]";
	if (!in_brackets)
		return letter == 'D' ? "[^0-9]" : NULL;
	return letter == 'w' ? "[:alnum:]_" : letter == 's' ? " " : NULL;
}

static void translate_regex(const char *pattern, struct buffer *out)
{
	for (int depth = 0; *pattern; pattern++) {
		bool escape = pattern[0] == '\\' && pattern[1];
		const char *class = escape ? expand_class(pattern[1], depth > 0) : NULL;
		if (class) {
			buffer_append_text(out, class);
			pattern++;
			continue;
		}
		if (escape && depth == 0)
			buffer_append_byte(out, *pattern++);
		else if (*pattern == '[' && (depth == 0 || pattern[1] == ':'))
			depth++;
		else if (*pattern == ']' && depth > 0)
			depth--;
		buffer_append_byte(out, *pattern);
	}
}

static bool compile(struct search *search, bool ignore_case, struct error *error)
{
	search->locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t before = uselocale(search->locale);
	int status = regcomp(&search->regex, buffer_text(&search->pattern),
	                     REG_EXTENDED | (ignore_case ? REG_ICASE : 0));
	uselocale(before);
	search->is_regex = status == 0;
	if (status == 0)
		return true;
	char reason[128];
	regerror(status, &search->regex, reason, sizeof(reason));
	error_set(error, ERROR_USAGE, "not a regular expression: %s", reason);
	return error_advise(error, "put a backslash before a character that is meant as itself");
}

struct search *search_create(const char *pattern, unsigned flags, struct error *error)
{
	if (!*pattern) {
		error_set(error, ERROR_USAGE, "there is nothing to search for");
		return NULL;
	}
	bool is_regex = flags & SEARCH_REGEX;
	bool ignore_case = flags & SEARCH_SMART_CASE && !has_capital(span_of(pattern), is_regex);
	struct search *search = xcalloc(1, sizeof(*search));
	if (!is_regex) {
		buffer_append_text(&search->pattern, pattern);
		search->passage.lower_case = ignore_case;
		return search;
	}
	translate_regex(pattern, &search->pattern);
	if (compile(search, ignore_case, error))
		return search;
	search_destroy(search);
	return NULL;
}

void search_destroy(struct search *search)
{
	if (!search)
		return;
	if (search->is_regex)
		regfree(&search->regex);
	if (search->locale)
		freelocale(search->locale);
	buffer_finish(&search->pattern);
	passage_finish(&search->passage);
	free(search);
}

static bool find_regex(const struct search *search, const struct passage *passage, size_t *start,
                       size_t *end)
{
	struct span text = buffer_span(&passage->text);
	int flags = REG_STARTEND | (passage->cut_at_start ? REG_NOTBOL : 0) |
	            (passage->cut_at_end ? REG_NOTEOL : 0);
	bool found = false;
	locale_t before = uselocale(search->locale);
	for (size_t from = *start; !found && from < text.length; from = *end + 1) {
		regmatch_t match = {(regoff_t)from, (regoff_t)text.length};
		if (regexec(&search->regex, text.data, 1, &match, flags) != 0)
			break;
		*start = match.rm_so;
		*end = match.rm_eo;
		found = *end > *start;
	}
	uselocale(before);
	return found;
}

static bool find_match(void *context, const struct passage *passage, size_t *start, size_t *end)
{
	const struct search *search = context;
	if (search->is_regex)
		return find_regex(search, passage, start, end);
	struct span text = buffer_span(&passage->text);
	const char *found = memmem(text.data + *start, text.length - *start, search->pattern.data,
	                           search->pattern.length);
	if (!found)
		return false;
	*start = found - text.data;
	*end = *start + search->pattern.length;
	return true;
}

static bool nearest_in_passage(struct search *search, struct position from, bool backward,
                               struct range *match)
{
	const struct passage *passage = &search->passage;
	bool found = false;
	for (size_t start = 0, end; find_match(search, passage, &start, &end); start = end) {
		struct range range = passage_range(passage, start, end);
		bool before = position_compare(range.start, from) < 0;
		if (range.start.line >= passage->whole_to || (backward && !before))
			break;
		if (range.start.line < passage->whole_from || backward != before)
			continue;
		*match = range;
		found = true;
		if (!backward)
			break;
	}
	return found;
}

enum search_result search_next(struct search *search, const struct terminal *terminal,
                               struct position *from, bool backward, int max_lines,
                               struct range *match)
{
	int64_t first = terminal_first_line(terminal);
	int64_t end = terminal_screen_line(terminal) + terminal_rows(terminal);
	struct position at = *from;
	if (at.line < first || at.line >= end)
		at = (struct position){at.line < first ? first : end, 0};
	for (int64_t lines = 0;; lines += search->passage.whole_to - search->passage.whole_from) {
		int64_t line = backward && at.col <= 0 ? at.line - 1 : at.line;
		if (line < first || line >= end)
			return SEARCH_NOT_FOUND;
		if (lines > 0 && lines >= max_lines) {
			*from = at;
			return SEARCH_UNFINISHED;
		}
		passage_read(&search->passage, terminal, line);
		if (nearest_in_passage(search, at, backward, match))
			return SEARCH_FOUND;
		at = (struct position){backward ? search->passage.whole_from
		                                : search->passage.whole_to};
	}
}

static void pass_on(void *context, struct range match)
{
	const struct search *search = context;
	search->visit(search->context, match);
}

void search_each(struct search *search, const struct terminal *terminal, int64_t first, int count,
                 void (*visit)(void *context, struct range match), void *context)
{
	search->visit = visit;
	search->context = context;
	passage_each(&search->passage, terminal, first, count, find_match, pass_on, search);
}
