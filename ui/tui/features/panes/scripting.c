/* Commands that are mostly for scripts: typing into a pane, and listing the panes. */
#include <stdlib.h>

#include "client/attachment/attachment.h"
#include "term/input.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/session/session.h"

/* A layout types only into what it has just started: so never twice, and never elsewhere. */
static void type_bytes(struct command_run *run, struct buffer *bytes)
{
	const struct run_origin *origin = run->origin;
	const struct stream_status *status = view_stream_status(run->view);
	bool skipped = origin && origin->home &&
	               !(strv_contains(&origin->started, run->subject.id) &&
	                 (!origin->confined ||
	                  sandbox_ref_equals(&run->subject.sandbox, &origin->home->sandbox)));
	if (skipped)
		buffer_truncate(bytes, 0);
	else if (run->view->type != &session_view_type || run->subject.kind != JOB_SESSION ||
	         status->read_only || stream_state_is_final(status->state))
		run_refuse(run, "Not sent: that pane takes no input");
	else
		session_view_send(run->view, buffer_span(bytes));
	buffer_finish(bytes);
}

static void send_keys(struct command_run *run)
{
	const struct terminal_modes *modes =
		terminal_modes(attachment_terminal(run->view->attachment));
	bool literal = arguments_has(&run->arguments, "literal");
	struct buffer bytes = {0};
	const char *word =
		run_ask(run, &(struct prompt_spec){"Type into the pane", "Text, or a key's name:"});
	if (!word)
		return;
	for (; word; word = run_operand(run)) {
		struct key key;
		if (!literal && key_parse(word, &key))
			input_encode_key(modes, key, &bytes);
		else
			buffer_append_text(&bytes, word);
	}
	type_bytes(run, &bytes);
}

static void send_text(struct command_run *run)
{
	const char *word = run_ask(run, &(struct prompt_spec){"Type into the pane", "The text:"});
	if (!word)
		return;
	struct buffer bytes = {0};
	buffer_append_text(&bytes, word);
	while ((word = run_operand(run)))
		buffer_printf(&bytes, " %s", word);
	if (arguments_has(&run->arguments, "enter"))
		input_encode_key(terminal_modes(attachment_terminal(run->view->attachment)),
		                 (struct key){KEYCODE_ENTER}, &bytes);
	type_bytes(run, &bytes);
}

static json_t *text_or_null(const char *text)
{
	return text && text[0] ? json_lossy_string(text) : json_null();
}

static json_t *describe_pane(struct app *app, size_t tab_index, int number, int pane)
{
	struct workspace *workspace = app_workspace(app);
	const struct tab *tab = &workspace->tabs[tab_index];
	struct view *view = workspace_view(workspace, pane);
	const struct job_ref *subject = &view->subject;
	struct view_label label = view_describe(view);
	struct ref_text target = subject_text(app, subject);
	return json_pack("{sIsosisososososososisisb}", "tab", (json_int_t)tab_index + 1, "tab_name",
	                 text_or_null(tab->name), "pane", number, "target",
	                 text_or_null(subject->id[0] ? target.text : NULL), "endpoint",
	                 text_or_null(subject->sandbox.endpoint), "sandbox",
	                 text_or_null(subject->sandbox.name), "id", text_or_null(subject->id),
	                 "title", text_or_null(label.detail), "directory",
	                 text_or_null(view_directory(view)), "cols", view->area.cols, "rows",
	                 view->area.rows, "focused",
	                 tab_index == workspace->current && pane == tab->focus);
}

static void list_panes(struct command_run *run)
{
	struct workspace *workspace = app_workspace(run->app);
	struct buffer text = {0};
	json_t *all = json_array();
	for (size_t i = 0; i < workspace->tab_count; i++) {
		struct pane_list panes = layout_panes(workspace->tabs[i].layout);
		for (int k = 0; k < panes.count; k++) {
			json_t *pane = describe_pane(run->app, i, k + 1, panes.ids[k]);
			const char *target = json_get_string(pane, "target");
			buffer_printf(&text, "%s%zu.%d  %s%s", text.length ? "\n" : "", i + 1,
			              k + 1, target ? target : "-",
			              json_get_flag(pane, "focused") ? "  (focused)" : "");
			json_array_append_new(all, pane);
		}
	}
	char *json = json_dumps(all, JSON_INDENT(2) | JSON_ENSURE_ASCII);
	const char *listing = arguments_has(&run->arguments, "json") ? json : buffer_text(&text);
	if (run->origin && run->origin->output)
		buffer_printf(run->origin->output, "%s\n", listing);
	else
		notice_show(run->app, TONE_PLAIN, "%s", listing);
	free(json);
	json_decref(all);
	buffer_finish(&text);
}

static const struct flag key_flags[] = {{"literal", 'l', NULL, "no word is a key's name"}, {0}};
static const struct flag text_flags[] = {{"enter", 0, NULL, "press Enter after it"}, {0}};
static const struct flag list_flags[] = {{"json", 0, NULL, "as JSON"}, {0}};

enum {
	TYPES = NEEDS_WRITING | NEEDS_TERMINAL | FITS_PROJECTS
};

static const struct command commands[] = {
	{"send-keys", NULL, "Type keys into the pane", send_keys, 0, TYPES, .operands = "[KEY...]",
         .max_operands = ANY_NUMBER, .flags = key_flags},
	{"send-text", NULL, "Type text into the pane", send_text, 0, TYPES, .operands = "[TEXT...]",
         .max_operands = ANY_NUMBER, .flags = text_flags},
	{"list-panes", NULL, "List the panes of every tab", list_panes, .flags = list_flags},
};

static const struct command_table table = {"Panes", commands, COUNT_OF(commands)};

const struct feature scripting_feature = {.tables = {&table}};
