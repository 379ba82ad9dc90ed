#include "tui/features/files/preview.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "tty/device/tty.h"

enum {
	PREVIEW_BYTES = 16 * 1024,
	MOST_LINES = TERMINAL_MAX_SIZE,
	TAB_COLS = 8,
	BYTES_A_ROW = 8,
	/* So that holding a key down asks for no file but the last. */
	DELAY_MS = 80,
};

static void remark(struct preview *preview, const char *text)
{
	strv_push(&preview->lines, text);
	preview->is_remark = true;
}

static void add_text_line(struct strv *lines, struct span text)
{
	struct buffer line = {0};
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] == '\t')
			buffer_printf(&line, "%*s", TAB_COLS - (int)(line.length % TAB_COLS), "");
		else if (text.data[i] != '\r' || i + 1 < text.length)
			buffer_append_byte(&line, text.data[i]);
	}
	strv_push(lines, buffer_text(&line));
	buffer_finish(&line);
}

static void add_hex_line(struct strv *lines, struct span bytes)
{
	struct buffer line = {0};
	for (size_t i = 0; i < bytes.length; i++)
		buffer_printf(&line, "%02x ", (unsigned char)bytes.data[i]);
	buffer_printf(&line, "%*s", 1 + 3 * (BYTES_A_ROW - (int)bytes.length), "");
	for (size_t i = 0; i < bytes.length; i++)
		buffer_append_byte(
			&line, bytes.data[i] >= ' ' && bytes.data[i] <= '~' ? bytes.data[i] : '.');
	strv_push(lines, buffer_text(&line));
	buffer_finish(&line);
}

static bool is_picture(const struct preview *preview)
{
	static const char *const endings[] = {".png", ".jpg", ".jpeg", ".gif"};
	const char *ending = strrchr(preview->name, '.');
	for (size_t i = 0; ending && i < COUNT_OF(endings); i++) {
		if (strcasecmp(ending, endings[i]) == 0)
			return preview->entry.size <= IMAGE_MAX_BYTES;
	}
	return false;
}

static void on_bytes(void *context, const struct error *error, struct span bytes)
{
	struct preview *preview = context;
	view_redraw(preview->view);
	if (error || bytes.length == 0) {
		remark(preview, error ? error->cause : "empty");
		return;
	}
	preview->image = is_picture(preview) ? image_create(IMAGE_FILE, bytes, 0, 0) : NULL;
	if (preview->image)
		return;
	bytes = span_first(bytes, PREVIEW_BYTES);
	bool binary = memchr(bytes.data, '\0', bytes.length) != NULL;
	while (bytes.length > 0 && preview->lines.count < MOST_LINES) {
		const char *end = binary ? NULL : memchr(bytes.data, '\n', bytes.length);
		size_t length = end ? (size_t)(end - bytes.data) : bytes.length;
		if (binary)
			add_hex_line(&preview->lines, span_first(bytes, BYTES_A_ROW));
		else
			add_text_line(&preview->lines, span_first(bytes, length));
		bytes = span_after(bytes, binary ? BYTES_A_ROW : length + 1);
	}
}

static void on_names(void *context, const struct error *error, const struct entry *files,
                     size_t count)
{
	struct preview *preview = context;
	view_redraw(preview->view);
	if (error || count == 0) {
		remark(preview, error ? error->cause : "empty");
		return;
	}
	for (size_t i = 0; i < MIN(count, MOST_LINES); i++)
		strv_pushf(&preview->lines, "%s%s", files[i].name,
		           entry_is_folder(&files[i]) ? "/" : "");
}

static void fetch(void *context)
{
	struct preview *preview = context;
	if (entry_is_folder(&preview->entry))
		place_list(preview->scope, &preview->place, on_names, preview);
	else
		place_preview(preview->scope, &preview->place,
		              is_picture(preview) ? IMAGE_MAX_BYTES : PREVIEW_BYTES, on_bytes,
		              preview);
}

static void forget(void *context)
{
	struct preview *preview = context;
	strv_finish(&preview->lines);
	image_release(preview->image);
	preview->image = NULL;
	preview->is_remark = false;
	preview->scope = NULL;
	preview->name = NULL;
}

void preview_init(struct preview *preview, struct view *view)
{
	*preview = (struct preview){view, loop_timer_create(view->scope, fetch, preview)};
}

static bool shows(const struct preview *preview, const struct side *side, const struct entry *entry)
{
	char *path = side_path_of(side, entry->name);
	bool same = preview->scope && preview->place.backend == side->place.backend &&
	            text_equals(preview->place.path, path) && preview->entry.size == entry->size &&
	            preview->entry.modified_ms == entry->modified_ms;
	free(path);
	return same;
}

void preview_follow(struct preview *preview, const struct side *side)
{
	const struct side_item *item = side_selected(side);
	if (item && shows(preview, side, &item->entry))
		return;
	loop_timer_stop(preview->delay);
	scope_destroy(preview->scope);
	if (!item)
		return;
	preview->scope = scope_create(preview->view->scope);
	scope_on_destroy(preview->scope, forget, preview);
	preview->place = place_within(preview->scope, &side->place, item->entry.name);
	preview->name = scope_strdup(preview->scope, item->entry.name);
	preview->entry = item->entry;
	preview->entry.name = preview->entry.target = NULL;
	loop_timer_start(preview->delay, DELAY_MS);
}

/* At its own size, or smaller if that does not fit. */
static void draw_picture(const struct preview *preview, struct area area)
{
	struct cell_size cell = tty_palette(app_tty(preview->view->app))->colors.cell;
	cell = cell.width ? cell : USUAL_CELL_SIZE;
	struct picture_request request = {
		.width = MIN(preview->image->width, area.cols * cell.width),
		.height = MIN(preview->image->height, area.rows * cell.height),
		.keeps_shape = true,
	};
	struct picture_layout layout = picture_lay_out(preview->image, cell, request);
	area_picture(area, &layout, preview->image);
}

void preview_draw(const struct preview *preview, struct area area)
{
	const struct theme *theme = app_theme(preview->view->app);
	struct area inside = frame_draw(area, theme, preview->name, false);
	inside = area_part(inside, 1, 0, inside.cols - 1, inside.rows);
	if (preview->image)
		draw_picture(preview, inside);
	if (preview->is_remark) {
		paragraph_draw(inside, theme->muted, preview->lines.items[0]);
		return;
	}
	for (int row = 0; row < inside.rows && (size_t)row < preview->lines.count; row++)
		area_text(inside, 0, row, theme->text, preview->lines.items[row]);
}
