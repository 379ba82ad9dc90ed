#include "term/emulate/kitty_graphics.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/units.h"
#include "term/emulate/graphics.h"
#include "term/emulate/tiles.h"

/* Ids that we choose start here, far from those that programs count up. */
enum {
	FIRST_CHOSEN_NAME = 1 << 23
};

/* The protocol's keys are single letters. A value is a letter or a number, and 0 if absent. */
struct kitty_command {
	uint32_t key[128];
};

static struct kitty_command parse(struct span options)
{
	struct kitty_command command = {0};
	while (options.length > 0) {
		struct span value = field_take(&options, ',');
		struct span name = field_take(&value, '=');
		if (name.length != 1 || value.length == 0 || name.data[0] & 0x80)
			continue;
		bool negative = value.data[0] == '-';
		uint64_t number;
		if (!parse_number(span_after(value, negative), UINT32_MAX, &number))
			number = (uint8_t)value.data[0];
		command.key[(int)name.data[0]] = (uint32_t)(negative ? -number : number);
	}
	return command;
}

static struct image_name *find(const struct terminal *terminal, uint32_t name, uint32_t number)
{
	for (size_t i = image_name_count(terminal); i-- > 0;) {
		struct image_name *entry = image_name_at(terminal, i);
		if (name ? entry->name == name : number && entry->number == number)
			return entry;
	}
	return NULL;
}

struct image_name *kitty_graphics_find(const struct terminal *terminal, uint32_t name)
{
	return find(terminal, name, 0);
}

static void forget(struct terminal *terminal, struct image_name *entry)
{
	size_t after = image_name_at(terminal, image_name_count(terminal)) - (entry + 1);
	memmove(entry, entry + 1, after * sizeof(*entry));
	buffer_truncate(&terminal->image_names, terminal->image_names.length - sizeof(*entry));
}

/* The keys x and y are a column and a row from 1, or a range of ids. */
static bool is_deleted(const struct picture *picture, int row, int col, const void *context)
{
	const uint32_t *key = ((const struct kitty_command *)context)->key;
	bool in_col = key['x'] == col + 1U;
	bool in_row = key['y'] == row + 1U;
	if (!picture->is_kitty)
		return false;
	switch (key['d'] | ('a' - 'A')) {
	case ' ':
	case 'a':
		return true;
	case 'i':
	case 'n':
		return key['i'] && picture->name == key['i'] &&
		       (!key['p'] || picture->placement == key['p']);
	case 'r':
		return picture->name >= key['x'] && picture->name <= key['y'];
	case 'c':
	case 'p':
		return in_col && in_row;
	case 'q':
		return in_col && in_row && picture->z_index == key['z'];
	case 'x':
		return in_col;
	case 'y':
		return in_row;
	case 'z':
		return picture->z_index == key['z'];
	default:
		return false;
	}
}

/* A placement of 0 stands for all of the image's. */
static void erase_named(struct terminal *terminal, uint32_t name, uint32_t placement)
{
	tiles_erase(terminal, is_deleted,
	            &(struct kitty_command){{['d'] = 'i', ['i'] = name, ['p'] = placement}});
}

static void run_delete(struct terminal *terminal, struct kitty_command command)
{
	uint32_t *key = command.key;
	bool by_name = key['d'] == 'i' || key['d'] == 'I' || key['d'] == 'n' || key['d'] == 'N';
	struct image_name *entry = by_name ? find(terminal, key['i'], key['I']) : NULL;
	if (key['d'] == 'c' || key['d'] == 'C') {
		key['x'] = terminal->cursor.col + 1;
		key['y'] = terminal->cursor.row + 1;
	}
	if (entry) {
		key['i'] = entry->name;
		entry->picture = 0;
	}
	tiles_erase(terminal, is_deleted, &command);
	if (entry && isupper((int)key['d']) && !key['p'])
		forget(terminal, entry);
}

/* `entry` is NULL for an image without a name. */
static void place(struct terminal *terminal, const uint32_t *key, struct image *image,
                  struct image_name *entry)
{
	struct cell_size cell = terminal->cell_size;
	struct picture_request request = {
		.source = {key['x'], key['y'], key['w'], key['h']},
		.left = key['c'] ? 0 : key['X'],
		.top = key['r'] ? 0 : key['Y'],
		.width = (uint64_t)key['c'] * cell.width,
		.height = (uint64_t)key['r'] * cell.height,
		.keeps_shape = key['U'],
	};
	struct picture picture = {picture_lay_out(image, cell, request), true,
	                          entry ? entry->name : 0, entry ? key['p'] : 0, key['z']};
	if (key['U']) {
		if (entry)
			entry->picture = picture_store_add(&terminal->pictures, &picture, image);
		return;
	}
	if (picture.placement)
		erase_named(terminal, picture.name, picture.placement);
	tiles_place(terminal, &picture, image,
	            (key['C'] ? TILES_KEEP_CURSOR : 0) |
	                    (key['z'] > INT32_MAX ? TILES_UNDER_TEXT : 0));
}

