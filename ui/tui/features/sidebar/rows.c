#include "tui/features/sidebar/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "tui/core/job_text.h"
#include "tui/core/marks.h"
#include "tui/features/endpoints/passphrase.h"
#include "tui/features/review/follower.h"
#include "tui/widgets/fuzzy.h"

enum {
	DETAIL_MIN_COLS = 6,
	ENDED_PROCESSES_SHOWN = 3,
};

static const char *row_label(void *context, size_t item)
{
	const struct sidebar_rows *rows = context;
	return rows->items[item].kind == ROW_HEADING ? NULL : rows->items[item].label;
}

static bool is_in_focused_pane(struct app *app, const struct sidebar_row *row)
{
	const struct job_ref *shown = &workspace_focused(app_workspace(app))->subject;
	return row->kind == ROW_JOB ? job_ref_equals(shown, &row->subject)
	                            : sandbox_ref_equals(&shown->sandbox, &row->subject.sandbox);
}

static void draw_entry(struct app *app, const struct sidebar_row *item, const struct list_row *row)
{
	const struct theme *theme = row->theme;
	struct style toned =
		item->tone == TONE_PLAIN ? theme->muted : tone_style(theme, item->tone);
	if (is_in_focused_pane(app, item))
		area_text(row->area, 1, 0, theme->accent, theme_symbol(theme, SYMBOL_POINTER));
	int col = 4;
	if (item->kind == ROW_JOB)
		mark_draw(row->area, 2, theme, job_mark(app, &item->subject));
	else if (sandbox_needs_attention(app, &item->subject.sandbox))
		area_text(row->area, 2, 0, theme->warning, theme_symbol(theme, SYMBOL_ATTENTION));
	else
		area_text(row->area, 2, 0, toned, theme_symbol(theme, item->symbol));

	int room = row->area.cols - 1 - col;
	int detail_cols =
		MIN(drawn_width(item->detail.text),
	            MAX(room - drawn_width(item->label) - 1, MIN(DETAIL_MIN_COLS, room / 2)));
	struct area name = area_part(row->area, col, 0, room - detail_cols - (detail_cols > 0), 1);
	if (drawn_width(item->label) > name.cols)
		area_text_fitted(name, 0, 0, theme->text, item->label);
	else
		fuzzy_draw(name, 0, theme, theme->text, row->filter, item->label);
	area_text_fitted(area_part(row->area, col + room - detail_cols, 0, detail_cols, 1), 0, 0,
	                 toned, item->detail.text);
	int used = drawn_width(item->label) + 1;
	if (item->kind == ROW_SANDBOX && detail_cols == 0)
		follower_draw_counts(app, &item->subject.sandbox,
		                     area_part(row->area, col + used, 0, room - used, 1));
}

static void draw_row(void *context, const struct list_row *row)
{
	const struct sidebar_rows *rows = context;
	const struct sidebar_row *item = &rows->items[row->item];
	const struct theme *theme = row->theme;
	if (item->kind == ROW_HEADING)
		area_text_fitted(row->area, 1, 0, theme->muted, item->label);
	else if (item->kind == ROW_REMARK)
		area_text_fitted(row->area, 3, 0,
		                 item->tone == TONE_DANGER ? theme->danger : theme->muted,
		                 item->label);
	else
		draw_entry(rows->app, item, row);
}

void rows_init(struct sidebar_rows *rows, struct app *app)
{
	static const struct list_source source = {.label = row_label, .draw = draw_row};
	*rows = (struct sidebar_rows){app, list_view_create(&source, rows)};
}

void rows_finish(struct sidebar_rows *rows)
{
	list_view_destroy(rows->list);
	free(rows->items);
}

static struct sidebar_row *add(struct sidebar_rows *rows, enum row_kind kind,
                               const struct sandbox_ref *sandbox, const char *label)
{
	rows->items = xgrow(rows->items, &rows->capacity, rows->count + 1, sizeof(*rows->items));
	struct sidebar_row *row = &rows->items[rows->count++];
	*row = (struct sidebar_row){kind, {.sandbox = *sandbox}};
	text_copy_printable(row->label, sizeof(row->label), span_of(label));
	return row;
}

static const char *trouble(const struct error *error)
{
	switch (error->kind) {
	case ERROR_DENIED:
		return "key refused";
	case ERROR_NETWORK:
	case ERROR_TIMEOUT:
		return "unreachable";
	case ERROR_TLS:
		return "bad certificate";
	default:
		return "cannot list";
	}
}

static void add_remark(struct sidebar_rows *rows, const struct sandbox_ref *sandbox, bool loaded,
                       const struct error *error, size_t count)
{
	if (error)
		add(rows, ROW_REMARK, sandbox, trouble(error))->tone = TONE_DANGER;
	else if (count == 0)
		add(rows, ROW_REMARK, sandbox, loaded ? "none" : "looking...");
}

