/* Every process of a sandbox, to signal, to stop, or to forward the port of. */
#include "tui/features/processes/processes.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/units.h"
#include "client/processes/stop.h"
#include "client/processes/tree.h"
#include "tui/core/subjects.h"
#include "tui/features/jobs/jobs.h"
#include "tui/widgets/fuzzy.h"
#include "tui/widgets/list_view.h"

enum {
	DEEPEST_DRAWN = 16,
	BUSY_PERCENT = 50,
	MOST_PORTS_AT_ONCE = 8,
};

#define COLUMNS_FORMAT "%7s %5s %9s %c"

struct tree_view {
	struct view view;
	struct process_tree *tree;
	struct list_view *list;
	int selected_pid;
	uint32_t *trunks; /* for each row, a bit for each depth at which a later sibling follows */
	char label[PROCESS_LIST_COMMAND_MAX_LENGTH + 32];
};

struct process_text {
	char text[64];
};

static struct tree_view *tree_of(struct view *view)
{
	return CONTAINER_OF(view, struct tree_view, view);
}

static const struct process_row *row_at(const struct tree_view *tree, size_t item)
{
	return item == LIST_NO_ITEM ? NULL : &process_tree_read(tree->tree).rows[item];
}

static const char *command_of(const struct process_info *process)
{
	return *process->command ? process->command : process->name;
}

static struct process_text name_process(const struct process_info *process)
{
	struct process_text name;
	snprintf(name.text, sizeof(name.text), "%s (%d)", process->name, process->pid);
	return name;
}

static void remember_selection(struct tree_view *tree)
{
	const struct process_row *row = row_at(tree, list_view_selected(tree->list));
	tree->selected_pid = row ? row->process->pid : 0;
}

static void on_tree_changed(void *context)
{
	struct tree_view *tree = context;
	struct process_listing listing = process_tree_read(tree->tree);
	uint32_t trunks = 0;
	tree->trunks = xreallocarray(tree->trunks, listing.count + 1, sizeof(*tree->trunks));
	list_view_reload(tree->list, listing.count);
	for (size_t i = 0; i < listing.count; i++) {
		const struct process_row *row = &listing.rows[i];
		uint32_t own = 1U << MIN(row->depth, DEEPEST_DRAWN);
		tree->trunks[i] = trunks = (trunks & (own - 1)) | (row->last_sibling ? 0 : own);
		if (row->process->pid == tree->selected_pid)
			list_view_select(tree->list, i);
	}
	remember_selection(tree);
	view_redraw(&tree->view);
}

static const char *row_label(void *context, size_t item)
{
	struct tree_view *tree = context;
	const struct process_row *row = row_at(tree, item);
	snprintf(tree->label, sizeof(tree->label), "%s %d", command_of(row->process),
	         row->process->pid);
	return tree->label;
}

static int draw_branches(struct area area, int col, const struct theme *theme, int depth,
                         uint32_t trunks)
{
	depth = MIN(depth, DEEPEST_DRAWN);
	for (int level = 1; level <= depth; level++, col += 2) {
		unsigned sides = trunks & (1U << level) ? LINE_UP | LINE_DOWN : 0;
		if (level == depth)
			sides |= LINE_UP | LINE_RIGHT;
		area_text(area, col, 0, theme->border, theme_line(theme, sides));
	}
	return col;
}

/* Against the right edge. Returns the column where they start. */
static int draw_ports(const struct tree_view *tree, const struct list_row *row,
                      const struct process_row *process)
{
	struct buffer text = {0};
	for (size_t i = 0; i < process->port_count && text.length < (size_t)row->area.cols / 4;
	     i++) {
		int port = process->ports[i];
		int local_port =
			ports_local_port(tree->view.app, &tree->view.subject.sandbox, port);
		buffer_printf(&text, " :%d", port);
		if (local_port != 0)
			buffer_printf(&text, "%slocalhost:%d",
			              theme_symbol(row->theme, SYMBOL_RIGHT), local_port);
	}
	buffer_append_byte(&text, ' ');
	int start = area_text_right(row->area, 0, row->theme->good, buffer_text(&text));
	buffer_finish(&text);
	return start;
}

static void draw_row(void *context, const struct list_row *row)
{
	const struct tree_view *tree = context;
	const struct theme *theme = row->theme;
	const struct process_row *shown = row_at(tree, row->item);
	const struct process_info *process = shown->process;
	struct style figures = row->selected ? theme->text : theme->muted;
	struct short_text pid, cpu;
	snprintf(pid.text, sizeof(pid.text), "%d", process->pid);
	snprintf(cpu.text, sizeof(cpu.text), "%.0f%%", MIN(shown->cpu_percent, 9999));
	int col = area_printf(row->area, 0, 0,
	                      shown->cpu_percent >= BUSY_PERCENT ? theme->warning : figures,
	                      COLUMNS_FORMAT, pid.text, cpu.text, format_size(process->memory).text,
	                      process->state ? process->state : '?') +
	          2;
	if (!*row->filter)
		col = draw_branches(row->area, col, theme, shown->depth, tree->trunks[row->item]);
	fuzzy_draw(area_part(row->area, 0, 0, draw_ports(tree, row, shown), 1), col, theme,
	           *process->command ? theme->text : theme->muted, row->filter,
	           command_of(process));
}

/* NULL if there is none, or the TUI is read-only. */
static const struct process_row *selected_row(struct command_run *run)
{
	const struct tree_view *tree = tree_of(run->view);
	if (!app_options(run->app)->read_only)
		return row_at(tree, list_view_selected(tree->list));
	run_refuse(run, "Read-only: nothing is sent");
	return NULL;
}

