/* Showing and saving what a cell gives. */
#pragma once

#include "base/buffer.h"
#include "cli/output.h"
#include "tty/device/graphics.h"

/* A terminal gets the text without its escape sequences, and a pipe gets it as it is. */
void results_print_text(FILE *file, struct span text);
/* A result, as in struct cell_outcome. `is_saved` says that --out has its picture. */
void results_print(const json_t *result, bool is_saved, struct graphics_support *graphics);
/*
 * If the result is a picture, writes it to a new file in `folder`, and says so. `*number` is that
 * of the last one, and starts at 0.
 */
bool results_save_picture(const json_t *result, const char *folder, unsigned *number,
                          struct error *error);
