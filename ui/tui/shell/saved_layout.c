#include "tui/shell/saved_layout.h"

#include "tui/core/app.h"
#include "tui/features/session/empty_view.h"
#include "tui/shell/features.h"

enum {
	WEIGHT_LIMIT = 1 << 20
};

static json_t *write_node(struct workspace *workspace, const struct tab *tab,
                          const struct layout *node)
{
	json_t *object = json_pack("{si}", "weight", node->weight);
	if (node->first) {
		json_t *children = json_array();
		for (const struct layout *child = node->first; child; child = child->next)
			json_array_append_new(children, write_node(workspace, tab, child));
		json_object_set_new(object, node->split == SPLIT_BESIDE ? "columns" : "rows",
		                    children);
		return object;
	}
	struct view *view = workspace_view(workspace, node->pane);
	if (view->type->save) {
		json_object_set_new(object, "kind", json_string(view->type->kind));
		view->type->save(view, object);
	}
	if (node->pane == tab->focus)
		json_object_set_new(object, "focused", json_true());
	return object;
}

json_t *saved_layout_write(struct app *app)
{
	struct workspace *workspace = app_workspace(app);
	json_t *tabs = json_array();
	for (size_t i = 0; i < workspace->tab_count; i++) {
		const struct tab *tab = &workspace->tabs[i];
		json_t *name = tab->name ? json_lossy_string(tab->name) : json_null();
		json_array_append_new(tabs,
		                      json_pack("{sosbso}", "name", name, "zoomed", tab->zoomed,
		                                "layout", write_node(workspace, tab, tab->layout)));
	}
	json_t *sidebar = app_screen(app)->panel_choice == PANEL_AS_CONFIGURED
	                          ? json_null()
	                          : json_boolean(app_screen(app)->panel_choice == PANEL_SHOWN);
	json_t *root = json_pack("{sosIso}", "tabs", tabs, "current",
	                         (json_int_t)workspace->current, "sidebar", sidebar);
	for (const struct feature *const *each = features; *each; each++)
		if ((*each)->save)
			(*each)->save(app, root);
	return root;
}

struct layout_reader {
	struct app *app;
	int panes; /* of this tab, so far */
	int focus;
};

static struct view *read_view(struct app *app, const json_t *object)
{
	const char *kind = json_get_string(object, "kind");
	for (const struct feature *const *each = features; *each; each++) {
		const struct view_type *type = (*each)->saved_view;
		if (type && text_equals(kind, type->kind))
			return type->restore(app, object);
	}
	struct view *nothing = empty_view_create(app);
	view_close(nothing);
	return nothing;
}

static struct layout *read_leaf(struct layout_reader *reader, const json_t *object)
{
	if (!json_is_object(object) || ++reader->panes > LAYOUT_MAX_PANES)
		return NULL;
	struct view *view = read_view(reader->app, object);
	if (!view)
		return NULL;
	int pane = workspace_add_pane(app_workspace(reader->app), view);
	if (json_get_flag(object, "focused"))
		reader->focus = pane;
	return layout_create(pane);
}

static struct layout *read_node(struct layout_reader *reader, const json_t *object)
{
	const json_t *columns = json_object_get(object, "columns");
	const json_t *children = columns ? columns : json_object_get(object, "rows");
	if (!children)
		return read_leaf(reader, object);
	if (json_array_size(children) < 2)
		return NULL;
	struct layout *node = layout_create(NO_PANE);
	node->split = columns ? SPLIT_BESIDE : SPLIT_BELOW;
	for (size_t i = 0; i < json_array_size(children); i++) {
		const json_t *item = json_array_get(children, i);
		struct layout *child = read_node(reader, item);
		if (!child) {
			layout_destroy(node);
			return NULL;
		}
		layout_adopt(node, child,
		             (int)json_get_integer(item, "weight", 1, WEIGHT_LIMIT, 1));
	}
	return node;
}

static bool read_tab(struct app *app, const json_t *object)
{
	struct layout_reader reader = {app};
	struct layout *layout = read_node(&reader, json_object_get(object, "layout"));
	if (!layout)
		return false;
	struct tab *tab = workspace_add_tab(app_workspace(app), layout);
	tab->name = xstrdup(json_get_string(object, "name"));
	tab->zoomed = layout->first && json_get_flag(object, "zoomed");
	if (reader.focus != NO_PANE)
		tab->focus = reader.focus;
	return true;
}

bool saved_layout_read(struct app *app, const json_t *root)
{
	struct workspace *workspace = app_workspace(app);
	const json_t *tabs = json_object_get(root, "tabs");
	if (tabs && !json_is_array(tabs))
		return false;
	for (size_t i = 0; i < json_array_size(tabs); i++) {
		if (!read_tab(app, json_array_get(tabs, i))) {
			workspace_finish(workspace);
			return false;
		}
	}
	workspace->current =
		(size_t)json_get_integer(root, "current", 0, (int64_t)workspace->tab_count - 1, 0);
	workspace->pane_of_last_tab = NO_PANE;
	workspace_reap(workspace);
	const json_t *sidebar = json_object_get(root, "sidebar");
	if (json_is_boolean(sidebar))
		app_screen(app)->panel_choice = json_is_true(sidebar) ? PANEL_SHOWN : PANEL_HIDDEN;
	for (const struct feature *const *each = features; *each; each++)
		if ((*each)->restore)
			(*each)->restore(app, root);
	return true;
}
