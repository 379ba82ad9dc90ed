#include "tui/features/files/side.h"

#include <stdlib.h>

#include "base/paths.h"

struct side_request {
	struct side *side;
	const char *path, *select;
};

bool entry_is_folder(const struct entry *entry)
{
	return entry->type == ENTRY_DIRECTORY ||
	       (entry->type == ENTRY_LINK && entry->target_type == ENTRY_DIRECTORY);
}

struct side_item *side_selected(const struct side *side)
{
	size_t index = list_view_selected(side->list);
	return index == LIST_NO_ITEM ? NULL : &side->items[index];
}

char *side_path_of(const struct side *side, const char *name)
{
	return path_join(side->path, name);
}

void side_mark(struct side *side, struct side_item *item, bool marked)
{
	side->marked_count += (size_t)marked - item->marked;
	item->marked = marked;
}

void side_chosen_names(const struct side *side, struct strv *names)
{
	const struct side_item *selected = side_selected(side);
	if (side->marked_count == 0 && selected)
		strv_push(names, selected->entry.name);
	for (size_t i = 0; side->marked_count > 0 && i < side->count; i++) {
		if (side->items[i].marked)
			strv_push(names, side->items[i].entry.name);
	}
}

static int compare_items(const void *left, const void *right, enum side_order order)
{
	const struct entry *a = &((const struct side_item *)left)->entry;
	const struct entry *b = &((const struct side_item *)right)->entry;
	if (entry_is_folder(a) != entry_is_folder(b))
		return entry_is_folder(a) ? -1 : 1;
	if (order == ORDER_BY_SIZE && !entry_is_folder(a) && a->size != b->size)
		return a->size > b->size ? -1 : 1;
	if (order == ORDER_BY_TIME && a->modified_ms != b->modified_ms)
		return a->modified_ms > b->modified_ms ? -1 : 1;
	return strcmp(a->name, b->name);
}

static int by_name(const void *left, const void *right)
{
	return compare_items(left, right, ORDER_BY_NAME);
}

static int by_size(const void *left, const void *right)
{
	return compare_items(left, right, ORDER_BY_SIZE);
}

static int by_time(const void *left, const void *right)
{
	return compare_items(left, right, ORDER_BY_TIME);
}

static void arrange(struct side *side, const char *select)
{
	static int (*const comparisons[ORDER_COUNT])(const void *, const void *) = {
		[ORDER_BY_NAME] = by_name,
		[ORDER_BY_SIZE] = by_size,
		[ORDER_BY_TIME] = by_time,
	};
	if (side->items)
		qsort(side->items, side->count, sizeof(*side->items), comparisons[side->order]);
	list_view_reload(side->list, side->count);
	for (size_t i = 0; side->items && select && i < side->count; i++) {
		if (text_equals(side->items[i].entry.name, select))
			list_view_select(side->list, i);
	}
}

void side_sort(struct side *side, enum side_order order)
{
	const struct side_item *selected = side_selected(side);
	side->order = order;
	arrange(side, selected ? selected->entry.name : NULL);
}

static void free_items(struct side_item *items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		entry_finish(&items[i].entry);
	free(items);
}

static int compare_name(const void *name, const void *item)
{
	return strcmp(name, ((const struct side_item *)item)->entry.name);
}

static struct side_item *copy_entries(const struct entry *files, size_t count)
{
	struct side_item *items = xcalloc(count + 1, sizeof(*items));
	for (size_t i = 0; i < count; i++) {
		items[i].entry = files[i];
		items[i].entry.name = xstrdup(files[i].name);
		items[i].entry.target = xstrdup(files[i].target);
	}
	return items;
}

static void adopt(struct side *side, const struct side_request *request, const struct entry *files,
                  size_t count)
{
	bool same_folder = text_equals(request->path, side->path);
	struct side_item *old_items = side->items;
	size_t old_count = side->count;
	const struct side_item *selected = same_folder ? side_selected(side) : NULL;
	if (!same_folder) {
		list_view_reload(side->list, 0);
		list_view_clear_filter(side->list);
		xstrset(&side->path, request->path);
		side->place.path = side->path;
	}
	side->items = copy_entries(files, count);
	side->count = count;
	side->marked_count = 0;
	for (size_t i = 0; same_folder && i < old_count; i++) {
		struct side_item *item = old_items[i].marked
		                                 ? bsearch(old_items[i].entry.name, side->items,
		                                           count, sizeof(*item), compare_name)
		                                 : NULL;
		if (item)
			side_mark(side, item, true);
	}
	arrange(side, request->select || !selected ? request->select : selected->entry.name);
	free_items(old_items, old_count);
}

static void on_listed(void *context, const struct error *error, const struct entry *files,
                      size_t count)
{
	const struct side_request *request = context;
	struct side *side = request->side;
	side->error = error && side->count == 0 ? *error : (struct error){0};
	if (!error)
		adopt(side, request, files, count);
	else if (side->count > 0)
		notice_error(side->view->app, error);
	scope_destroy(side->loading);
	side->loading = NULL;
	if (side->stale)
		side_reload(side);
	side->changed(side->view);
}

void side_go(struct side *side, const char *path, const char *select)
{
	struct scope *scope = scope_create(side->view->scope);
	struct side_request *request = scope_alloc(scope, sizeof(*request));
	*request =
		(struct side_request){side, scope_strdup(scope, path), scope_strdup(scope, select)};
	scope_destroy(side->loading);
	side->loading = scope;
	side->stale = false;
	place_list(scope, &(struct place){side->place.backend, side->place.sandbox, request->path},
	           on_listed, request);
}

void side_reload(struct side *side)
{
	if (side->loading)
		side->stale = true;
	else
		side_go(side, side->path, NULL);
}

/* The empty path is a sandbox's /workspace. The caller frees it. */
static char *parent_of(const char *path)
{
	char *parent = path_dirname(*path ? path : "/workspace");
	if (text_equals(parent, "."))
		parent[0] = '\0';
	return parent;
}

void side_go_up(struct side *side)
{
	char *parent = parent_of(side->path);
	char *name = path_basename(*side->path ? side->path : "/workspace");
	side_go(side, parent, name);
	free(parent);
	free(name);
}

void side_go_typed(struct side *side, const char *typed)
{
	char *parts = side->place.backend ? xstrdup(typed) : path_expand_home(typed);
	char *path = xstrdup(parts[0] == '/' ? "/" : side->path);
	char *rest = NULL;
	for (char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
		if (text_equals(part, "."))
			continue;
		char *next = text_equals(part, "..") ? parent_of(path) : path_join(path, part);
		free(path);
		path = next;
	}
	side_go(side, path, NULL);
	free(path);
	free(parts);
}

static const char *item_name(void *context, size_t item)
{
	const struct side *side = context;
	return side->items[item].entry.name;
}

static void release(void *context)
{
	struct side *side = context;
	free_items(side->items, side->count);
	list_view_destroy(side->list);
	free(side->path);
}

void side_init(struct side *side, struct view *view, const struct place *place, const char *label,
               void (*changed)(struct view *view))
{
	static const struct list_source source = {item_name, side_draw_row, "empty"};
	*side = (struct side){view, place_keep(view->scope, place),
	                      scope_strdup(view->scope, label), changed};
	side->place.path = side->path = xstrdup(place->path);
	side->items = copy_entries(NULL, 0);
	side->list = list_view_create(&source, side);
	scope_on_destroy(view->scope, release, side);
	side_reload(side);
}