/* The one that was selected when the command began: the list may change under its dialog. */
static const struct process_info *chosen_process(struct command_run *run)
{
	const struct process_row *row = run->state ? NULL : selected_row(run);
	if (row) {
		struct process_info *kept = run_keep(run, row->process, sizeof(*kept));
		kept->command = scope_strdup(run->scope, kept->command);
	}
	return run->state;
}

static void signal_process(struct command_run *run)
{
	const struct process_info *process = chosen_process(run);
	if (process)
		signal_send(run, process->pid, name_process(process).text);
}

static void on_stop_progress(void *context, const char *step)
{
	const struct command_run *run = context;
	notice_show(run->app, TONE_PLAIN, "Stopping: %s", step);
}

static void stop_process(struct command_run *run)
{
	const struct process_info *process = chosen_process(run);
	if (!process)
		return;
	struct process_text name = name_process(process);
	const char *message =
		run_format(run, "%.200s\nIt is sent INT, then TERM, then KILL, until it has ended.",
	                   command_of(process));
	struct confirm_spec question = {run_format(run, "Stop %s?", name.text), message, "Stop",
	                                .dangerous = true};
	struct stop_request request = {run->subject.sandbox, process->pid, process->started_ms,
	                               on_stop_progress};
	if (run_confirm(run, &question))
		client_stop_process(app_client(run->app), run->scope, &request, run_done,
		                    run_wait(run, run_format(run, "Stopped %s", name.text)));
}

static void forward_ports(struct command_run *run)
{
	const struct process_row *row = selected_row(run);
	if (row && row->port_count == 0)
		notice_show(run->app, TONE_PLAIN, "%s listens on no port",
		            name_process(row->process).text);
	for (size_t i = 0; row && i < MIN(row->port_count, MOST_PORTS_AT_ONCE); i++)
		ports_forward(run->app, &run->subject.sandbox, row->ports[i]);
}

static void reload(struct command_run *run)
{
	process_tree_refresh(tree_of(run->view)->tree);
}

static const struct command commands[] = {
	{"signal", "s", "Send it a signal, as Enter does", signal_process},
	{"stop", "x", "Stop it, by ever harder signals", stop_process},
	{"forward", "f", "Forward its ports", forward_ports},
	{"reload", "R", "Look again", reload},
	{"close", "q Escape", "Close the list", run_close_view},
};

const struct command_table tree_view_keys = {"In the list of processes", commands,
                                             COUNT_OF(commands), "processes", &list_keys};

static void draw(struct view *view, bool focused)
{
	static const struct hint hints[] = {{"close", "close"},   {"filter", "filter"},
	                                    {"reload", "reload"}, {"choose", "signal"},
	                                    {"stop", "stop it"},  {"forward", "forward its port"}};
	struct tree_view *tree = tree_of(view);
	const struct theme *theme = app_theme(view->app);
	struct process_listing listing = process_tree_read(tree->tree);
	area_fill(view->area, theme->text);
	struct hint_list keys = {0};
	hint_list_add_bound(&keys, app_keymap(view->app), &tree_view_keys, hints,
	                    app_options(view->app)->read_only ? 3 : COUNT_OF(hints));
	struct area area = hints_draw_footer(view->area, theme, keys.items, keys.count, 1);
	char *title = xasprintf("Processes of %s", subject_text(view->app, &view->subject).text);
	struct area inside = frame_draw(area, theme, title, focused);
	free(title);

	area_printf(inside, 0, 0, theme->heading, COLUMNS_FORMAT "  COMMAND", "PID", "CPU",
	            "MEMORY", 'S');
	struct area body = area_part(inside, 0, 1, inside.cols, inside.rows);
	if (listing.error) {
		struct area text = area_part(body, 1, 0, body.cols - 2, body.rows);
		body = area_part(body, 0, paragraph_draw(text, theme->danger, listing.error->cause),
		                 body.cols, body.rows);
	}
	if (!listing.loaded)
		area_text(body, 1, 0, theme->muted, "looking…");
	list_view_draw(tree->list, body, theme, focused);
	if (listing.loaded && !listing.keeps_current)
		area_text_right(area_part(area, 1, area.rows - 1, area.cols - 2, 1), 0,
		                theme->muted, " not live: R looks again ");
}

static void input(struct view *view, const struct input_event *event)
{
	struct tree_view *tree = tree_of(view);
	enum list_result result = list_view_input(tree->list, app_keymap(view->app), event);
	remember_selection(tree);
	if (result == LIST_CHOSEN)
		run_in_view(view, table_command(&tree_view_keys, "signal"));
	else if (result == LIST_IGNORED)
		run_key(view, &tree_view_keys, event);
	view_redraw(view);
}

static void describe(struct view *view, struct view_label *label)
{
	label->title = subject_text(view->app, &view->subject);
	label->mode = "processes";
}

static void release(void *context)
{
	struct tree_view *tree = context;
	list_view_destroy(tree->list);
	free(tree->trunks);
}

void tree_view_toggle(struct command_run *run)
{
	static const struct view_type type = {.draw = draw, .input = input, .describe = describe};
	static const struct list_source source = {row_label, draw_row};
	struct app *app = run->app;
	struct view *origin = app_subject_view(app);
	if (origin->type == &type) {
		view_close(origin);
		return;
	}
	struct tree_view *tree = view_create(app, &type, sizeof(*tree));
	struct view *view = &tree->view;
	view->subject.sandbox = run->subject.sandbox;
	tree->list = list_view_create(&source, tree);
	scope_on_destroy(view->scope, release, tree);
	tree->tree = process_tree_create(app_client(app), view->scope, &view->subject.sandbox,
	                                 on_tree_changed, tree);
	app_add_overlay(app, view);
}
