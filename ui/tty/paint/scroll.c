#include "tty/paint/scroll.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
	STRIP_COLS = 16,
	VOTING_ROWS = 32,
	BLANK = 0, /* the hash of a strip with nothing in it */
	/* Rough costs, in one unit. */
	ERASE_COST = 1,
	PAINT_COST = 4,
	SCROLL_COST = 6,
};

/* A collision only makes a frame dearer: the painter compares the cells themselves afterwards. */
struct strip_hashes {
	uint64_t *before, *after;
	int strips, rows;
};

static uint64_t hash_strip(const struct cell *cells, int count)
{
	uint64_t hash = BLANK;
	for (int i = 0; i < count; i++) {
		const struct style *style = &cells[i].style;
		uint64_t look =
			style->foreground + 3 * (uint64_t)style->background + style->attributes;
		hash = hash * 0x9e3779b97f4a7c15U + (cells[i].glyph ^ (look << 24));
	}
	return hash;
}

static uint64_t *hash_screen(const struct cell *cells, int cols, int rows, int strips)
{
	uint64_t *hashes = xcalloc((size_t)strips * rows, sizeof(*hashes));
	for (int row = 0; row < rows; row++) {
		for (int strip = 0; strip < strips; strip++) {
			int col = strip * STRIP_COLS;
			hashes[row * strips + strip] =
				hash_strip(&cells[row * cols + col], MIN(STRIP_COLS, cols - col));
		}
	}
	return hashes;
}

/* Each changed strip votes for every distance that would have brought it where it is. */
static int likeliest_distance(const struct strip_hashes *hashes)
{
	int rows = hashes->rows;
	int *votes = xcalloc(2 * (size_t)rows, sizeof(*votes));
	for (int row = 0; row < rows; row += 1 + rows / VOTING_ROWS) {
		for (int strip = 0; strip < hashes->strips; strip++) {
			uint64_t hash = hashes->after[row * hashes->strips + strip];
			if (hash == BLANK || hash == hashes->before[row * hashes->strips + strip])
				continue;
			for (int source = 0; source < rows; source++)
				votes[rows + source - row] +=
					hash == hashes->before[source * hashes->strips + strip];
		}
	}
	int best = 0;
	for (int distance = 1 - rows; distance < rows; distance++) {
		if (votes[rows + distance] > votes[rows + best])
			best = distance;
	}
	free(votes);
	return best;
}

/* Of painting `row` over what was in row `source`, or over blanks if that is negative. */
static int row_cost(const struct strip_hashes *hashes, int row, int source)
{
	int cost = 0;
	for (int strip = 0; strip < hashes->strips; strip++) {
		uint64_t wanted = hashes->after[row * hashes->strips + strip];
		uint64_t there =
			source < 0 ? BLANK : hashes->before[source * hashes->strips + strip];
		if (wanted != there)
			cost += wanted == BLANK ? ERASE_COST : PAINT_COST;
	}
	return cost;
}

/* Finds the run of rows that gains most from moving by `distance`, and returns that gain. */
static int best_region(const struct strip_hashes *hashes, int distance, struct scroll *scroll)
{
	int best = 0;
	int gain = 0;
	int start = MAX(-distance, 0);
	for (int row = start; row < hashes->rows - MAX(distance, 0); row++) {
		gain += row_cost(hashes, row, row) - row_cost(hashes, row, row + distance);
		if (gain > best) {
			best = gain;
			*scroll = (struct scroll){start + MIN(distance, 0), row + MAX(distance, 0),
			                          distance};
		}
		if (gain <= 0) {
			gain = 0;
			start = row + 1;
		}
	}
	for (int i = 0; best > 0 && i < abs(distance); i++) {
		int vacated = distance > 0 ? scroll->bottom - i : scroll->top + i;
		best += row_cost(hashes, vacated, vacated) - row_cost(hashes, vacated, -1);
	}
	return best;
}

bool scroll_detect(const struct cell *before, const struct cell *after, int cols, int rows,
                   struct scroll *scroll)
{
	int strips = (cols + STRIP_COLS - 1) / STRIP_COLS;
	struct strip_hashes hashes = {hash_screen(before, cols, rows, strips),
	                              hash_screen(after, cols, rows, strips), strips, rows};
	int distance = likeliest_distance(&hashes);
	bool worthwhile = distance != 0 && best_region(&hashes, distance, scroll) > SCROLL_COST;
	free(hashes.before);
	free(hashes.after);
	return worthwhile;
}
