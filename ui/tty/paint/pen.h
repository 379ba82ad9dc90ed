/* The outer terminal's style and cursor position, and the shortest ways to change them. */
#pragma once

#include "tty/canvas.h"
#include "tty/capabilities.h"

enum {
	PEN_LOST = -1
};

struct pen {
	const struct capabilities *capabilities;
	const struct canvas *canvas; /* knows what the links' numbers mean */
	struct buffer *out;
	struct style asked, shown; /* before and after degrading */
	int row, col;              /* either may be PEN_LOST */
};

void pen_set_style(struct pen *pen, const struct style *style);
void pen_move(struct pen *pen, int row, int col);
/* Adds CSI, the number unless it is the default of 1, and `final`. */
void pen_command(struct pen *pen, int number, char final);
