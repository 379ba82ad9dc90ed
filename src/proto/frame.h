/* The text frames of a terminal's WebSocket, stock and extended, in both directions. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "proto/job.h"

enum {
	CURSOR_MAX_LENGTH = 255,
	FRAME_PALETTE_SIZE = 256,
};

enum frame_type {
	FRAME_UNKNOWN, /* well formed, and from a later release: ignore it */
	FRAME_READY,
	FRAME_CHUNK,
	FRAME_TRUNCATED,
	FRAME_EXIT,
	FRAME_ERROR,
	FRAME_RESIZE,
	FRAME_INTERRUPT,
	FRAME_TERMINATE,
	FRAME_SIZE,
	FRAME_SCREEN,
	FRAME_SKIP,
	FRAME_LIVE,
	FRAME_ACK,
	FRAME_COLORS,
	FRAME_LEAVE,
	FRAME_SOURCE,
	FRAME_EOF,
	FRAME_VIEWERS,
	FRAME_WRITER,
};

/* Each is 0xRRGGBB, or -1 if unknown. */
struct frame_colors {
	int32_t foreground, background, cursor;
	int32_t palette[FRAME_PALETTE_SIZE];
	size_t palette_count;
	uint8_t cell_width, cell_height; /* in pixels, or 0 if unknown */
};

/* As the fields of a JSON object. The request that starts a session has them too. */
void frame_read_colors(const json_t *object, struct frame_colors *colors);
void frame_write_colors(json_t *object, const struct frame_colors *colors);

/* doc/protocol.md says which type has which fields. The others are zero. */
struct frame {
	enum frame_type type;
	char cursor[CURSOR_MAX_LENGTH + 1];
	uint64_t byte_length;
	struct exit_status exit;
	char message[256]; /* safe to print */
	char code[64];     /* safe to print; set when the terminal itself failed */
	int cols, rows;    /* up to 65535 in a resize, else up to JOB_MAX_SIZE */

	bool stream;    /* a `ready` that opens the extended stream */
	bool read_only; /* in such a `ready` */
	bool packed;    /* in such a `ready`: see proto/lz4_message.h */
	bool gap;
	bool from_stderr;
	uint64_t position;
	uint64_t input;
	uint64_t viewers;
	unsigned relay_ms;
	uint64_t window; /* not 0 in an `ack` of output, which is how the two kinds differ */
	struct frame_colors colors;
};

/* False if it is no JSON object with a type, or lacks a field that its type needs. */
bool frame_parse(struct span text, struct frame *frame);
void frame_format(struct buffer *out, const struct frame *frame);
