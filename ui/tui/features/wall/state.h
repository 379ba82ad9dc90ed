/* What the files of the wall share. */
#pragma once

#include "tui/features/wall/wall.h"
#include "tui/widgets/line_editor.h"

struct tile {
	struct view *view; /* a stack, with a watching session view at the bottom */
	unsigned arrival;
	/* What a list sorts by; both 0 in a grid. */
	int urgency;
	uint64_t since_ms;
};

/* Tiles in columns and rows. A page has `columns * rows` of them. */
struct tile_grid {
	int columns, rows;
};

struct wall {
	struct view view;

	struct tile *tiles; /* by urgency, age, endpoint, sandbox and arrival */
	size_t count, capacity;
	unsigned arrivals;
	bool asked_passphrase;

	struct line_editor filter;
	bool typing;
	size_t *shown; /* indexes into `tiles`, of those that the filter lets through */
	size_t shown_count;
	size_t selected; /* an index into `shown`; `view.subject` keeps it across changes */
	bool chosen; /* by the user; until then it is the first, in whatever order tiles arrive */

	struct tile_grid grid;
	bool as_list; /* its grid then has one column, and a tile is one row */
	bool zoomed;
	struct wall_answer *answer; /* while keys go to the selected session */
	struct view
		*writable; /* the selected session once more, writable, while it is taken over */
	int cols_before, rows_before; /* its size until then; 0 if unknown */
};

static inline struct wall *wall_of(struct view *view)
{
	return CONTAINER_OF(view, struct wall, view);
}

/* tiles.c */
bool tiles_want(struct view *view, const struct sandbox_ref *sandbox);
/* Adds and drops tiles to agree with the inventory, and applies the filter. */
void tiles_update(struct wall *wall);
void tiles_select(struct wall *wall, size_t shown_index);
/* NULL if none is shown. */
struct view *tiles_selected(const struct wall *wall);
void tiles_finish(struct wall *wall);

/* grid.c */
void grid_arrange(struct wall *wall);
void grid_draw(struct view *view, bool focused);
/* The index into `shown` of the tile at that cell of the screen, if there is one. */
bool grid_tile_at(const struct wall *wall, int x, int y, size_t *shown_index);

/* list.c */
/* How many of `room` rows the list takes. The rest show the selected session. */
int wall_list_rows(const struct wall *wall, int room);
void wall_list_rank(struct tile *tile);
/* From `first` up to `end`, as indexes into `shown`. */
void wall_list_draw(struct wall *wall, struct area area, size_t first, size_t end);

/* answer.c */
void answer_begin(struct wall *wall);
/* Enter is sent and ends the answer. Escape only ends it. The mouse does nothing. */
void answer_input(struct wall *wall, const struct input_event *event);
/* Ends the answer if its session is no longer the selected one. */
void answer_check(struct wall *wall);
/* What was typed still arrives. Does nothing if there is no answer. */
void answer_end(struct wall *wall);

/* takeover.c */
void takeover_begin(struct wall *wall);
/* Does nothing unless a session is taken over. */
void takeover_end(struct wall *wall);
