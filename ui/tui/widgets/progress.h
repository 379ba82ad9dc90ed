/* Signs of work under way. */
#pragma once

#include "tui/widgets/theme.h"

enum {
	SPINNER_FRAME_MS = 100
};

/* One column. Whoever shows it redraws every SPINNER_FRAME_MS for as long as the work lasts. */
const char *spinner_symbol(const struct theme *theme, uint64_t now_ms);
/* Fills the first row of `area`. It is full only when all is done. */
void progress_draw(struct area area, const struct theme *theme, uint64_t done, uint64_t total);
