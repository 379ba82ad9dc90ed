/* The parts of a snapshot that are about pictures. emulate/graphics.c reads them back. */
#pragma once

#include "term/emulate/state.h"

/*
 * Adds the run of tiles that starts at `col`, and notes its picture in `used`. The cursor of the
 * terminal that reads it does not move. Returns the column after the run.
 */
int snapshot_tiles(const struct terminal *terminal, const struct line *line, int col,
                   struct picture_store *used, struct buffer *out);
/* Adds the cell size and the names of images, and notes in `used` what those stand for. */
void snapshot_picture_state(const struct terminal *terminal, struct picture_store *used,
                            struct buffer *out);
/* Adds what has arrived of an image that comes in parts. */
void snapshot_upload(const struct terminal *terminal, struct buffer *out);
