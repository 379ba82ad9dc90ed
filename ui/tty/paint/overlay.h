/*
 * The pictures of a frame. Where the outer terminal draws pixels, the painter leaves their cells
 * blank and they are drawn on top. Otherwise they become text: half blocks, or placeholders.
 */
#pragma once

#include "tty/paint/pen.h"
#include "tty/pictures/gallery.h"

/* Zero-filled, it is ready, and with no gallery it leaves pictures blank. */
struct picture_overlay {
	struct gallery *gallery;
	struct picture_settings settings;
	int cols, rows;
	struct cell *cells; /* the frame, if it has pictures; tiles hold their rendition's number */
	bool *due;          /* by cell: it is a tile that has yet to be drawn */
	bool has_pixels, had_pixels; /* in this frame, and in the last */
	struct buffer placements;    /* what put the last frame's there, in the kitty protocol */
};

void overlay_finish(struct picture_overlay *overlay);

/* Returns the cells to paint for the pen's canvas, row after row, borrowed until the next frame. */
const struct cell *overlay_begin_frame(struct picture_overlay *overlay, struct pen *pen);
/* Writes one cell's worth of text for a tile under the pen, and leaves `pen->col` to the caller. */
void overlay_put_tile(struct picture_overlay *overlay, struct pen *pen, struct picture_tile tile);
/* Draws the pixels. `afresh` is whether the screen was erased for this frame. */
void overlay_end_frame(struct picture_overlay *overlay, struct pen *pen, bool afresh);