static void add_endpoint(struct sidebar_rows *rows, struct sandbox_listing listing)
{
	static const enum symbol symbols[] = {
		[SANDBOX_UNKNOWN] = SYMBOL_UNKNOWN,
		[SANDBOX_STOPPED] = SYMBOL_STOPPED,
		[SANDBOX_RUNNING] = SYMBOL_RUNNING,
	};
	struct sandbox_ref endpoint = sandbox_ref_make(listing.endpoint, "");
	add(rows, ROW_HEADING, &endpoint, endpoint_text(listing.endpoint));
	if (passphrase_locks(rows->app, listing.endpoint))
		add(rows, ROW_REMARK, &endpoint, "locked: Enter");
	else
		add_remark(rows, &endpoint, listing.loaded, listing.error, listing.count);
	for (size_t i = 0; i < listing.count; i++) {
		const struct sandbox *sandbox = &listing.sandboxes[i];
		struct sandbox_ref ref = sandbox_ref_make(listing.endpoint, sandbox->name);
		struct sidebar_row *row = add(rows, ROW_SANDBOX, &ref, sandbox->name);
		enum sandbox_state state = listing.error ? SANDBOX_UNKNOWN : sandbox->state;
		row->symbol = symbols[state];
		row->tone = state == SANDBOX_RUNNING ? TONE_GOOD : TONE_PLAIN;
		if (sandbox->notice || sandbox->progress) {
			text_copy_printable(row->detail.text, sizeof(row->detail.text),
			                    span_of(sandbox->notice ? "!" : sandbox->progress));
			row->tone = sandbox->notice ? TONE_DANGER : TONE_WARNING;
		}
	}
}

/* Empties the rows, and returns what was selected. */
static struct job_ref begin_load(struct sidebar_rows *rows)
{
	const struct sidebar_row *selected = rows_selected(rows);
	rows->count = 0;
	return selected ? selected->subject : (struct job_ref){0};
}

void rows_load_sandboxes(struct sidebar_rows *rows)
{
	struct job_ref selected = begin_load(rows);
	for (size_t i = 0; i < client_endpoint_count(app_client(rows->app)); i++)
		add_endpoint(rows, inventory_sandboxes(app_inventory(rows->app), i));
	list_view_reload(rows->list, rows->count);
	rows_select(rows, &selected);
}

/* One with a name was meant to be found again. */
static bool is_finished_command(const struct job *job)
{
	return job->kind == JOB_PROCESS && job->exited && !job->name[0];
}

static void add_job(struct sidebar_rows *rows, const struct sandbox_ref *sandbox,
                    const struct job *job)
{
	bool by_command = job->kind == JOB_PROCESS && !job->name[0] && job->command.count > 0;
	char *command = strv_join(&job->command, " ");
	struct sidebar_row *row =
		add(rows, ROW_JOB, sandbox, by_command ? command : job_label(job).text);
	free(command);
	row->subject = job_ref_make(sandbox, job->kind, job->id);
	if (job->exited)
		row->detail = exit_text(job->exit);
	else if (!by_command)
		row->detail = job_program(job);
	row->tone = job->exited ? exit_tone(job->exit) : TONE_PLAIN;
}

void rows_load_jobs(struct sidebar_rows *rows, const struct sandbox_ref *sandbox)
{
	struct job_ref selected = begin_load(rows);
	struct job_listing listing = inventory_jobs(app_inventory(rows->app), sandbox);
	add_remark(rows, sandbox, listing.loaded || !sandbox->name[0], listing.error,
	           listing.count);
	size_t finished = 0, hidden = 0;
	for (size_t i = 0; i < listing.count; i++)
		finished += is_finished_command(&listing.jobs[i]);
	for (size_t i = 0; i < listing.count; i++) {
		const struct job *job = &listing.jobs[i];
		if (job->kind == JOB_PROCESS && (i == 0 || job[-1].kind != JOB_PROCESS))
			add(rows, ROW_HEADING, sandbox, "processes");
		if (is_finished_command(job) && finished - hidden > ENDED_PROCESSES_SHOWN)
			hidden++;
		else
			add_job(rows, sandbox, job);
	}
	if (hidden > 0) {
		char text[48];
		snprintf(text, sizeof(text), "%zu more ended", hidden);
		add(rows, ROW_REMARK, sandbox, text);
	}
	list_view_reload(rows->list, rows->count);
	rows_select(rows, &selected);
}

const struct sidebar_row *rows_selected(const struct sidebar_rows *rows)
{
	size_t item = list_view_selected(rows->list);
	return item < rows->count ? &rows->items[item] : NULL;
}

void rows_select(struct sidebar_rows *rows, const struct job_ref *subject)
{
	for (size_t i = 0; i < rows->count; i++) {
		if (rows->items[i].kind != ROW_HEADING &&
		    job_ref_equals(&rows->items[i].subject, subject))
			list_view_select(rows->list, i);
	}
}
