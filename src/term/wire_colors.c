#include "term/wire_colors.h"

#include <sys/param.h>

struct frame_colors wire_colors_from(const struct terminal_colors *colors)
{
	struct frame_colors wire = {(int32_t)colors->foreground, (int32_t)colors->background,
	                            (int32_t)colors->cursor};
	for (; wire.palette_count < COUNT_OF(colors->palette); wire.palette_count++)
		wire.palette[wire.palette_count] = (int32_t)colors->palette[wire.palette_count];
	wire.cell_width = colors->cell.width;
	wire.cell_height = colors->cell.height;
	return wire;
}

static void take_color(uint32_t *color, int32_t wire)
{
	if (wire >= 0)
		*color = (uint32_t)wire;
}

struct cell_size wire_cell_size(const struct frame_colors *colors)
{
	struct cell_size cell = {colors->cell_width, colors->cell_height};
	return cell.width && cell.height ? cell : USUAL_CELL_SIZE;
}

void wire_colors_apply(const struct frame_colors *colors, struct terminal *terminal)
{
	struct terminal_colors merged = terminal_default_colors();
	take_color(&merged.foreground, colors->foreground);
	take_color(&merged.background, colors->background);
	take_color(&merged.cursor, colors->cursor);
	for (size_t i = 0; i < MIN(colors->palette_count, COUNT_OF(merged.palette)); i++)
		take_color(&merged.palette[i], colors->palette[i]);
	merged.cell = wire_cell_size(colors);
	terminal_set_colors(terminal, &merged);
}
