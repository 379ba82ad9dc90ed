/* Finding out how the outer terminal draws pictures, and how large its cells are. */
#pragma once

#include "loop/scope.h"
#include "tty/capabilities.h"

/* What it has said so far. Zero-filled, that is nothing. */
struct graphics_support {
	bool kitty, sixel, iterm2;
	bool tmux_placeholders, tmux_sixel; /* what an enclosing tmux can get to its own terminal */
	int sixel_colors;
	struct cell_size cell;
};

/* Adds the questions. The answer to a fence, which must follow, is one of the replies. */
void graphics_ask(struct buffer *out);
void graphics_read_reply(struct graphics_support *support, struct span reply);
/* Inside tmux, asks it about its terminal, and calls `answered` once `support` has the answer. */
void graphics_ask_tmux(struct scope *scope, struct graphics_support *support,
                       scope_callback answered, void *context);

/* The best that is known to work, unless DUNEMUX_PICTURES names one. */
enum picture_method graphics_method(const struct graphics_support *support);
/* By the window's size, or else by its replies. Zeros if it is not known. */
struct cell_size graphics_cell_size(const struct graphics_support *support);
