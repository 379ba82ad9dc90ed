/*
 * A tile is the part of a picture that one cell shows. Such a cell has no glyph, so it reads as a
 * blank. Its style has no use for two of its colours, which say what tile it is.
 */
#pragma once

#include "term/model/line.h"

enum {
	COLOR_TILE = 4 << 24, /* as a foreground, plus the tile's row and column */
	TILE_BITS = 10,
};

struct picture_tile {
	uint32_t picture;
	int row, col; /* within the picture */
};

static inline bool cell_is_tile(const struct cell *cell)
{
	return cell->style.foreground & COLOR_TILE;
}

static inline struct picture_tile cell_tile(const struct cell *cell)
{
	uint32_t place = cell->style.foreground & COLOR_VALUE_MASK;
	return (struct picture_tile){cell->style.underline_color, (int)(place >> TILE_BITS),
	                             (int)(place & ((1 << TILE_BITS) - 1))};
}

/* The row and the column must be below 1 << TILE_BITS. */
static inline struct cell tile_cell(struct picture_tile tile)
{
	return (struct cell){
		.width = 1,
		.style.foreground = COLOR_TILE | tile.row << TILE_BITS | tile.col,
		.style.underline_color = tile.picture,
	};
}

/* Whether `cell` shows the tile that lies `cols` to the right of `tile`. */
static inline bool cell_continues(const struct cell *cell, struct picture_tile tile, int cols)
{
	struct picture_tile own = cell_tile(cell);
	return cell_is_tile(cell) && own.picture == tile.picture && own.row == tile.row &&
	       own.col == tile.col + cols;
}
