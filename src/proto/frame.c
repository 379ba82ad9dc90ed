#include "proto/frame.h"

#include <stdio.h>
#include <string.h>

enum {
	WHITE = 0xffffff
};

/* The largest integer that JavaScript holds exactly. Sums of a few cannot overflow. */
static const int64_t count_max = ((int64_t)1 << 53) - 1;

static const char *const type_names[] = {
	[FRAME_UNKNOWN] = "unknown",     [FRAME_READY] = "ready",
	[FRAME_CHUNK] = "chunk",         [FRAME_TRUNCATED] = "truncated",
	[FRAME_EXIT] = "exit",           [FRAME_ERROR] = "error",
	[FRAME_RESIZE] = "resize",       [FRAME_INTERRUPT] = "interrupt",
	[FRAME_TERMINATE] = "terminate", [FRAME_SIZE] = "size",
	[FRAME_SCREEN] = "screen",       [FRAME_SKIP] = "skip",
	[FRAME_LIVE] = "live",           [FRAME_ACK] = "ack",
	[FRAME_COLORS] = "colors",       [FRAME_LEAVE] = "leave",
	[FRAME_SOURCE] = "source",       [FRAME_EOF] = "eof",
	[FRAME_VIEWERS] = "viewers",     [FRAME_WRITER] = "writer",
};

static enum frame_type type_named(const char *name)
{
	for (size_t type = 0; type < COUNT_OF(type_names); type++) {
		if (strcmp(name, type_names[type]) == 0)
			return (enum frame_type)type;
	}
	return FRAME_UNKNOWN;
}

static bool read_count(const json_t *object, const char *key, uint64_t *count)
{
	int64_t number = json_get_integer(object, key, 0, count_max, -1);
	*count = number < 0 ? 0 : (uint64_t)number;
	return number >= 0;
}

static bool read_size(const json_t *object, int max, struct frame *frame)
{
	frame->cols = (int)json_get_integer(object, "cols", 1, max, 0);
	frame->rows = (int)json_get_integer(object, "rows", 1, max, 0);
	return frame->cols > 0 && frame->rows > 0;
}

void frame_read_colors(const json_t *object, struct frame_colors *colors)
{
	colors->foreground = (int32_t)json_get_integer(object, "foreground", 0, WHITE, -1);
	colors->background = (int32_t)json_get_integer(object, "background", 0, WHITE, -1);
	colors->cursor = (int32_t)json_get_integer(object, "cursor", 0, WHITE, -1);
	colors->cell_width = (uint8_t)json_get_integer(object, "cellWidth", 1, UINT8_MAX, 0);
	colors->cell_height = (uint8_t)json_get_integer(object, "cellHeight", 1, UINT8_MAX, 0);
	const json_t *palette = json_object_get(object, "palette");
	for (size_t i = 0; i < json_array_size(palette) && i < FRAME_PALETTE_SIZE; i++) {
		const json_t *item = json_array_get(palette, i);
		json_int_t color = json_is_integer(item) ? json_integer_value(item) : -1;
		colors->palette[colors->palette_count++] =
			color >= 0 && color <= WHITE ? (int32_t)color : -1;
	}
}

static bool read_fields(const json_t *object, struct frame *frame)
{
	switch (frame->type) {
	case FRAME_READY:
		frame->stream = json_get_integer(object, "stream", 1, 1, 0) == 1;
		frame->packed = frame->stream && json_get_flag(object, "lz4");
		frame->read_only = json_get_flag(object, "readonly");
		return !frame->stream || (read_count(object, "position", &frame->position) &&
		                          read_count(object, "input", &frame->input) &&
		                          read_size(object, JOB_MAX_SIZE, frame));
	case FRAME_CHUNK:
		return frame->cursor[0] && read_count(object, "byteLength", &frame->byte_length);
	case FRAME_EXIT:
		frame->exit = exit_status_from_json(json_object_get(object, "exit"));
		return true;
	case FRAME_WRITER:
	case FRAME_ERROR:
		json_get_printable(object, "message", frame->message, sizeof(frame->message));
		json_get_printable(object, "code", frame->code, sizeof(frame->code));
		frame->relay_ms = (unsigned)json_get_integer(object, "relayMs", 0, UINT16_MAX, 0);
		return true;
	case FRAME_RESIZE:
		return read_size(object, UINT16_MAX, frame);
	case FRAME_SIZE:
		return read_size(object, JOB_MAX_SIZE, frame);
	case FRAME_SCREEN:
		frame->gap = json_get_flag(object, "gap");
		return read_count(object, "position", &frame->position) &&
		       read_count(object, "byteLength", &frame->byte_length) &&
		       read_size(object, JOB_MAX_SIZE, frame);
	case FRAME_SKIP:
		return read_count(object, "byteLength", &frame->byte_length);
	case FRAME_ACK:
		read_count(object, "window", &frame->window);
		return frame->window > 0 ? read_count(object, "position", &frame->position)
		                         : read_count(object, "input", &frame->input);
	case FRAME_COLORS:
		frame_read_colors(object, &frame->colors);
		return true;
	case FRAME_TRUNCATED:
		read_count(object, "position", &frame->position);
		return true;
	case FRAME_VIEWERS:
		return read_count(object, "count", &frame->viewers);
	case FRAME_SOURCE:
		frame->from_stderr = json_get_flag(object, "stderr");
		return true;
	default:
		return true;
	}
}

