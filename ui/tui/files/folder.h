/* One side of the file browser: a folder's entries in a list, some of them marked. */
#pragma once

#include "tui/files/files_private.h"
#include "tui/widgets/list_view.h"

enum folder_order {
	ORDER_BY_NAME,
	ORDER_BY_SIZE,
	ORDER_BY_TIME,
	ORDER_COUNT,
};

struct folder_item {
	struct entry entry;
	bool marked;
};

struct folder {
	struct view *view;
	struct place place;
	const char *label;                  /* of the side: "this machine", or the sandbox */
	void (*changed)(struct view *view); /* a listing has come, or has failed */

	struct folder_item *items; /* folders first */
	size_t count, marked_count;
	enum folder_order order;
	struct list_view *list;

	char *path;            /* what `place` points to */
	struct scope *loading; /* NULL unless a listing is under way */
	bool stale;            /* it may have changed since that began */
	struct error error;    /* why the first listing failed */
	struct area area;
};

/* Starts to list `place`. It goes with the view's scope. */
void folder_init(struct folder *folder, struct view *view, const struct place *place,
                 const char *label, void (*changed)(struct view *view));

/* Until the listing comes the old one stays, and for good if it fails. `select` may be NULL. */
void folder_go(struct folder *folder, const char *path, const char *select);
void folder_go_up(struct folder *folder);
/* Keeps the selection, the marks and the filter. */
void folder_reload(struct folder *folder);
void folder_sort(struct folder *folder, enum folder_order order);

/* NULL if there is none. */
struct folder_item *folder_selected(const struct folder *folder);
bool entry_is_folder(const struct entry *entry);
/* The whole path of a name in it. The caller frees it. */
NEVER_NULL char *folder_path_of(const struct folder *folder, const char *name);
void folder_mark(struct folder *folder, struct folder_item *item, bool marked);
/* Adds the names that a command applies to: the marked ones or, with none, the selected one. */
void folder_chosen_names(const struct folder *folder, struct strv *names);

void folder_draw(struct folder *folder, struct area area, bool focused);
/* The list's callback for one row. */
void folder_draw_row(void *context, const struct list_row *row);
