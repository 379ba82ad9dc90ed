/* The start of the selected file, or its picture, or the names in the selected folder. */
#pragma once

#include "tui/features/files/side.h"

struct preview {
	struct view *view;
	struct loop_timer *delay;
	struct scope *scope; /* of what is shown; NULL for nothing */
	struct place place;
	const char *name;
	struct entry entry; /* as it was listed, without its strings */
	struct strv lines;
	struct image *image; /* shown instead, unless it is NULL */
	bool is_remark;      /* the lines are ours, and not the file's */
};

/* It goes with the view's scope. */
void preview_init(struct preview *preview, struct view *view);
/* Cheap if the selection is the same, and unchanged. */
void preview_follow(struct preview *preview, const struct side *side);
void preview_draw(const struct preview *preview, struct area area);
