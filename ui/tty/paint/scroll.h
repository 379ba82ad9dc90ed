/*
 * Noticing that part of the screen has moved up or down, so that the terminal can move it and need
 * not be sent it again. Terminals scroll whole rows, and a pane is only part of one: so rows are
 * compared in strips, and what the neighbours would then cost to mend counts against a scroll.
 */
#pragma once

#include "term/model/line.h"

struct scroll {
	int top, bottom; /* the rows that take part, both included */
	int distance;    /* upward if positive */
};

/* The scroll that takes `before` nearest to `after`. False if none is worth making. */
bool scroll_detect(const struct cell *before, const struct cell *after, int cols, int rows,
                   struct scroll *scroll);
