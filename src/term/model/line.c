#include "term/model/line.h"

struct span line_cell_text(const struct line *line, int col, char scratch[UTF8_MAX_LENGTH])
{
	struct cell cell = line_cell(line, col);
	if (cell.glyph >= GLYPH_CLUSTER) {
		const char *entry = line->clusters.data + (cell.glyph - GLYPH_CLUSTER);
		return (struct span){entry + 1, (unsigned char)entry[0]};
	}
	if (cell.glyph == 0)
		return (struct span){" ", cell.width};
	return (struct span){scratch, utf8_write(cell.glyph, scratch)};
}
