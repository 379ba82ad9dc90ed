/* One side of the file browser: a folder's entries in a list, some of them marked. */
#pragma once

#include "tui/features/files/files_private.h"
#include "tui/widgets/list_view.h"

enum side_order {
	ORDER_BY_NAME,
	ORDER_BY_SIZE,
	ORDER_BY_TIME,
	ORDER_COUNT,
};

struct side_item {
	struct entry entry;
	bool marked;
};

struct side {
	struct view *view;
	struct place place;
	const char *label;                  /* of the side: "this machine", or the sandbox */
	void (*changed)(struct view *view); /* a listing has come, or has failed */

	struct side_item *items; /* folders first */
	size_t count, marked_count;
	enum side_order order;
	struct list_view *list;

	char *path;            /* what `place` points to */
	struct scope *loading; /* NULL unless a listing is under way */
	bool stale;            /* it may have changed since that began */
	struct error error;    /* why the first listing failed */
	struct area area;
};

/* Starts to list `place`. It goes with the view's scope. */
void side_init(struct side *side, struct view *view, const struct place *place, const char *label,
               void (*changed)(struct view *view));

/* Until the listing comes the old one stays, and for good if it fails. `select` may be NULL. */
void side_go(struct side *side, const char *path, const char *select);
void side_go_up(struct side *side);
/* As `cd` would: ".." takes a part off the path, so that going up afterwards still goes up. */
void side_go_typed(struct side *side, const char *typed);
/* Keeps the selection, the marks and the filter. */
void side_reload(struct side *side);
void side_sort(struct side *side, enum side_order order);

/* NULL if there is none. */
struct side_item *side_selected(const struct side *side);
bool entry_is_folder(const struct entry *entry);
/* The whole path of a name in it. The caller frees it. */
NEVER_NULL char *side_path_of(const struct side *side, const char *name);
void side_mark(struct side *side, struct side_item *item, bool marked);
/* Adds the names that a command applies to: the marked ones or, with none, the selected one. */
void side_chosen_names(const struct side *side, struct strv *names);

void side_draw(struct side *side, struct area area, bool focused);
/* The list's callback for one row. */
void side_draw_row(void *context, const struct list_row *row);

/* The side that has the focus in the browser's view. */
struct side *browser_active_side(struct view *view);
/* The browser's commands that change that side's files. */
void arrange_make_folder(struct command_run *run);
void arrange_rename(struct command_run *run);
void arrange_delete(struct command_run *run);
