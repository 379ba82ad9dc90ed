#include "term/storage/block.h"

#include <lz4.h>
#include <stdlib.h>

#include "term/storage/line_edit.h"
#include "term/storage/record.h"

struct history_block block_share(struct history_block *block)
{
	if (!block->owners) {
		block->owners = xmalloc(sizeof(*block->owners));
		*block->owners = 1;
	}
	++*block->owners;
	return *block;
}

void block_finish(struct history_block *block)
{
	if (block->owners && --*block->owners > 0)
		return;
	free(block->owners);
	free(block->bytes);
}

static void replace_bytes(struct history_block *block, uint8_t *bytes, size_t compressed_size)
{
	block_finish(block);
	block->bytes = bytes;
	block->capacity = block->size;
	block->compressed_size = compressed_size;
	block->owners = NULL;
}

static void stop_sharing(struct history_block *block)
{
	if (block->owners)
		replace_bytes(block, memcpy(xmalloc(block->size), block->bytes, block->size), 0);
}

static void count_record(struct history_block *block, struct record_header header)
{
	block->size += header.size;
	block->records++;
	block->ends_wrapped = header.flags & LINE_WRAPPED;
	block->has_wraps |= block->ends_wrapped;
	block->extent += header.text_length + !block->ends_wrapped;
	if (header.text_length > block->widest)
		block->widest = header.text_length;
}

static uint8_t *reserve(struct history_block *block, size_t size)
{
	stop_sharing(block);
	if (block->size + size > block->capacity)
		block->bytes = xgrow(block->bytes, &block->capacity, block->size + size, 1);
	return block->bytes + block->size;
}

void block_expect(struct history_block *block, size_t size)
{
	reserve(block, size);
}

void block_append(struct history_block *block, const struct line *line)
{
	count_record(block, record_pack(line, reserve(block, record_max_size(line))));
}

void block_append_record(struct history_block *block, const uint8_t *record)
{
	struct record_header header = record_header(record);
	memcpy(reserve(block, header.size), record, header.size);
	count_record(block, header);
}

void block_seal(struct history_block *block)
{
	if (block->compressed_size)
		return;
	stop_sharing(block);
	block->bytes = xreallocarray(block->bytes, block->size, 1);
	block->capacity = block->size;
}

void block_compress(struct history_block *block)
{
	int room = LZ4_compressBound((int)block->size);
	char *scratch = xmalloc(room);
	int size = LZ4_compress_default((char *)block->bytes, scratch, (int)block->size, room);
	replace_bytes(block, memcpy(xmalloc(size), scratch, size), size);
	free(scratch);
}

static uint8_t *decompress(const struct history_block *block, void *out)
{
	LZ4_decompress_safe((char *)block->bytes, out, (int)block->compressed_size,
	                    (int)block->size);
	return out;
}

struct history_block block_expand(const struct history_block *block, struct buffer *scratch)
{
	struct history_block copy = *block;
	if (block->compressed_size)
		copy.bytes = decompress(block, buffer_reserve(scratch, block->size));
	return copy;
}

void block_decompress(struct history_block *block)
{
	if (block->compressed_size)
		replace_bytes(block, decompress(block, xmalloc(block->size)), 0);
}

void block_truncate(struct history_block *block, size_t record)
{
	block->size = 0;
	block->records = 0;
	block->extent = 0;
	while (block->size < record)
		count_record(block, record_header(block->bytes + block->size));
}

bool block_keeps_rows(const struct history_block *block, int cols)
{
	return cols == block->cols || (!block->has_wraps && block->widest <= cols);
}

static struct block_row *add_row(struct block_layout *layout, size_t record, int skip)
{
	int offset = 0;
	if (layout->count > 0) {
		const struct block_row *last = &layout->rows[layout->count - 1];
		offset = last->offset + last->text_length + !(last->flags & LINE_WRAPPED);
	}
	if (layout->count == layout->capacity)
		layout->rows = xgrow(layout->rows, &layout->capacity, layout->count + 1,
		                     sizeof(*layout->rows));
	struct block_row *row = &layout->rows[layout->count++];
	*row = (struct block_row){record, skip, .offset = offset, .flags = LINE_WRAPPED};
	return row;
}

static void add_marks(struct block_row *row, struct record_header header)
{
	row->flags |= header.flags;
	int output_end = row->text_length + header.output_end;
	if (header.flags & LINE_OUTPUT_END)
		row->output_end = output_end < UINT16_MAX ? output_end : UINT16_MAX;
}

/* Pours a record into `row` and as many more as it needs. Returns the last. */
static struct block_row *flow_record(const struct history_block *block, size_t record, int cols,
                                     struct block_row *row, struct block_layout *layout)
{
	struct record_header header = record_header(block->bytes + record);
	struct record_cutter cutter = record_cutter(block->bytes + record);
	for (int done = 0;; row = add_row(layout, record, done)) {
		int left = header.text_length - done;
		int room = cols > row->text_length ? cols - row->text_length : 0;
		int taken = left < room ? left : room;
		if (taken < left && header.has_wide && record_splits_wide(&cutter, done + taken))
			taken += row->text_length + taken == 1 ? 1 : -1;
		if (done == 0 && (taken > 0 || left == 0))
			add_marks(row, header);
		row->flags |= header.flags & LINE_NOTICE;
		row->text_length += taken;
		done += taken;
		if (done == header.text_length)
			return row;
	}
}

void block_lay_out(const struct history_block *block, int cols, struct block_layout *layout)
{
	bool keep_rows = block_keeps_rows(block, cols);
	struct block_row *row = NULL;
	layout->count = 0;
	for (size_t record = 0; record < block->size;) {
		struct record_header header = record_header(block->bytes + record);
		if (!row || keep_rows || !(row->flags & LINE_WRAPPED))
			row = add_row(layout, record, 0);
		if (keep_rows) {
			add_marks(row, header);
			row->text_length = header.text_length;
		} else {
			row = flow_record(block, record, cols, row, layout);
		}
		if (!(header.flags & LINE_WRAPPED))
			row->flags &= ~LINE_WRAPPED;
		record += header.size;
	}
}

void block_read(const struct history_block *block, const struct block_row *row, int cols,
                struct line *line)
{
	line_clear(line);
	line->flags = row->flags;
	line->output_end = row->output_end;
	/* The last row of a line also shows the erased cells that follow its text. */
	bool wrapped = row->flags & LINE_WRAPPED;
	int wanted = wrapped ? row->text_length : cols;
	const uint8_t *record = block->bytes + row->record;
	for (int skip = row->skip; line->length < wanted; skip = 0) {
		struct record_header header = record_header(record);
		record_unpack(record, skip, wanted - line->length, line);
		if (!(header.flags & LINE_WRAPPED))
			break;
		record += header.size;
	}
}
