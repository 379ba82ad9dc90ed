#include "search/long_search.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/thread.h"
#include "term/logical_line.h"

/* A longer line is searched in parts of about this many bytes, and a match cannot span two. */
enum {
	MAX_TEXT = 256 << 20
};

enum long_search_stage {
	FINDING_START,
	READING,
	MATCHING,
	MATCHED,
};

struct long_search {
	struct pattern *pattern;
	struct position from;
	bool backward;
	_Atomic enum long_search_stage stage;
	atomic_int owners; /* the caller and the thread */

	int64_t first_row;
	struct logical_line row; /* the last one read */
	struct buffer text;
	size_t *row_starts; /* offsets into `text` */
	size_t row_count, capacity;
	size_t from_offset;

	size_t match_start, match_end; /* equal if there is none */
};

struct long_search *long_search_create(struct pattern *pattern, int64_t row, struct position from,
                                       bool backward)
{
	struct long_search *search = xcalloc(1, sizeof(*search));
	search->pattern = pattern_share(pattern);
	search->from = from;
	search->backward = backward;
	search->first_row = row;
	search->owners = 1;
	return search;
}

void long_search_destroy(struct long_search *search)
{
	if (!search || --search->owners > 0)
		return;
	pattern_release(search->pattern);
	logical_line_finish(&search->row);
	buffer_finish(&search->text);
	free(search->row_starts);
	free(search);
}

static void match_text(struct long_search *search)
{
	struct span text = buffer_span(&search->text);
	size_t start = search->backward ? 0 : search->from_offset, end;
	while (search->owners > 1 && pattern_find(search->pattern, text, &start, &end)) {
		if (search->backward && start >= search->from_offset)
			break;
		search->match_start = start;
		search->match_end = start = end;
		if (!search->backward)
			break;
	}
	search->stage = MATCHED;
}

static void *match_on_thread(void *search)
{
	match_text(search);
	long_search_destroy(search);
	return NULL;
}

static void start_matching(struct long_search *search)
{
	search->stage = MATCHING;
	search->owners++;
	pthread_t thread;
	if (thread_start(&thread, match_on_thread, search) == 0) {
		pthread_detach(thread);
	} else {
		match_text(search);
		search->owners--;
	}
}

/* Returns whether the line goes on. */
static bool read_row(struct long_search *search, const struct terminal *terminal)
{
	int64_t row = search->first_row + (int64_t)search->row_count;
	search->row_starts = xgrow(search->row_starts, &search->capacity, search->row_count + 1,
	                           sizeof(*search->row_starts));
	search->row_starts[search->row_count++] = search->text.length;
	logical_line_read_row(&search->row, terminal, row);
	buffer_append(&search->text, search->row.text.data, search->row.text.length);
	if (row < search->from.line)
		search->from_offset = search->text.length;
	for (size_t i = 0; row == search->from.line && i < search->row.text.length; i++)
		search->from_offset += search->row.bytes[i].col < search->from.col;
	return terminal_line_wraps(terminal, row) &&
	       (search->text.length <= MAX_TEXT || row <= search->from.line);
}

bool long_search_step(struct long_search *search, const struct terminal *terminal, int max_rows)
{
	for (int rows = 0; rows < max_rows && search->stage < MATCHING; rows++) {
		int64_t cells_back =
			(search->from.line - search->first_row) * terminal_cols(terminal);
		if (search->stage == READING) {
			if (!read_row(search, terminal))
				start_matching(search);
		} else if (cells_back < MAX_TEXT / 2 &&
		           terminal_line_wraps(terminal, search->first_row - 1)) {
			search->first_row--;
		} else {
			search->stage = READING;
		}
	}
	if (search->stage == MATCHING)
		poll(NULL, 0, 1);
	return search->stage == MATCHED;
}

/* The cell of one byte of the text. Its row may have changed or gone since it was read. */
static struct range locate(struct long_search *search, const struct terminal *terminal,
                           size_t offset)
{
	size_t index = 0;
	for (size_t after = search->row_count; after - index > 1;) {
		size_t middle = (index + after) / 2;
		*(search->row_starts[middle] > offset ? &after : &index) = middle;
	}
	offset -= search->row_starts[index];
	struct position row = {search->first_row + (int64_t)index};
	if (search->row.first_line != row.line)
		logical_line_read_row(&search->row, terminal, row.line);
	return offset < search->row.text.length
	               ? logical_line_range(&search->row, offset, offset + 1)
	               : (struct range){row, row};
}

static struct range locate_match(struct long_search *search, const struct terminal *terminal,
                                 size_t start, size_t end)
{
	struct position first = locate(search, terminal, start).start;
	return (struct range){first, locate(search, terminal, end - 1).end};
}

void long_search_each(struct pattern *pattern, const struct terminal *terminal, int64_t row,
                      void (*visit)(void *context, struct range match), void *context)
{
	struct long_search *search =
		long_search_create(pattern, row, (struct position){row}, false);
	while (read_row(search, terminal))
		continue;
	for (size_t start = 0, end; pattern_find(pattern, buffer_span(&search->text), &start, &end);
	     start = end)
		visit(context, locate_match(search, terminal, start, end));
	long_search_destroy(search);
}

bool long_search_result(struct long_search *search, const struct terminal *terminal,
                        struct range *range)
{
	if (search->match_start == search->match_end) {
		*range = (struct range){{search->first_row},
		                        {search->first_row + (int64_t)search->row_count}};
		return false;
	}
	*range = locate_match(search, terminal, search->match_start, search->match_end);
	return true;
}
