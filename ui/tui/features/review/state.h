/* What the files of the review view share. */
#pragma once

#include "search/pattern.h"
#include "tui/core/run.h"
#include "tui/features/review/diff_text.h"

/* The part of a line that one row of the screen holds. */
struct review_row {
	size_t line, start, length; /* `start` counts from the line's */
};

/* Where the cursor goes in a file that is being read. */
enum review_arrival {
	ARRIVE_AT_TOP,
	ARRIVE_IN_PLACE, /* the file has changed under the cursor */
	ARRIVE_AT_FIRST_HUNK,
	ARRIVE_AT_LAST_HUNK,
	ARRIVE_AT_FIRST_MATCH,
	ARRIVE_AT_LAST_MATCH,
};

struct review {
	struct view view;       /* its subject is the sandbox alone */
	struct job_ref session; /* that comments go to; its id may be empty */
	unsigned checkpoint;    /* that ends the turn shown; 0 if it follows the changes live */

	struct changes changes; /* with no `folder` until they have come */
	struct error error;     /* of the last look */
	unsigned version;       /* of the follower's changes */
	size_t file, first_file_shown;

	struct scope *reading; /* of the file's hunks; until they come, `diff` is out of date */
	enum review_arrival arrival;
	struct diff_text diff;
	struct review_row *rows;
	size_t row_count, row_capacity;
	size_t cursor, top; /* rows */

	struct pattern *pattern; /* NULL before any search */
	size_t files_to_search;  /* before a search has been all the way round */

	struct area list_area, diff_area;
	int number_cols;
};

static inline struct review *review_of(struct view *view)
{
	return CONTAINER_OF(view, struct review, view);
}

/* review.c */
/* NULL if there are no changes. */
const struct file_change *review_file(const struct review *review);
/* The cursor's; NULL while there is none, or it is out of date. */
const struct diff_line *review_line(const struct review *review);
void review_open_file(struct review *review, size_t file, enum review_arrival arrival);
/* These go on into the other files. `step` is 1 or -1. */
void review_go_to_hunk(struct review *review, int step);
void review_go_to_match(struct review *review, int step);

/* draw.c */
/* Divides the view's area, and wraps the lines to it. The cursor goes to the start of `line`. */
void review_lay_out(struct review *review, size_t line);
void review_draw(struct review *review, bool focused);

/* keys.c */
extern const struct command_table review_keys;
void review_input(struct view *view, const struct input_event *event);
void review_hints(struct view *view, struct hint_list *list);

/* actions.c. The variant of the first two is one of these. */
enum review_extent {
	EXTENT_HUNK,
	EXTENT_FILE,
	EXTENT_ALL,
};

void review_apply(struct command_run *run);
void review_revert(struct command_run *run);
void review_comment(struct command_run *run);
/* Why nothing can be applied, or reverted, from this view; NULL if it can. */
const char *review_obstacle(const struct review *review, bool applies);
