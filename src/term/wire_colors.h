/* The outer terminal's colours and cell size, as they travel to an agent. */
#pragma once

#include "proto/frame.h"
#include "term/terminal.h"

struct frame_colors wire_colors_from(const struct terminal_colors *colors);
/* Those that are unknown get their defaults. */
struct cell_size wire_cell_size(const struct frame_colors *colors);
void wire_colors_apply(const struct frame_colors *colors, struct terminal *terminal);
