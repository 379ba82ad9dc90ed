/* vi's motions over a terminal's text. A wrapped line counts as one. Each gives where it ends. */
#pragma once

#include "tui/features/copy/frozen_view.h"

/* With `big`, only blanks part words. */
struct position motion_next_word(const struct frozen_view *view, bool big);
struct position motion_previous_word(const struct frozen_view *view, bool big);
struct position motion_word_end(const struct frozen_view *view, bool big);

struct position motion_sideways(const struct frozen_view *view, bool backward);
struct position motion_line_start(const struct frozen_view *view, bool skip_blanks);
struct position motion_line_end(const struct frozen_view *view);
/* To the blank line beyond the next run of text. */
struct position motion_paragraph(const struct frozen_view *view, bool backward);

struct character_jump {
	uint32_t character;
	bool backward;
	bool stop_short;
};

struct position motion_to_character(const struct frozen_view *view, struct character_jump jump);
