#include "term/emulate/graphics.h"

#include <sys/param.h>

#include "base/encoding.h"
#include "base/units.h"
#include "term/emulate/tiles.h"

enum {
	OPTIONS_MAX_LENGTH = 4096
};

void upload_begin(struct terminal *terminal, enum upload_kind kind, struct span options)
{
	struct image_upload *upload = &terminal->upload;
	buffer_finish(&upload->options);
	buffer_finish(&upload->bytes);
	*upload = (struct image_upload){.kind = kind};
	if (options.length > 0)
		buffer_append_span(&upload->options, span_first(options, OPTIONS_MAX_LENGTH));
}

/* chafa leaves stray bits in the last digit of each part, which base64_decode() would refuse. */
static bool decode_part(struct buffer *out, struct span text)
{
	while (text.length > 0 && text.data[text.length - 1] == '=')
		text.length--;
	size_t left = text.length % 4;
	char last[] = "AAAA";
	memcpy(last, text.data + text.length - left, left);
	if (!base64_decode(out, span_first(text, text.length - left)) ||
	    !base64_decode(out, span_of(last)))
		return false;
	buffer_truncate(out, out->length - (left ? 4 - left : 3));
	return true;
}

void upload_add(struct terminal *terminal, struct span base64)
{
	struct image_upload *upload = &terminal->upload;
	upload->spoiled = upload->spoiled || !decode_part(&upload->bytes, base64) ||
	                  upload->bytes.length > IMAGE_MAX_BYTES;
	if (upload->spoiled)
		buffer_finish(&upload->bytes);
}

void graphics_reset(struct terminal *terminal)
{
	upload_begin(terminal, UPLOAD_NONE, (struct span){0});
	buffer_finish(&terminal->image_names);
}

static void place(struct terminal *terminal, struct image *image, struct picture_request request,
                  unsigned flags)
{
	struct picture picture = {picture_lay_out(image, terminal->cell_size, request)};
	tiles_place(terminal, &picture, image, flags);
}

bool graphics_run_sixel(struct terminal *terminal, const struct terminal_token *token)
{
	size_t numbers = strspn(token->text.data, "0123456789;");
	if (token->text.data[numbers] != 'q')
		return false;
	struct span data = span_after(token->text, numbers + 1);
	struct image *image = token->cut_off ? NULL : image_create(IMAGE_SIXEL, data, 0, 0);
	if (image)
		place(terminal, image, (struct picture_request){0}, TILES_CURSOR_BELOW);
	image_release(image);
	return true;
}

/* Cells, "Npx" or "N%", as pixels. Anything else is "auto", which is 0. */
static uint64_t iterm2_length(struct span text, uint64_t cell, uint64_t cells)
{
	uint64_t number = 0;
	struct span rest = text;
	if (parse_number(text, UINT32_MAX, &number))
		return number * cell;
	if (parse_number(field_take(&rest, '%'), UINT32_MAX, &number))
		return number * cell * cells / 100;
	return parse_number(field_take(&text, 'p'), UINT32_MAX, &number) ? number : 0;
}

static void show_iterm2_file(struct terminal *terminal)
{
	struct cell_size cell = terminal->cell_size;
	struct picture_request request = {.keeps_shape = true};
	bool is_inline = false; /* or else it is a download, which is refused */
	unsigned flags = 0;
	for (struct span options = buffer_span(&terminal->upload.options); options.length > 0;) {
		struct span value = field_take(&options, ';');
		struct span name = field_take(&value, '=');
		if (span_equals(name, "width"))
			request.width = iterm2_length(value, cell.width, terminal->cols);
		else if (span_equals(name, "height"))
			request.height = iterm2_length(value, cell.height, terminal->rows);
		else if (span_equals(name, "preserveAspectRatio"))
			request.keeps_shape = !span_equals(value, "0");
		else if (span_equals(name, "inline"))
			is_inline = span_equals(value, "1");
		else if (span_equals(name, "doNotMoveCursor") && span_equals(value, "1"))
			flags = TILES_KEEP_CURSOR;
	}
	struct image *image = image_create(IMAGE_FILE, buffer_span(&terminal->upload.bytes), 0, 0);
	if (image && is_inline) {
		int room = (terminal->cols - terminal->cursor.col) * cell.width;
		if (!request.width && !request.height)
			request.width = MIN(image->width, room);
		place(terminal, image, request, flags);
	}
	image_release(image);
	upload_begin(terminal, UPLOAD_NONE, (struct span){0});
}

