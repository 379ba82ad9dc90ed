#include "term/storage/history.h"

#include <stdlib.h>
#include <sys/param.h>

#include "term/storage/line_edit.h"

enum {
	BLOCK_RECORDS = 256,
	BLOCK_SIZE = 32 * 1024,
	LONG_HISTORY_BLOCKS = 4,
	/* A block ends with a line, so that it reflows alone, unless the line is this long. */
	BLOCK_MAX_SIZE = 256 * 1024,
	/* Output with a new style in every cell gets fewer lines than the limit. */
	SIZE_PER_LINE = 2048,
	/* Older lines are seldom read, and are compressed. */
	RECENT_LINES = 10000,
	COUNTED_BLOCKS_PER_SLICE = 16,
};

static size_t block_count(const struct history *history)
{
	return history->blocks.length / sizeof(struct history_block);
}

static struct history_block *block_at(const struct history *history, size_t index)
{
	return (struct history_block *)(void *)history->blocks.data + index;
}

static struct history_block *last_block(const struct history *history)
{
	return block_at(history, block_count(history) - 1);
}

void history_init(struct history *history, int cols, int limit)
{
	*history = (struct history){.cols = cols, .limit = limit, .layout_line = -1};
}

void history_init_shared(struct history *history, struct history *source)
{
	*history = *source;
	history->blocks = (struct buffer){0};
	history->expanded_bytes = (struct buffer){0};
	history->layout = (struct block_layout){0};
	history->layout_line = -1;
	for (size_t i = 0; i < block_count(source); i++) {
		struct history_block block = block_share(block_at(source, i));
		buffer_append(&history->blocks, &block, sizeof(block));
	}
}

void history_finish(struct history *history)
{
	history_clear(history);
	buffer_finish(&history->blocks);
	buffer_finish(&history->expanded_bytes);
	free(history->layout.rows);
}

static void drop_first_block(struct history *history)
{
	struct history_block *block = block_at(history, 0);
	history->records -= block->records;
	history->size -= block->size;
	history->uncounted -= history->uncounted > 0;
	block_finish(block);
	buffer_consume(&history->blocks, sizeof(*block));
}

void history_clear(struct history *history)
{
	while (block_count(history) > 0)
		drop_first_block(history);
}

/* The last block that starts at or before a line, or an offset; or else the first. */
static struct history_block *find_block(const struct history *history, int64_t key, bool by_offset)
{
	size_t low = 0;
	for (size_t high = block_count(history); high - low > 1;) {
		size_t middle = (low + high) / 2;
		const struct history_block *block = block_at(history, middle);
		if ((by_offset ? block->first_offset : block->first_line) <= key)
			low = middle;
		else
			high = middle;
	}
	return block_at(history, low);
}

static void compress_old_blocks(struct history *history)
{
	struct history_block *recent = find_block(history, history->end_line - RECENT_LINES, false);
	for (size_t i = recent - block_at(history, 0); i > 0; i--) {
		if (block_at(history, i - 1)->compressed_size)
			return;
		block_compress(block_at(history, i - 1));
	}
}

static bool takes_more(const struct history_block *block, int cols)
{
	if (block->cols != cols || block->compressed_size)
		return false;
	if (block->ends_wrapped)
		return block->size < BLOCK_MAX_SIZE;
	return block->records < BLOCK_RECORDS && block->size < BLOCK_SIZE;
}

static struct history_block *open_block(struct history *history)
{
	if (block_count(history) > 0) {
		if (takes_more(last_block(history), history->cols))
			return last_block(history);
		block_seal(last_block(history));
		compress_old_blocks(history);
	}
	struct history_block block = {
		.cols = history->cols,
		.first_line = history->end_line,
		.first_offset = history->end_offset,
	};
	/* Spares a flood the steps of growing each block. A short history would waste the room. */
	if (block_count(history) >= LONG_HISTORY_BLOCKS)
		block_expect(&block,
		             MIN(last_block(history)->size * 9 / 8, (size_t)BLOCK_MAX_SIZE));
	buffer_append(&history->blocks, &block, sizeof(block));
	return last_block(history);
}

/* The limit counts lines as they were written, so that a narrow window costs no text. */
static void trim(struct history *history)
{
	size_t max_size = (size_t)history->limit * SIZE_PER_LINE + 4 * (size_t)BLOCK_MAX_SIZE;
	while (block_count(history) > 0 &&
	       (history->records - block_at(history, 0)->records >= history->limit ||
	        history->size > max_size))
		drop_first_block(history);
}

static void count_line(struct history *history, struct history_block *block, size_t size_before)
{
	block->rows++;
	history->records++;
	history->size += block->size - size_before;
	history->end_line++;
	history->end_offset = block->first_offset + block->extent;
	history->layout_line = -1;
	trim(history);
}

void history_push(struct history *history, const struct line *line)
{
	struct history_block *block = open_block(history);
	size_t size_before = block->size;
	block_append(block, line);
	count_line(history, block, size_before);
}

void history_push_record(struct history *history, const uint8_t *record)
{
	struct history_block *block = open_block(history);
	size_t size_before = block->size;
	block_append_record(block, record);
	count_line(history, block, size_before);
}

void history_set_limit(struct history *history, int limit)
{
	history->limit = limit;
	trim(history);
}

static void lay_out(struct history *history, const struct history_block *block)
{
	history->expanded = block_expand(block, &history->expanded_bytes);
	block_lay_out(&history->expanded, history->cols, &history->layout);
}

