/* The help screen: every key as it is bound now, in a list that filters. */
#include <stdlib.h>
#include <sys/param.h>

#include "tui/core/run.h"
#include "tui/widgets/fuzzy.h"
#include "tui/widgets/list_view.h"

enum {
	COLUMN_COLS = 62,
	KEY_COLS = 14,
	MARGIN_COLS = 4, /* the frame, and a blank inside it at each side */
	NAMES_FROM_COLS = 72,
};

struct help_row {
	const char *keys; /* NULL for a heading */
	const char *text;
	const char *name;              /* in the config; may be NULL */
	const char *searched;          /* all of the above */
	const struct command *command; /* NULL for a view's own */
};

struct help {
	struct view view;
	struct list_view *list;
	struct help_row *rows;
	size_t count, capacity;
	const char *heading; /* the last one */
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

/* Whether `next` is `first` with the tab's own digit: "M-1" and "M-4" for "tab-4". */
static bool continues_tabs(const char *first, const char *next, const char *name)
{
	size_t stem = strcspn(first, "1");
	return first[stem] && span_starts_with(span_of(name), "tab-") &&
	       strncmp(first, next, stem) == 0 && text_equals(next + stem, name + strlen("tab-"));
}

/* The commands that go to tabs by number share one row, as far as their keys are alike. */
static void add_command(struct help *help, const char *keys, const struct command *command,
                        bool runs)
{
	struct help_row *last = &help->rows[help->count - 1];
	if (text_equals(last->name, "tab-1") && continues_tabs(last->keys, keys, command->name)) {
		char *range = xasprintf("%.*s to %s", (int)strlen(keys), last->keys, keys);
		help->count--;
		add(help, (struct help_row){range, "Go to that tab", last->name,
		                            .command = last->command});
		free(range);
	} else {
		add(help, (struct help_row){keys, command->summary, command->name,
		                            .command = runs ? command : NULL});
	}
}

static void add_heading(struct help *help, const char *text)
{
	if (text_equals(text, help->heading))
		return;
	help->heading = text;
	if (help->count > 0)
		add(help, (struct help_row){.text = ""});
	add(help, (struct help_row){.text = text});
}

static void add_tables(struct help *help, bool of_views)
{
	const struct keymap *keymap = app_keymap(help->view.app);
	const struct command_table *table;
	for (size_t i = 0; (table = keymap_table_at(keymap, i)); i++) {
		if ((table->name != NULL) != of_views)
			continue;
		char *heading = xasprintf("%s%s", table->title, of_views ? ", with no prefix" : "");
		add_heading(help, scope_strdup(help->view.scope, heading));
		free(heading);
		for (const struct command *row = table->commands;
		     row < table->commands + table->count; row++)
			add_command(help, keymap_keys(keymap, row, false).text, row, !of_views);
	}
}

static void add_direct_keys(struct help *help)
{
	const struct keymap *keymap = app_keymap(help->view.app);
	for (const struct command *const *row = keymap_commands(keymap); *row; row++) {
		struct chord keys = keymap_keys(keymap, *row, true);
		if (!keys.text[0])
			continue;
		add_heading(help, "With no prefix");
		add_command(help, keys.text, *row, true);
	}
}

static const struct command key_commands[] = {
	{"close", "Escape q ?", "Close it", run_close_view},
};

static const struct command_table keys = {"On the help screen", key_commands,
                                          COUNT_OF(key_commands), "help", &list_keys};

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
	static const struct hint hints[] = {
		{"filter", "filter"}, {"choose", "run"}, {"close", "close"}};
	const struct theme *theme = app_theme(view->app);
	struct help *help = help_of(view);
	canvas_hide_cursor(view->area.canvas);
	struct area inside = frame_draw_centered(
		view->area, theme, "Keys", view->area.cols - MARGIN_COLS, (int)help->count + 4);
	int col = area_text(inside, 0, 0, theme->text, "Press ");
	col = area_text(inside, col, 0, theme->key, keymap_prefixes(app_keymap(view->app)).text);
	area_text_fitted(inside, col, 0, theme->text,
	                 ", then a key. Twice sends it to the program.");
	list_view_draw(help->list, area_part(inside, 0, 2, inside.cols, inside.rows - 3), theme,
	               focused);
	struct hint_list bound = {0};
	hint_list_add_bound(&bound, app_keymap(view->app), &keys, hints, COUNT_OF(hints));
	struct area foot = area_row(inside, MAX(1, inside.rows - 1));
	size_t selected = list_view_selected(help->list);
	/* Side by side, the rows have no room for their names. */
	if (selected != LIST_NO_ITEM && inside.cols >= 2 * COLUMN_COLS)
		foot.cols =
			MAX(0, area_text_right(foot, 0, theme->muted, help->rows[selected].name));
	hints_draw(foot, theme, bound.items, bound.count);
}

static void input(struct view *view, const struct input_event *event)
{
	struct help *help = help_of(view);
	enum list_result result = list_view_input(help->list, app_keymap(view->app), event);
	app_redraw(view->app);
	if (result == LIST_CHOSEN) {
		const struct command *command = help->rows[list_view_selected(help->list)].command;
		view_close(view);
		if (command && !text_equals(command->name, "help"))
			run_soon(view->app, command->name);
	} else if (result == LIST_IGNORED) {
		run_key(view, &keys, event);
	}
}

static void release(void *context)
{
	struct help *help = context;
	list_view_destroy(help->list);
	free(help->rows);
}

static void open_help(struct command_run *run)
{
	struct app *app = run->app;
	static const struct view_type type = {.draw = draw, .input = input, .floats = true};
	static const struct list_source source = {
		.label = row_label, .draw = draw_row, .column_cols = COLUMN_COLS};
	if (app_focused_view(app)->type == &type)
		return;
	struct help *help = view_create(app, &type, sizeof(*help));
	help->list = list_view_create(&source, help);
	scope_on_destroy(help->view.scope, release, help);
	add_tables(help, false);
	add_direct_keys(help);
	add_tables(help, true);
	list_view_reload(help->list, help->count);
	app_add_overlay(app, &help->view);
}

static const struct command commands[] = {
	{"help", "?", "Show the keys", open_help, .hint = "help", .synonyms = "list-keys"},
};

static const struct command_table table = {"General", commands, COUNT_OF(commands)};

const struct feature help_feature = {.tables = {&table, &keys}};
