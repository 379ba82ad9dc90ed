/*
 * Scrolling, selecting and filtering, for every list. The rows stay with their owner, who is asked
 * only about those on screen, and for labels when the filter changes. Items are known by index.
 */
#pragma once

#include "tui/widgets/frame.h"

#define LIST_NO_ITEM ((size_t)-1)

struct list_view;

/* The parent of the table of each view that is a list. */
extern const struct command_table list_keys;

/* One row to draw. Its background is there already. */
struct list_row {
	struct area area;
	const struct theme *theme;
	size_t item;
	bool selected;
	const char *filter; /* for `fuzzy_draw` */
};

struct list_source {
	/* What the filter matches; borrowed until the next call. NULL makes the item a heading,
	 * which cannot be selected, and which a filter keeps only above a match. */
	const char *(*label)(void *context, size_t item);
	/* NULL draws the label. */
	void (*draw)(void *context, const struct list_row *row);
	const char *empty_text; /* shown when there are no items; may be NULL */
	/* All typing goes to the filter, with no `/` first, and the best matches come first. */
	bool picker;
	/* Unseen words that find an item too, when part of them is typed as it is. May be NULL. */
	const char *(*synonyms)(void *context, size_t item);
	/* If not 0, the rows flow down as many columns of at least this width as there is room for.
	 */
	int column_cols;
};

enum list_result {
	LIST_IGNORED, /* the caller's to handle */
	LIST_HANDLED, /* the selection or the filter may have changed */
	LIST_CLICKED, /* a click selected an item */
	LIST_CHOSEN,  /* Enter or a double click, on the selected item */
};

/* `source` is borrowed for the list's life. It starts with no items. */
NEVER_NULL struct list_view *list_view_create(const struct list_source *source, void *context);
void list_view_destroy(struct list_view *list);

/* Call whenever the items change. The filter stays, and so does the selected index. */
void list_view_reload(struct list_view *list, size_t count);
/* LIST_NO_ITEM when nothing can be selected. */
size_t list_view_selected(const struct list_view *list);
/* Walks what the filter lets through. LIST_NO_ITEM past the last row. */
size_t list_view_item_at(const struct list_view *list, size_t row);
/* Does nothing for an item that the filter hides. */
void list_view_select(struct list_view *list, size_t item);

/* Moves the selection down a row. */
void list_view_select_next(struct list_view *list);

/* Whether letters now go to the filter, and are not the caller's commands. */
bool list_view_is_typing(const struct list_view *list);
/* What has been typed. Borrowed. */
const char *list_view_filter(const struct list_view *list);
void list_view_clear_filter(struct list_view *list);

/*
 * Takes the keys of `list_keys`, typing and Esc while there is a filter, and the mouse where the
 * list was last drawn. Up on the first item and Down on the last are ignored, so that the caller
 * can move on to a neighbouring list.
 */
enum list_result list_view_input(struct list_view *list, const struct keymap *keymap,
                                 const struct input_event *event);
void list_view_draw(struct list_view *list, struct area area, const struct theme *theme,
                    bool focused);