static const struct block_row *rows_of(struct history *history, const struct history_block *block)
{
	if (history->layout_line != block->first_line) {
		lay_out(history, block);
		history->layout_line = block->first_line;
	}
	return history->layout.rows;
}

static int count_rows(struct history *history, const struct history_block *block)
{
	if (block_keeps_rows(block, history->cols))
		return block->records;
	lay_out(history, block);
	history->layout_line = -1;
	return (int)history->layout.count;
}

static int64_t first_counted_line(const struct history *history)
{
	return history->uncounted < block_count(history)
	               ? block_at(history, history->uncounted)->first_line
	               : history->end_line;
}

static void count_previous_block(struct history *history)
{
	int64_t end = first_counted_line(history);
	struct history_block *block = block_at(history, --history->uncounted);
	block->rows = count_rows(history, block);
	block->first_line = end - block->rows;
}

void history_count_slice(struct history *history)
{
	for (int i = 0; i < COUNTED_BLOCKS_PER_SLICE && history->uncounted > 0; i++)
		count_previous_block(history);
}

int64_t history_clamp_line(struct history *history, int64_t number)
{
	while (history->uncounted > 0 && number < first_counted_line(history))
		count_previous_block(history);
	if (history->uncounted > 0)
		return number;
	if (block_count(history) == 0)
		return MAX(number, history->end_line);
	const struct history_block *first = block_at(history, 0);
	int64_t excess = history->records - history->limit;
	bool hide_excess = excess > 0 && excess < first->records && first->cols == history->cols;
	return MAX(number, first->first_line + (hide_excess ? excess : 0));
}

void history_read(struct history *history, int64_t number, struct line *line)
{
	const struct history_block *block = find_block(history, number, false);
	const struct block_row *row = &rows_of(history, block)[number - block->first_line];
	block_read(&history->expanded, row, history->cols, line);
}

unsigned history_flags(struct history *history, int64_t number)
{
	const struct history_block *block = find_block(history, number, false);
	return rows_of(history, block)[number - block->first_line].flags;
}

void history_set_cols(struct history *history, int cols)
{
	if (cols == history->cols)
		return;
	history->cols = cols;
	history->uncounted =
		block_count(history) - MIN(block_count(history), COUNTED_BLOCKS_PER_SLICE);
	for (size_t i = 0; i < block_count(history); i++) {
		struct history_block *block = block_at(history, i);
		if (i > 0)
			block->first_line = history->end_line;
		/* Each row holds a cell of text, or starts a record. */
		block->rows = i < history->uncounted ? (int)block->extent + block->records
		                                     : count_rows(history, block);
		history->end_line = block->first_line + block->rows;
	}
	history->layout_line = -1;
}

static struct history_block take_last_block(struct history *history)
{
	struct history_block block = *last_block(history);
	buffer_truncate(&history->blocks, history->blocks.length - sizeof(block));
	history->records -= block.records;
	history->size -= block.size;
	history->end_line = block.first_line;
	history->end_offset = block.first_offset;
	history->layout_line = -1;
	return block;
}

/* Puts back the first `kept` rows of a block, which must end where a record does. */
static void restore_head(struct history *history, struct history_block *block, int kept,
                         size_t size)
{
	struct history_block head = block_share(block);
	head.rows = kept;
	block_truncate(&head, size);
	buffer_append(&history->blocks, &head, sizeof(head));
	history->records += head.records;
	history->size += head.size;
	history->end_line += kept;
	history->end_offset += head.extent;
}

/* Rows of a line that is cut in the middle are packed anew, since records may lie across them. */
static void restore_rows(struct history *history, struct history_block *block, int count)
{
	struct block_layout layout = {0};
	block_decompress(block);
	block_lay_out(block, history->cols, &layout);
	int whole = count;
	while (whole > 0 && layout.rows[whole - 1].flags & LINE_WRAPPED)
		whole--;
	if (whole > 0)
		restore_head(history, block, whole, layout.rows[whole].record);
	struct line line = {0};
	for (int row = whole; row < count; row++) {
		block_read(block, &layout.rows[row], history->cols, &line);
		history_push(history, &line);
	}
	line_finish(&line);
	free(layout.rows);
}

void history_truncate(struct history *history, int64_t number)
{
	history_clamp_line(history, number);
	while (history->end_line > number) {
		struct history_block block = take_last_block(history);
		if (block.first_line < number)
			restore_rows(history, &block, (int)(number - block.first_line));
		block_finish(&block);
	}
}

struct anchor anchor_in_row(int64_t offset, int text_length, int col)
{
	int within = col < text_length ? col : text_length;
	return (struct anchor){offset + within, col - within};
}

struct anchor history_anchor(struct history *history, struct position position)
{
	const struct history_block *block = find_block(history, position.line, false);
	const struct block_row *row = &rows_of(history, block)[position.line - block->first_line];
	return anchor_in_row(block->first_offset + row->offset, row->text_length, position.col);
}

struct position history_locate(struct history *history, struct anchor anchor)
{
	if (block_count(history) == 0)
		return (struct position){history->end_line, 0};
	const struct history_block *block = find_block(history, anchor.offset, true);
	while (block < block_at(history, history->uncounted))
		count_previous_block(history);
	const struct block_row *rows = rows_of(history, block);
	int64_t offset = anchor.offset - block->first_offset;
	int row = 0;
	while (row + 1 < block->rows && rows[row + 1].offset <= offset)
		row++;
	int64_t line = history_clamp_line(history, block->first_line + row);
	if (offset < 0 || line != block->first_line + row)
		return (struct position){line, 0};
	return (struct position){line, (int)(offset - rows[row].offset) + anchor.beyond};
}
