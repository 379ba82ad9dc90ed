/* Commands about a pane's scrollback, and the paste buffer, which is this feature's state. */
#include "tui/features/copy/scrollback.h"

#include "base/units.h"
#include "client/attachment/attachment.h"
#include "tui/core/run.h"
#include "tui/features/copy/url_picker.h"

extern const struct feature copy_feature;

void clipboard_write(struct app *app, const char *what, struct span text)
{
	struct buffer *copied = app_state(app, &copy_feature);
	buffer_truncate(copied, 0);
	buffer_append_span(copied, text);
	struct error error;
	if (tty_copy(app_tty(app), text, &error))
		notice_show(app, TONE_GOOD, "%s (%s)", what, format_size(text.length).text);
	else
		notice_error(app, &error);
}

static void copy_mode(struct command_run *run)
{
	scrollback_open(run->view, run->variant);
}

static void paste(struct command_run *run)
{
	struct view *above = run->view->above;
	const struct buffer *copied = app_state(run->app, &copy_feature);
	if (copied->length == 0) {
		run_refuse(run, "Nothing has been copied yet");
		return;
	}
	if (above)
		view_close(above);
	app_paste(run->app, buffer_span(copied));
}

static void copy_output(struct command_run *run)
{
	struct buffer text = {0};
	if (copy_last_output(attachment_terminal(run->view->attachment), &text))
		clipboard_write(run->app, "Copied the last command's output", buffer_span(&text));
	else
		run_refuse(run, "No output to copy: the shell must mark commands (OSC 133)");
	buffer_finish(&text);
}

static bool on_url_chosen(struct modal *modal)
{
	clipboard_write(modal->app, "Copied the URL", span_of(menu_label(modal->dialog)));
	return true;
}

static void pick_url(struct command_run *run)
{
	struct dialog *picker = url_picker_create(attachment_terminal(run->view->attachment));
	if (picker)
		run_open(run, picker, on_url_chosen);
	else
		run_refuse(run, "There is no URL in this pane");
}

static void clear_history(struct command_run *run)
{
	terminal_clear_history(attachment_terminal(run->view->attachment));
	notice_show(run->app, TONE_PLAIN, "Cleared this pane's scrollback");
}

static void release(void *copied)
{
	buffer_finish(copied);
}

static void start(struct app *app)
{
	scope_on_destroy(app_scope(app), release, app_state(app, &copy_feature));
}

static const struct command commands[] = {
	{"copy-mode", "[", "Scroll and copy", copy_mode, COPY_START_KEYS, NEEDS_TERMINAL, "scroll"},
	{"page-up", "PPage", "Scroll up a page", copy_mode, COPY_START_PAGE_UP, NEEDS_TERMINAL},
	{"search", "/", "Search backwards", copy_mode, COPY_START_SEARCH, NEEDS_TERMINAL, "search"},
	{"paste", "]", "Paste what was last copied", paste, 0, NEEDS_WRITING | NEEDS_TERMINAL,
         .synonyms = "paste-buffer"},
	{"copy-output", "y", "Copy the last command's output", copy_output, 0, NEEDS_TERMINAL},
	{"pick-url", "U", "Copy a URL from the pane", pick_url, 0, NEEDS_TERMINAL},
	{"clear-history", NULL, "Clear the scrollback", clear_history, 0, NEEDS_TERMINAL},
};

static const struct command_table table = {"Scrollback", commands, COUNT_OF(commands)};

const struct feature copy_feature = {
	.tables = {&table, &copy_keys}, .state_size = sizeof(struct buffer), .start = start};
