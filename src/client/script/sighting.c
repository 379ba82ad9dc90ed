#include "client/script/sighting.h"

#include <limits.h>
#include <sys/param.h>

enum {
	/* Text that wraps also scrolls, and the alternate screen keeps no history. */
	LONGEST_STEP = 512,
};

bool sighting_look(struct search *search, const struct terminal *terminal, bool in_history)
{
	/* A wrapped line is on the screen if its end is. */
	struct position from = extract_paragraph(terminal, terminal_screen_line(terminal)).start;
	if (in_history)
		from = (struct position){terminal_first_line(terminal)};
	struct range match;
	return search_next(search, terminal, &from, false, INT_MAX, &match) == SEARCH_FOUND;
}

static bool starts_style(struct span bytes)
{
	if (!span_starts_with(bytes, "\033["))
		return false;
	size_t length = 2;
	while (length < bytes.length && bytes.data[length] >= '0' && bytes.data[length] <= ';')
		length++;
	return length < bytes.length && bytes.data[length] == 'm';
}

static size_t count_line_ends(struct span bytes)
{
	size_t count = 0;
	while (count < bytes.length && (bytes.data[count] == '\r' || bytes.data[count] == '\n'))
		count++;
	return count;
}

/* A step is line ends or one other control, which may erase, and the text up to the next. */
static size_t step_length(struct span bytes)
{
	bytes = span_first(bytes, LONGEST_STEP);
	size_t length = MAX(count_line_ends(bytes), 1);
	while (length < bytes.length &&
	       ((unsigned char)bytes.data[length] >= ' ' || bytes.data[length] == '\t' ||
	        starts_style(span_after(bytes, length))))
		length++;
	return length;
}

static void note_match(void *context, struct range match)
{
	*(bool *)context = true;
}

/* What a step drew ends at the cursor, and may have wrapped on its way there. */
static bool drew_match(struct search *search, const struct terminal *terminal, struct span step)
{
	int64_t last = terminal_screen_line(terminal) + terminal_cursor(terminal).row;
	int count = 1;
	while ((size_t)count <= step.length && terminal_line_wraps(terminal, last - count))
		count++;
	bool found = false;
	search_each(search, terminal, last - count + 1, count, note_match, &found);
	return found;
}

bool sighting_write(struct search *search, struct terminal *terminal, struct span bytes)
{
	bool found = false;
	while (bytes.length > 0 && !found) {
		struct span step = span_first(bytes, step_length(bytes));
		bytes = span_after(bytes, step.length);
		terminal_write(terminal, step);
		found = count_line_ends(step) < step.length && drew_match(search, terminal, step);
	}
	/* Leaving the alternate screen, for one, shows text that no step drew. */
	return found || sighting_look(search, terminal, false);
}
