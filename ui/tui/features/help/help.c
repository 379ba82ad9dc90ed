#include "tui/features/help/help.h"

#include <stdlib.h>
#include <sys/param.h>

#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/features/copy/copy_keys.h"
#include "tui/features/sidebar/sidebar_keys.h"
#include "tui/keys/keymap.h"
#include "tui/widgets/fuzzy.h"
#include "tui/widgets/list_view.h"

enum {
	HELP_COLS = 96,
	KEY_COLS = 16,
	NAMES_FROM_COLS = 72,
};

struct help_row {
	const char *keys; /* NULL for a heading */
	const char *text;
	const char *name;     /* in the config; may be NULL */
	const char *searched; /* all of the above */
	const struct action *action;
};

struct help {
	struct view view;
	struct list_view *list;
	struct help_row *rows;
	size_t count, capacity;
};

static struct help *help_of(struct view *view)
{
	return CONTAINER_OF(view, struct help, view);
}

static void add(struct help *help, struct help_row row)
{
	struct scope *scope = help->view.scope;
	if (row.keys) {
		char *searched =
			xasprintf("%s %s %s", row.text, row.keys, row.name ? row.name : "");
		row.searched = scope_strdup(scope, searched);
		free(searched);
	}
	row.keys = scope_strdup(scope, row.keys);
	help->rows = xgrow(help->rows, &help->capacity, help->count + 1, sizeof(*help->rows));
	help->rows[help->count++] = row;
}

static void add_heading(struct help *help, const char *text)
{
	if (help->count > 0)
		add(help, (struct help_row){.text = ""});
	add(help, (struct help_row){.text = text});
}

static void add_direct_keys(struct help *help)
{
	bool any = false;
	const struct action *action;
	for (size_t i = 0; (action = action_at(i)); i++) {
		struct chord keys = keymap_keys(help->view.app->keymap, KEYS_DIRECT, action);
		if (!keys.text[0])
			continue;
		if (!any)
			add_heading(help, "With no prefix");
		any = true;
		add(help,
		    (struct help_row){keys.text, action->summary, action->name, .action = action});
	}
}

static void add_everything(struct help *help)
{
	const struct app *app = help->view.app;
	const struct action_group *group;
	for (size_t i = 0; (group = action_group_at(i)); i++) {
		add_heading(help, group->title);
		for (const struct action *action = group->actions;
		     action < group->actions + group->count; action++) {
			struct chord keys = keymap_keys(app->keymap, KEYS_AFTER_PREFIX, action);
			add(help, (struct help_row){keys.text, action->summary, action->name,
			                            .action = action});
		}
	}
	add_direct_keys(help);

	add_heading(help, "In the side panes, with no prefix");
	const struct sidebar_key *key;
	for (size_t i = 0; (key = sidebar_key_at(i)); i++)
		add(help, (struct help_row){key->key, key->summary});

	add_heading(help, "In copy mode, with no prefix");
	struct copy_key_help copy;
	for (size_t i = 0; copy_keys_help(app->copy_keys, i, &copy); i++)
		add(help, (struct help_row){copy.keys, copy.summary, copy.action});
}

static const char *row_label(void *context, size_t item)
{
	return help_of(context)->rows[item].searched;
}

static void draw_row(void *context, const struct list_row *row)
{
	const struct help_row *item = &help_of(context)->rows[row->item];
	const struct theme *theme = row->theme;
	if (!item->keys) {
		area_text(row->area, 0, 0, theme->heading, item->text);
		return;
	}
	bool with_name = item->name && row->area.cols >= NAMES_FROM_COLS;
	int key_cols = MIN(KEY_COLS, row->area.cols / 3);
	int text_cols = row->area.cols - key_cols;
	area_text_fitted(area_part(row->area, 1, 0, key_cols - 2, 1), 0, 0, theme->key, item->keys);
	int end = fuzzy_draw(area_part(row->area, key_cols, 0, text_cols, 1), 0, theme, theme->text,
	                     row->filter, item->text);
	if (with_name && end + 2 + drawn_width(item->name) < text_cols)
		area_text_right(area_part(row->area, 0, 0, row->area.cols - 1, 1), 0, theme->muted,
		                item->name);
}

static void draw(struct view *view, bool focused)
{
	static const struct hint keys[] = {{"/", "filter"}, {"Enter", "run"}, {"Esc", "close"}};
	const struct theme *theme = &view->app->theme;
	struct help *help = help_of(view);
	canvas_hide_cursor(view->area.canvas);
	struct area inside =
		frame_draw_centered(view->area, theme, "Keys", HELP_COLS, (int)help->count + 4);
	int col = area_text(inside, 0, 0, theme->text, "Press ");
	col = area_text(inside, col, 0, theme->key, keymap_prefixes(view->app->keymap).text);
	area_text_fitted(inside, col, 0, theme->text,
	                 ", then a key. Twice sends it to the program.");
	list_view_draw(help->list, area_part(inside, 0, 2, inside.cols, inside.rows - 3), theme,
	               focused);
	hints_draw(area_row(inside, MAX(1, inside.rows - 1)), theme, keys, COUNT_OF(keys));
}

static void input(struct view *view, const struct input_event *event)
{
	struct help *help = help_of(view);
	enum list_result result = list_view_input(help->list, event);
	app_redraw(view->app);
	if (result == LIST_CHOSEN) {
		const struct action *action = help->rows[list_view_selected(help->list)].action;
		view_close(view);
		if (action != action_named("help"))
			action_run_soon(view->app, action);
	} else if (result == LIST_IGNORED &&
	           (input_is_cancel(event) || input_is(event, 'q', 0) || input_is(event, '?', 0))) {
		view_close(view);
	}
}

static void release(void *context)
{
	struct help *help = context;
	list_view_destroy(help->list);
	free(help->rows);
}

void help_open(struct app *app)
{
	static const struct view_type type = {.draw = draw, .input = input, .floats = true};
	static const struct list_source source = {.label = row_label, .draw = draw_row};
	if (app_focused_view(app)->type == &type)
		return;
	struct help *help = view_create(app, &type, sizeof(*help));
	help->list = list_view_create(&source, help);
	scope_on_destroy(help->view.scope, release, help);
	add_everything(help);
	list_view_reload(help->list, help->count);
	app_cover(app, &help->view);
}
