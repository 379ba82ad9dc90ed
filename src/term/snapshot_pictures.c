#include "term/snapshot_pictures.h"

#include "base/encoding.h"
#include "term/model/tile.h"
#include "term/snapshot.h"

/* Some terminals print the rest of an OSC that is longer than a few KiB. */
enum {
	BYTES_PER_SEQUENCE = 3072
};

/* `numbers` is a struct or an array that holds nothing but uint32_t. */
static void write_numbers(struct buffer *out, const char *kind, const void *numbers, size_t size)
{
	buffer_printf(out, "\033]%d;%s", OSC_SNAPSHOT, kind);
	for (size_t i = 0; i < size / sizeof(uint32_t); i++)
		buffer_printf(out, ";%u", ((const uint32_t *)numbers)[i]);
	buffer_append_text(out, "\033\\");
}

static void write_upload(struct buffer *out, enum upload_kind kind, const char *options,
                         struct span bytes)
{
	buffer_printf(out, "\033]%d;upload;%d;%s\033\\", OSC_SNAPSHOT, kind, options);
	for (; bytes.length > 0; bytes = span_after(bytes, BYTES_PER_SEQUENCE)) {
		buffer_printf(out, "\033]%d;data;", OSC_SNAPSHOT);
		base64_encode(out, span_first(bytes, BYTES_PER_SEQUENCE));
		buffer_append_text(out, "\033\\");
	}
}

static void write_cell_size(struct cell_size size, struct buffer *out)
{
	const uint32_t numbers[] = {size.width, size.height};
	write_numbers(out, "cell", numbers, sizeof(numbers));
}

void snapshot_new_cell_size(const struct terminal *terminal, struct span next, struct buffer *out)
{
	struct cell_size outer = terminal->colors.cell;
	if (outer.width && !cell_size_equals(outer, terminal->cell_size) &&
	    terminal->tokenizer.state == TOKENIZER_GROUND && next.length > 0 &&
	    memchr(next.data, ESC, next.length))
		write_cell_size(outer, out);
}

void snapshot_pictures(const struct picture_store *store, struct buffer *out)
{
	for (size_t i = 0; i < store->images.count; i++) {
		const struct image *image = store->images.entries[i].image;
		const uint32_t numbers[] = {image->format, image->width, image->height, image->id};
		write_upload(out, UPLOAD_NONE, "", (struct span){image->bytes, image->length});
		write_numbers(out, "image", numbers, sizeof(numbers));
	}
	for (size_t i = 0; i < store->pictures.count; i++) {
		const struct store_entry *entry = &store->pictures.entries[i];
		struct {
			uint32_t id;
			struct picture picture;
		} numbers = {entry->id, entry->picture};
		write_numbers(out, "picture", &numbers, sizeof(numbers));
	}
}

int snapshot_tiles(const struct terminal *terminal, const struct line *line, int col,
                   struct picture_store *used, struct buffer *out)
{
	struct picture_tile tile = cell_tile(&line->cells[col]);
	int count = 1;
	while (col + count < line->length && cell_continues(&line->cells[col + count], tile, count))
		count++;
	const uint32_t numbers[] = {tile.picture, tile.row, tile.col, count};
	write_numbers(out, "tiles", numbers, sizeof(numbers));
	picture_store_copy(used, &terminal->pictures, tile.picture);
	return col + count;
}

void snapshot_picture_state(const struct terminal *terminal, struct picture_store *used,
                            struct buffer *out)
{
	if (!cell_size_equals(terminal->cell_size, USUAL_CELL_SIZE))
		write_cell_size(terminal->cell_size, out);
	for (size_t i = 0; i < image_name_count(terminal); i++) {
		const struct image_name *entry = image_name_at(terminal, i);
		struct image *image = picture_store_image(&terminal->pictures, entry->image);
		if (image)
			picture_store_add_image(used, image);
		picture_store_copy(used, &terminal->pictures, entry->picture);
		write_numbers(out, "name", entry, sizeof(*entry));
	}
}

void snapshot_upload(const struct terminal *terminal, struct buffer *out)
{
	const struct image_upload *upload = &terminal->upload;
	if (upload->kind != UPLOAD_NONE || upload->bytes.length > 0 || upload->spoiled)
		write_upload(out, upload->kind, buffer_text(&upload->options),
		             buffer_span(&upload->bytes));
	/* What is not base64 spoils it. */
	if (upload->spoiled)
		buffer_printf(out, "\033]%d;data;?\033\\", OSC_SNAPSHOT);
}
