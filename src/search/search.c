#include "search/search.h"

#include <stdlib.h>
#include <sys/param.h>
#include <utf8proc.h>

#include "base/text.h"
#include "search/long_search.h"
#include "term/logical_line.h"

struct search {
	struct pattern *regex; /* or NULL, for plain text */
	struct buffer text;
	struct logical_line logical;

	/* The search of a very long line that the last slice left unfinished, and its arguments. */
	struct long_search *unfinished;
	const struct terminal *terminal;
	struct position from;
	bool backward;

	void (*visit)(void *context, struct range match);
	void *context;
	int64_t first, end; /* the lines whose matches are visited */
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
		buffer_append_text(&search->text, pattern);
		search->logical.lower_case = ignore_case;
		return search;
	}
	search->regex = pattern_create(pattern, ignore_case, error);
	if (search->regex)
		return search;
	search_destroy(search);
	return NULL;
}

void search_destroy(struct search *search)
{
	if (!search)
		return;
	long_search_destroy(search->unfinished);
	pattern_release(search->regex);
	buffer_finish(&search->text);
	logical_line_finish(&search->logical);
	free(search);
}

/* Where a window is cut, ^ and $ must not match: so no match may touch the cut. */
static bool find_regex(const struct search *search, const struct logical_line *logical,
                       size_t *start, size_t *end)
{
	struct span text = buffer_span(&logical->text);
	if (*start == 0 && logical->cut_at_start && text.length > 0)
		*start = utf8_decode(text, &(uint32_t){0});
	return pattern_find(search->regex, text, start, end) &&
	       !(logical->cut_at_end && *end == text.length);
}

static bool find_match(void *context, const struct logical_line *logical, size_t *start,
                       size_t *end)
{
	const struct search *search = context;
	if (search->regex)
		return find_regex(search, logical, start, end);
	struct span text = buffer_span(&logical->text);
	const char *found = memmem(text.data + *start, text.length - *start, search->text.data,
	                           search->text.length);
	if (!found)
		return false;
	*start = found - text.data;
	*end = *start + search->text.length;
	return true;
}

static bool nearest_in_line(struct search *search, struct position from, bool backward,
                            struct range *match)
{
	const struct logical_line *logical = &search->logical;
	bool found = false;
	for (size_t start = 0, end; find_match(search, logical, &start, &end); start = end) {
		struct range range = logical_line_range(logical, start, end);
		bool before = position_compare(range.start, from) < 0;
		if (range.start.line >= logical->whole_to || (backward && !before))
			break;
		if (range.start.line < logical->whole_from || backward != before)
			continue;
		*match = range;
		found = true;
		if (!backward)
			break;
	}
	return found;
}

static void drop_unfinished(struct search *search)
{
	long_search_destroy(search->unfinished);
	search->unfinished = NULL;
}

/* Goes on in a very long line. If that has no match, the slice ends with `*from` past the line. */
static enum search_result search_long_line(struct search *search, struct position *from,
                                           int max_lines, struct range *match)
{
	struct range range;
	*from = search->from;
	if (!long_search_step(search->unfinished, search->terminal, max_lines))
		return SEARCH_UNFINISHED;
	bool found = long_search_result(search->unfinished, search->terminal, &range);
	drop_unfinished(search);
	if (found) {
		*match = range;
		return SEARCH_FOUND;
	}
	*from = search->backward ? range.start : range.end;
	return SEARCH_UNFINISHED;
}

enum search_result search_next(struct search *search, const struct terminal *terminal,
                               struct position *from, bool backward, int max_lines,
                               struct range *match)
{
	if (search->unfinished && search->terminal == terminal && search->backward == backward &&
	    position_compare(search->from, *from) == 0)
		return search_long_line(search, from, max_lines, match);
	drop_unfinished(search);

	int64_t end = terminal_screen_line(terminal) + terminal_rows(terminal);
	struct position at = *from;
	int64_t held = terminal_clamp_line(terminal, at.line);
	if (at.line < held || at.line >= end)
		at = (struct position){at.line < held ? held : end, 0};
	for (int64_t lines = 0;; lines += search->logical.whole_to - search->logical.whole_from) {
		int64_t line = backward && at.col <= 0 ? at.line - 1 : at.line;
		if (line >= end || terminal_clamp_line(terminal, line) != line)
			return SEARCH_NOT_FOUND;
		if (lines > 0 && lines >= max_lines) {
			*from = at;
			return SEARCH_UNFINISHED;
		}
		logical_line_read(&search->logical, terminal, line);
		/* Plain text is never longer than a window, but a regular expression's match may
		 * be. */
		if (search->regex && (search->logical.cut_at_start || search->logical.cut_at_end)) {
			search->unfinished = long_search_create(search->regex, line, at, backward);
			search->terminal = terminal;
			search->from = at;
			search->backward = backward;
			return search_long_line(search, from, max_lines, match);
		}
		if (nearest_in_line(search, at, backward, match))
			return SEARCH_FOUND;
		at = (struct position){backward ? search->logical.whole_from
		                                : search->logical.whole_to};
	}
}

static void pass_on(void *context, struct range match)
{
	const struct search *search = context;
	if (match.end.line >= search->first && match.start.line < search->end)
		search->visit(search->context, match);
}

int search_each(struct search *search, const struct terminal *terminal, int64_t first, int count,
                int64_t whole_cells, void (*visit)(void *context, struct range match),
                void *context)
{
	search->visit = visit;
	search->context = context;
	search->first = first;
	search->end = first + count;
	int cols = terminal_cols(terminal);
	int64_t most_rows = search->regex ? whole_cells / cols : 0, rows_read = 0;
	for (int64_t line = first, end; line < search->end; line = end) {
		int64_t start = line;
		while (line - start < most_rows && terminal_line_wraps(terminal, start - 1))
			start--;
		for (end = line + 1; (end - start <= most_rows || end < search->end) &&
		                     terminal_line_wraps(terminal, end - 1);)
			end++;
		if (end - start <= most_rows && (end - start) * cols > LOGICAL_LINE_REACH) {
			long_search_each(search->regex, terminal, start, pass_on, search);
			rows_read += end - start;
			continue;
		}
		int rows = (int)(MIN(end, search->end) - line);
		logical_line_each(&search->logical, terminal, line, rows, find_match, pass_on,
		                  search);
		rows_read += rows;
	}
	return (int)rows_read;
}
