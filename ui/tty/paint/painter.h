/*
 * Turns canvases into the bytes that take the outer terminal from one to the next. It does no I/O.
 * The terminal must have automatic wrapping off, and be written to by nothing else.
 */
#pragma once

#include "tty/canvas.h"
#include "tty/capabilities.h"
#include "tty/pictures/gallery.h"

struct painter;

/* `capabilities` is borrowed. After changing them, invalidate. */
NEVER_NULL struct painter *painter_create(const struct capabilities *capabilities);
void painter_destroy(struct painter *painter);

/* Until this is called pictures are blank. The gallery is borrowed. Invalidate after a change. */
void painter_show_pictures(struct painter *painter, struct gallery *gallery,
                           const struct picture_settings *settings);

/* The next frame assumes nothing about what the terminal shows. */
void painter_invalidate(struct painter *painter);
/* Adds nothing if nothing has changed. It must be given the same canvas each time. */
void painter_paint(struct painter *painter, const struct canvas *canvas, struct buffer *out);
/* The same, where no other row can have changed since the last frame. */
void painter_paint_row(struct painter *painter, const struct canvas *canvas, int row,
                       struct buffer *out);
/* Whether the terminal shows pictures that erasing its text would leave there. */
bool painter_has_placed_pictures(const struct painter *painter);
/* Whether the cursor has, or may have, a colour of ours. */
bool painter_has_colored_cursor(const struct painter *painter);
