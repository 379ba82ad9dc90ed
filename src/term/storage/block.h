/*
 * A few hundred packed lines of history, all written at one width. A resize never rewrites them: it
 * only counts the rows that they now take, and they are cut into those rows when read.
 */
#pragma once

#include "term/model/line.h"

struct history_block {
	uint8_t *bytes;
	size_t size, capacity;
	size_t compressed_size; /* if not 0, `bytes` holds this many, and is the LZ4 of `size` */
	int *owners; /* how many blocks share the bytes; NULL if they never were shared */
	int cols;    /* the width they were written at */
	int records;
	int widest;
	bool has_wraps;
	bool ends_wrapped;
	int64_t extent; /* cells of text and line breaks: the same at any width */

	/* Kept by the history. */
	int rows;
	int64_t first_line;
	int64_t first_offset;
};

/* One row, at some width. */
struct block_row {
	uint32_t record; /* where its first record is in the bytes */
	int skip;        /* cells of that record that belong to earlier rows */
	int text_length;
	int offset; /* the extent of the rows before it */
	unsigned flags;
	int output_end;
};

struct block_layout {
	struct block_row *rows;
	size_t count, capacity;
};

/* A copy that shares the bytes, until either is changed. */
struct history_block block_share(struct history_block *block);
void block_finish(struct history_block *block);
/* Makes room for so many more bytes of records. */
void block_expect(struct history_block *block, size_t size);
void block_append(struct history_block *block, const struct line *line);
void block_append_record(struct history_block *block, const uint8_t *record);
/* Gives back the memory that was kept for more lines. */
void block_seal(struct history_block *block);
/* Compresses it. It then takes no more lines, and is read through block_expand(). */
void block_compress(struct history_block *block);
/* A copy to read, which is not finished. Its bytes are borrowed from `block` or from `scratch`. */
struct history_block block_expand(const struct history_block *block, struct buffer *scratch);
void block_decompress(struct history_block *block);
/* Drops the record at `record`, and all after it. */
void block_truncate(struct history_block *block, size_t record);

/* Whether each record is one row at this width. */
bool block_keeps_rows(const struct history_block *block, int cols);
/* Replaces what `layout` holds, which the caller frees. */
void block_lay_out(const struct history_block *block, int cols, struct block_layout *layout);
void block_read(const struct history_block *block, const struct block_row *row, int cols,
                struct line *line);