/* Gives the command an id, if it has only a number. */
static struct image_name *name_image(struct terminal *terminal, uint32_t *key, struct image *image)
{
	struct image_name *old = find(terminal, key['i'], 0);
	if (old) {
		erase_named(terminal, old->name, 0);
		forget(terminal, old);
	} else if (image_name_count(terminal) == MAX_IMAGE_NAMES) {
		forget(terminal, image_name_at(terminal, 0));
	}
	if (!key['i']) {
		key['i'] = FIRST_CHOSEN_NAME;
		while (find(terminal, key['i'], 0))
			key['i']++;
	}
	struct image_name entry = {key['i'], key['I'], image->id};
	buffer_append(&terminal->image_names, &entry, sizeof(entry));
	picture_store_add_image(&terminal->pictures, image);
	return find(terminal, key['i'], 0);
}

static enum image_format format_of(const uint32_t *key)
{
	if (key['f'] == 100 && !key['o'])
		return IMAGE_FILE;
	if (key['f'] == 24)
		return key['o'] ? IMAGE_ZLIB_RGB : IMAGE_RGB;
	if (key['f'] == 32 || key['f'] == 0)
		return key['o'] ? IMAGE_ZLIB_RGBA : IMAGE_RGBA;
	return IMAGE_FORMAT_COUNT;
}

/* These two return the protocol's answer. */
static const char *run_transmit(struct terminal *terminal, uint32_t *key)
{
	if (key['t'] && key['t'] != 'd')
		return "EPERM:files and shared memory are not read";
	struct image *image =
		image_create(format_of(key), buffer_span(&terminal->upload.bytes),
	                     (int)MIN(key['s'], INT32_MAX), (int)MIN(key['v'], INT32_MAX));
	if (!image)
		return "EINVAL:the image is malformed or too large";
	bool named = key['a'] != 'q' && (key['i'] || key['I']);
	struct image_name *entry = named ? name_image(terminal, key, image) : NULL;
	if (key['a'] == 'T')
		place(terminal, key, image, entry);
	image_release(image);
	return "OK";
}

static const char *run_put(struct terminal *terminal, uint32_t *key)
{
	struct image_name *entry = find(terminal, key['i'], key['I']);
	struct image *image = entry ? picture_store_image(&terminal->pictures, entry->image) : NULL;
	if (!image)
		return "ENOENT:no such image";
	key['i'] = entry->name;
	place(terminal, key, image, entry);
	return "OK";
}

static void answer(const uint32_t *key, const char *result, struct buffer *reply)
{
	if ((!key['i'] && !key['I']) || key['q'] > (text_equals(result, "OK") ? 0 : 1))
		return;
	buffer_printf(reply, "\033_Gi=%u", key['i']);
	if (key['I'])
		buffer_printf(reply, ",I=%u", key['I']);
	if (key['p'])
		buffer_printf(reply, ",p=%u", key['p']);
	buffer_printf(reply, ";%s\033\\", result);
}

void kitty_graphics_run(struct terminal *terminal, const struct terminal_token *token,
                        struct buffer *reply)
{
	if (!span_starts_with(token->text, "G"))
		return;
	struct span payload = span_after(token->text, 1);
	struct span options = field_take(&payload, ';');
	struct kitty_command part = parse(options);
	/* Later parts have no keys but m and q. A program that was interrupted sends no last one.
	 */
	if (terminal->upload.kind != UPLOAD_KITTY || part.key['f'] || part.key['s'] ||
	    part.key['a'] == 'd' || part.key['a'] == 'p')
		upload_begin(terminal, UPLOAD_KITTY, options);
	terminal->upload.spoiled |= token->cut_off;
	upload_add(terminal, payload);
	if (part.key['m'])
		return;

	struct kitty_command command = parse(buffer_span(&terminal->upload.options));
	uint32_t *key = command.key;
	key['q'] = MAX(key['q'], part.key['q']);
	if (key['a'] == 'd')
		run_delete(terminal, command);
	else if (key['a'] == 'p')
		answer(key, run_put(terminal, key), reply);
	else if (!key['a'] || key['a'] == 't' || key['a'] == 'T' || key['a'] == 'q')
		answer(key, run_transmit(terminal, key), reply);
	/* Animation gets no answer: programs that send it unasked do not read one. */
	upload_begin(terminal, UPLOAD_NONE, (struct span){0});
}