void graphics_run_iterm2(struct terminal *terminal, struct span text)
{
	struct span command = field_take(&text, '=');
	bool under_way = terminal->upload.kind == UPLOAD_ITERM2;
	if (span_equals(command, "File")) {
		upload_begin(terminal, UPLOAD_ITERM2, field_take(&text, ':'));
		upload_add(terminal, text);
		show_iterm2_file(terminal);
	} else if (span_equals(command, "MultipartFile")) {
		upload_begin(terminal, UPLOAD_ITERM2, text);
	} else if (under_way && span_equals(command, "FilePart")) {
		upload_add(terminal, text);
	} else if (under_way && span_equals(command, "FileEnd")) {
		show_iterm2_file(terminal);
	}
}

/* Fills a struct or an array that holds nothing but uint32_t. */
static void take_numbers(struct span *text, void *out, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
		uint64_t number = 0;
		bool valid = parse_number(field_take(text, ';'), UINT32_MAX, &number);
		memcpy((char *)out + at, &(uint32_t){valid ? (uint32_t)number : 0},
		       sizeof(uint32_t));
	}
}

static void restore_image(struct terminal *terminal, const uint32_t numbers[3])
{
	struct image *image = image_create(
		MIN(numbers[0], IMAGE_FORMAT_COUNT), buffer_span(&terminal->upload.bytes),
		(int)MIN(numbers[1], INT32_MAX), (int)MIN(numbers[2], INT32_MAX));
	if (image)
		picture_store_add_image(&terminal->pictures, image);
	image_release(image);
	upload_begin(terminal, UPLOAD_NONE, (struct span){0});
}

static void restore_picture(struct terminal *terminal, struct span text)
{
	struct picture picture;
	field_take(&text, ';'); /* its id, which the store works out again */
	take_numbers(&text, &picture, sizeof(picture));
	struct image *image = picture_store_image(&terminal->pictures, picture.layout.image);
	if (image && picture_layout_is_valid(&picture.layout, image))
		picture_store_add(&terminal->pictures, &picture, image);
}

void graphics_restore(struct terminal *terminal, struct span kind, struct span text)
{
	uint32_t numbers[4];
	struct span rest = text;
	take_numbers(&rest, numbers, sizeof(numbers));
	if (span_equals(kind, "cell") && numbers[0] > 0 && numbers[1] > 0) {
		terminal->cell_size =
			(struct cell_size){MIN(numbers[0], UINT8_MAX), MIN(numbers[1], UINT8_MAX)};
	} else if (span_equals(kind, "tiles") && numbers[1] < PICTURE_MAX_ROWS &&
	           numbers[2] < PICTURE_MAX_COLS) {
		tiles_put(terminal,
		          (struct picture_tile){numbers[0], (int)numbers[1], (int)numbers[2]},
		          (int)MIN(numbers[3], PICTURE_MAX_COLS));
	} else if (span_equals(kind, "upload")) {
		field_take(&text, ';');
		upload_begin(terminal, MIN(numbers[0], UPLOAD_ITERM2), text);
	} else if (span_equals(kind, "data")) {
		upload_add(terminal, text);
	} else if (span_equals(kind, "image")) {
		restore_image(terminal, numbers);
	} else if (span_equals(kind, "picture")) {
		restore_picture(terminal, text);
	} else if (span_equals(kind, "name") && image_name_count(terminal) < MAX_IMAGE_NAMES) {
		buffer_append(&terminal->image_names, numbers, sizeof(struct image_name));
	}
}
