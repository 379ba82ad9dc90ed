#include "term/unseen.h"

#include "term/emulate/graphics.h"
#include "term/emulate/osc.h"
#include "term/pictures/placeholder.h"

/* Notes the pictures that a line's tiles and placeholders stand for. */
static void note_pictures(const struct terminal *terminal, const struct line *line,
                          struct picture_store *shown)
{
	struct picture_tile placeholder = {0};
	for (int col = 0; col < line->length; col++) {
		const struct cell *cell = &line->cells[col];
		char scratch[UTF8_MAX_LENGTH];
		if (cell_is_tile(cell))
			picture_store_copy(shown, &terminal->pictures, cell_tile(cell).picture);
		else if (cell->glyph && placeholder_read(line_cell_text(line, col, scratch),
		                                         cell->style.foreground, &placeholder))
			picture_store_copy(shown, &terminal->pictures,
			                   terminal_named_picture(terminal, placeholder.picture));
	}
}

static void forget_unseen_images(struct terminal *terminal)
{
	struct picture_store shown = {0};
	for (int row = 0; row < terminal->rows; row++)
		note_pictures(terminal, screen_row(terminal, row), &shown);
	size_t kept = 0;
	for (size_t i = 0; i < image_name_count(terminal); i++)
		if (picture_store_image(&shown, image_name_at(terminal, i)->image))
			*image_name_at(terminal, kept++) = *image_name_at(terminal, i);
	buffer_truncate(&terminal->image_names, kept * sizeof(struct image_name));
	picture_store_finish(&terminal->pictures);
	terminal->pictures = shown;
	upload_begin(terminal, UPLOAD_NONE, (struct span){0});
}

void terminal_forget_unseen(struct terminal *terminal)
{
	terminal_clear_history(terminal);
	osc_forget(terminal);
	for (int row = 0; terminal->modes.alternate_screen && row < terminal->rows; row++)
		slot_clear(grid_slot(&terminal->main.grid, row));
	forget_unseen_images(terminal);
}

void terminal_forget_content(struct terminal *terminal)
{
	for (int row = 0; row < terminal->rows; row++)
		slot_clear(grid_slot(&terminal->screen->grid, row));
	terminal_forget_unseen(terminal);
}
