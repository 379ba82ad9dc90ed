#include "tui/files/folder.h"

#include <stdlib.h>

#include "base/paths.h"

struct folder_request {
	struct folder *folder;
	const char *path, *select;
};

bool entry_is_folder(const struct entry *entry)
{
	return entry->type == ENTRY_DIRECTORY ||
	       (entry->type == ENTRY_LINK && entry->target_type == ENTRY_DIRECTORY);
}

struct folder_item *folder_selected(const struct folder *folder)
{
	size_t index = list_view_selected(folder->list);
	return index == LIST_NO_ITEM ? NULL : &folder->items[index];
}

char *folder_path_of(const struct folder *folder, const char *name)
{
	return *folder->path ? path_join(folder->path, name) : xstrdup(name);
}

void folder_mark(struct folder *folder, struct folder_item *item, bool marked)
{
	folder->marked_count += (size_t)marked - item->marked;
	item->marked = marked;
}

void folder_chosen_names(const struct folder *folder, struct strv *names)
{
	const struct folder_item *selected = folder_selected(folder);
	if (folder->marked_count == 0 && selected)
		strv_push(names, selected->entry.name);
	for (size_t i = 0; folder->marked_count > 0 && i < folder->count; i++) {
		if (folder->items[i].marked)
			strv_push(names, folder->items[i].entry.name);
	}
}

static int compare_items(const void *left, const void *right, void *context)
{
	const struct entry *a = &((const struct folder_item *)left)->entry;
	const struct entry *b = &((const struct folder_item *)right)->entry;
	enum folder_order order = *(const enum folder_order *)context;
	if (entry_is_folder(a) != entry_is_folder(b))
		return entry_is_folder(a) ? -1 : 1;
	if (order == ORDER_BY_SIZE && !entry_is_folder(a) && a->size != b->size)
		return a->size > b->size ? -1 : 1;
	if (order == ORDER_BY_TIME && a->modified_ms != b->modified_ms)
		return a->modified_ms > b->modified_ms ? -1 : 1;
	return strcmp(a->name, b->name);
}

static void arrange(struct folder *folder, const char *select)
{
	qsort_r(folder->items, folder->count, sizeof(*folder->items), compare_items,
	        &folder->order);
	list_view_reload(folder->list, folder->count);
	for (size_t i = 0; select && i < folder->count; i++) {
		if (text_equals(folder->items[i].entry.name, select))
			list_view_select(folder->list, i);
	}
}

void folder_sort(struct folder *folder, enum folder_order order)
{
	const struct folder_item *selected = folder_selected(folder);
	folder->order = order;
	arrange(folder, selected ? selected->entry.name : NULL);
}

static void free_items(struct folder_item *items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		entry_finish(&items[i].entry);
	free(items);
}

static int compare_name(const void *name, const void *item)
{
	return strcmp(name, ((const struct folder_item *)item)->entry.name);
}

static struct folder_item *copy_entries(const struct entry *files, size_t count)
{
	struct folder_item *items = xcalloc(count + 1, sizeof(*items));
	for (size_t i = 0; i < count; i++) {
		items[i].entry = files[i];
		items[i].entry.name = xstrdup(files[i].name);
		items[i].entry.target = xstrdup(files[i].target);
	}
	return items;
}

static void adopt(struct folder *folder, const struct folder_request *request,
                  const struct entry *files, size_t count)
{
	bool same_folder = text_equals(request->path, folder->path);
	struct folder_item *old_items = folder->items;
	size_t old_count = folder->count;
	const struct folder_item *selected = same_folder ? folder_selected(folder) : NULL;
	if (!same_folder) {
		list_view_reload(folder->list, 0);
		list_view_clear_filter(folder->list);
		xstrset(&folder->path, request->path);
		folder->place.path = folder->path;
	}
	folder->items = copy_entries(files, count);
	folder->count = count;
	folder->marked_count = 0;
	for (size_t i = 0; same_folder && i < old_count; i++) {
		struct folder_item *item = old_items[i].marked
		                                   ? bsearch(old_items[i].entry.name, folder->items,
		                                             count, sizeof(*item), compare_name)
		                                   : NULL;
		if (item)
			folder_mark(folder, item, true);
	}
	arrange(folder, request->select || !selected ? request->select : selected->entry.name);
	free_items(old_items, old_count);
}

static void on_listed(void *context, const struct error *error, const struct entry *files,
                      size_t count)
{
	const struct folder_request *request = context;
	struct folder *folder = request->folder;
	folder->error = error && folder->count == 0 ? *error : (struct error){0};
	if (!error)
		adopt(folder, request, files, count);
	else if (folder->count > 0)
		notice_error(folder->view->app, error);
	scope_destroy(folder->loading);
	folder->loading = NULL;
	if (folder->stale)
		folder_reload(folder);
	folder->changed(folder->view);
}

void folder_go(struct folder *folder, const char *path, const char *select)
{
	struct scope *scope = scope_create(folder->view->scope);
	struct folder_request *request = scope_alloc(scope, sizeof(*request));
	*request = (struct folder_request){folder, scope_strdup(scope, path),
	                                   scope_strdup(scope, select)};
	scope_destroy(folder->loading);
	folder->loading = scope;
	folder->stale = false;
	place_list(scope,
	           &(struct place){folder->place.backend, folder->place.sandbox, request->path},
	           on_listed, request);
}

void folder_reload(struct folder *folder)
{
	if (folder->loading)
		folder->stale = true;
	else
		folder_go(folder, folder->path, NULL);
}

void folder_go_up(struct folder *folder)
{
	const char *path = *folder->path ? folder->path : "/workspace";
	char *parent = path_dirname(path);
	char *name = path_basename(path);
	folder_go(folder, text_equals(parent, ".") ? "" : parent, name);
	free(parent);
	free(name);
}

static const char *item_name(void *context, size_t item)
{
	const struct folder *folder = context;
	return folder->items[item].entry.name;
}

static void release(void *context)
{
	struct folder *folder = context;
	free_items(folder->items, folder->count);
	list_view_destroy(folder->list);
	free(folder->path);
}

void folder_init(struct folder *folder, struct view *view, const struct place *place,
                 const char *label, void (*changed)(struct view *view))
{
	static const struct list_source source = {item_name, folder_draw_row, "empty"};
	*folder = (struct folder){view, place_keep(view->scope, place),
	                          scope_strdup(view->scope, label), changed};
	folder->place.path = folder->path = xstrdup(place->path);
	folder->items = copy_entries(NULL, 0);
	folder->list = list_view_create(&source, folder);
	scope_on_destroy(view->scope, release, folder);
	folder_reload(folder);
}