bool frame_parse(struct span text, struct frame *frame)
{
	*frame = (struct frame){0};
	json_t *object = json_parse(text);
	const char *type = json_get_string(object, "type");
	const char *cursor = json_get_string(object, "cursor");
	bool valid = type && (!cursor || strlen(cursor) <= CURSOR_MAX_LENGTH);
	if (valid) {
		frame->type = type_named(type);
		snprintf(frame->cursor, sizeof(frame->cursor), "%s", cursor ? cursor : "");
		valid = read_fields(object, frame);
	}
	json_decref(object);
	return valid;
}

static void write_count(json_t *object, const char *key, uint64_t count)
{
	json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void write_color(json_t *object, const char *key, int32_t color)
{
	if (color >= 0)
		write_count(object, key, (uint64_t)color);
}

void frame_write_colors(json_t *object, const struct frame_colors *colors)
{
	write_color(object, "foreground", colors->foreground);
	write_color(object, "background", colors->background);
	write_color(object, "cursor", colors->cursor);
	if (colors->cell_width > 0) {
		write_count(object, "cellWidth", colors->cell_width);
		write_count(object, "cellHeight", colors->cell_height);
	}
	json_t *palette = json_array();
	for (size_t i = 0; i < colors->palette_count; i++) {
		int32_t color = colors->palette[i];
		json_array_append_new(palette, color >= 0 ? json_integer(color) : json_null());
	}
	json_object_set_new(object, "palette", palette);
}

static void write_fields(json_t *object, const struct frame *frame)
{
	switch (frame->type) {
	case FRAME_READY:
		if (frame->stream) {
			write_count(object, "stream", 1);
			write_count(object, "position", frame->position);
			write_count(object, "input", frame->input);
		}
		if (frame->packed)
			json_object_set_new(object, "lz4", json_true());
		if (frame->read_only)
			json_object_set_new(object, "readonly", json_true());
		break;
	case FRAME_CHUNK:
	case FRAME_SKIP:
		write_count(object, "byteLength", frame->byte_length);
		break;
	case FRAME_EXIT:
		json_object_set_new(object, "exit", exit_status_to_json(frame->exit));
		break;
	case FRAME_WRITER:
	case FRAME_ERROR:
		if (frame->code[0])
			json_object_set_new(object, "code", json_lossy_string(frame->code));
		json_object_set_new(object, "message", json_lossy_string(frame->message));
		if (frame->relay_ms > 0)
			write_count(object, "relayMs", frame->relay_ms);
		break;
	case FRAME_SCREEN:
		write_count(object, "position", frame->position);
		write_count(object, "byteLength", frame->byte_length);
		json_object_set_new(object, "gap", json_boolean(frame->gap));
		break;
	case FRAME_ACK:
		if (frame->window > 0) {
			write_count(object, "position", frame->position);
			write_count(object, "window", frame->window);
		} else {
			write_count(object, "input", frame->input);
		}
		break;
	case FRAME_COLORS:
		frame_write_colors(object, &frame->colors);
		break;
	case FRAME_TRUNCATED:
		if (frame->position > 0)
			write_count(object, "position", frame->position);
		break;
	case FRAME_VIEWERS:
		write_count(object, "count", frame->viewers);
		break;
	case FRAME_SOURCE:
		json_object_set_new(object, "stderr", json_boolean(frame->from_stderr));
		break;
	default:
		break;
	}
}

void frame_format(struct buffer *out, const struct frame *frame)
{
	json_t *object = json_pack("{ss}", "type", type_names[frame->type]);
	if (frame->cursor[0])
		json_object_set_new(object, "cursor", json_lossy_string(frame->cursor));
	if (frame->cols > 0 && frame->rows > 0) {
		write_count(object, "cols", (uint64_t)frame->cols);
		write_count(object, "rows", (uint64_t)frame->rows);
	}
	write_fields(object, frame);
	json_append_and_release(out, object);
}
