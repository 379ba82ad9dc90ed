#include "client/script/text_watch.h"

#include <sys/param.h>

#include "term/logical_line.h"

enum {
	/* Text that wraps also scrolls, and the alternate screen keeps no history. */
	LONGEST_PIECE = 512,
	/* What one step may write, and what it may scan. */
	STEP_BYTES = 32 << 10,
	STEP_CELLS = 64 << 10,
};

void text_watch_finish(struct text_watch *watch)
{
	buffer_finish(&watch->unwritten);
}

/* Scans from the start of the wrapped line that `row` is part of. */
static void start_scan(struct text_watch *watch, int64_t row)
{
	struct range line = extract_paragraph(watch->terminal, row);
	watch->scanning = true;
	watch->from = line.start;
	watch->scan_owed = false;
	watch->bytes_since_scan = 0;
	watch->cells_in_last_scan =
		(line.end.line - line.start.line) * terminal_cols(watch->terminal);
}

void text_watch_scan(struct text_watch *watch, bool in_history)
{
	start_scan(watch, in_history ? terminal_first_line(watch->terminal)
	                             : terminal_screen_line(watch->terminal));
}

void text_watch_write(struct text_watch *watch, struct span bytes)
{
	buffer_append(&watch->unwritten, bytes.data, bytes.length);
}

void text_watch_settle(struct text_watch *watch)
{
	if (watch->scan_owed)
		start_scan(watch, watch->long_row);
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

/* A piece is line ends or one other control, which may erase, and the text up to the next. */
static size_t piece_length(struct span bytes)
{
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

static bool quick_look(const struct text_watch *watch, int64_t first, int count)
{
	bool found = false;
	search_each(watch->search, watch->terminal, first, count, 0, note_match, &found);
	return found;
}

/* What a piece drew ends at the cursor, and may have wrapped on its way there. */
static bool write_piece(struct text_watch *watch, struct span piece)
{
	struct terminal *terminal = watch->terminal;
	terminal_write(terminal, piece);
	watch->bytes_since_scan += piece.length;
	if (count_line_ends(piece) == piece.length)
		return false;
	int64_t last = terminal_screen_line(terminal) + terminal_cursor(terminal).row;
	int reach = LOGICAL_LINE_REACH / terminal_cols(terminal);
	int count = 1;
	while (count <= reach && terminal_line_wraps(terminal, last - count))
		count++;
	if (count > reach) {
		watch->long_row = watch->scan_owed ? MIN(watch->long_row, last) : last;
		watch->scan_owed = true;
	} else if (!watch->scan_owed) {
		watch->cells_in_last_scan = 0;
	}
	return quick_look(watch, last - count + 1, count);
}

/*
 * A long line is scanned when it ends. Before any other control, which may erase it, it is scanned
 * only if it has grown by half: more often would cost the square of its length.
 */
static bool scan_is_due(const struct text_watch *watch, struct span next)
{
	if (!watch->scan_owed || (unsigned char)next.data[0] >= ' ')
		return false;
	return memchr(next.data, '\n', count_line_ends(next)) ||
	       watch->bytes_since_scan * 2 >= watch->cells_in_last_scan;
}

static enum search_result write_some(struct text_watch *watch)
{
	for (size_t written = 0; written < STEP_BYTES && watch->unwritten.length > 0;) {
		/* Nothing of a long line is missed while it only grows, since it is scanned whole.
		 */
		struct span next =
			span_first(buffer_span(&watch->unwritten),
		                   watch->scan_owed ? LOGICAL_LINE_REACH : LONGEST_PIECE);
		if (scan_is_due(watch, next)) {
			text_watch_settle(watch);
			return SEARCH_UNFINISHED;
		}
		size_t length = piece_length(next);
		if (write_piece(watch, span_first(next, length)))
			return SEARCH_FOUND;
		buffer_consume(&watch->unwritten, length);
		/* The look at a long line reads a window of it, however short the piece was. */
		written += length + (watch->scan_owed ? LOGICAL_LINE_REACH : 0);
	}
	if (watch->unwritten.length > 0)
		return SEARCH_UNFINISHED;
	/* Leaving the alternate screen, for one, shows text that no piece drew. */
	const struct terminal *terminal = watch->terminal;
	return quick_look(watch, terminal_screen_line(terminal), terminal_rows(terminal))
	               ? SEARCH_FOUND
	               : SEARCH_NOT_FOUND;
}

enum search_result text_watch_step(struct text_watch *watch)
{
	if (watch->scanning) {
		struct range match;
		int rows = STEP_CELLS / terminal_cols(watch->terminal);
		enum search_result result = search_next(watch->search, watch->terminal,
		                                        &watch->from, false, rows, &match);
		if (result != SEARCH_NOT_FOUND)
			return result;
		watch->scanning = false;
	}
	return watch->unwritten.length > 0 ? write_some(watch) : SEARCH_NOT_FOUND;
}
