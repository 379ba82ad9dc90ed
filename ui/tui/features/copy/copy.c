/* Commands about a pane's scrollback, and the clipboard, which is this feature's state. */
#include "tui/features/copy/scrollback.h"

#include <stdlib.h>

#include "base/units.h"
#include "client/attachment/attachment.h"
#include "loop/child.h"
#include "tui/core/run.h"
#include "tui/features/copy/url_picker.h"

extern const struct feature copy_feature;

struct clipboard {
	struct buffer copied;
	struct buffer offered; /* the last text from a pane that did not have the focus */
};

static struct clipboard *clipboard_of(struct app *app)
{
	return app_state(app, &copy_feature);
}

void clipboard_write(struct app *app, const char *what, struct span text)
{
	struct buffer *copied = &clipboard_of(app)->copied;
	buffer_truncate(copied, 0);
	buffer_append_span(copied, text);
	struct error error;
	if (tty_copy(app_tty(app), text, &error))
		notice_show(app, TONE_GOOD, "%s (%s)", what, format_size(text.length).text);
	else
		notice_error(app, &error);
}

/* Otherwise a hidden program could swap the clipboard just before the user pastes elsewhere. */
void clipboard_write_for(struct view *view, struct span text)
{
	struct app *app = view->app;
	const struct tui_screen *screen = app_screen(app);
	struct view_label label = view_describe(view);
	bool has_keys = view == app_subject_view(app) && !view->above &&
	                app_focused_view(app)->attachment == view->attachment;
	if (has_keys && !screen->unfocused && !app_opaque_overlay(app)) {
		char *what = xasprintf("%s wrote to the clipboard", label.title.text);
		clipboard_write(app, what, text);
		free(what);
		return;
	}
	struct buffer *offered = &clipboard_of(app)->offered;
	buffer_truncate(offered, 0);
	buffer_append_span(offered, text);
	notice_show(app, TONE_WARNING, "%s wants to write to the clipboard (%s): %s allows it",
	            label.title.text, format_size(text.length).text,
	            keymap_chord(app_keymap(app), "accept-clipboard").text);
}

static void accept_offered(struct command_run *run)
{
	struct buffer *offered = &clipboard_of(run->app)->offered;
	if (offered->length > 0)
		clipboard_write(run->app, "Copied", buffer_span(offered));
	else
		run_refuse(run, "No other pane is waiting to write to the clipboard");
	buffer_finish(offered);
}

static void copy_mode(struct command_run *run)
{
	scrollback_open(run->view, run->variant);
}

static void paste(struct command_run *run)
{
	struct view *above = run->view->above;
	const struct buffer *copied = &clipboard_of(run->app)->copied;
	if (copied->length == 0) {
		run_refuse(run, "Nothing has been copied yet");
		return;
	}
	if (above)
		view_close(above);
	app_paste(run->app, buffer_span(copied));
}

static void on_copied_through(void *context, const struct error *error,
                              const struct child_result *result)
{
	struct command_run *run = context;
	struct error failure;
	if (!error && result->exit_code != 0) {
		error_set(&failure, ERROR_SYSTEM, "%s ended with status %d", run->arguments.argv[0],
		          result->exit_code);
		error = &failure;
	}
	run_done(run, error);
}

/* The text is the sandbox's, so it goes on stdin, and never among the program's words. */
static void copy_through(struct command_run *run)
{
	const char *const *argv = run->arguments.argv;
	const struct buffer *copied = &clipboard_of(run->app)->copied;
	if (!argv) {
		run_refuse(run, "Name the program, as in: copy-through -- wl-copy");
		return;
	}
	struct view *top = view_top(run->view);
	if (top->type->copy_and_leave)
		top->type->copy_and_leave(top);
	if (copied->length == 0) {
		run_refuse(run, "Nothing has been copied yet");
		return;
	}
	struct child_request request = {argv, .directory = run_folder(run), .streams = CHILD_SILENT,
	                                .input = buffer_span(copied)};
	child_run(run->scope, &request, on_copied_through,
	          run_wait(run, run_format(run, "Copied through %s", argv[0])));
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

static void release(void *context)
{
	struct clipboard *clipboard = context;
	buffer_finish(&clipboard->copied);
	buffer_finish(&clipboard->offered);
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
	{"copy-through", NULL, "Give the copied text to a program", copy_through,
         .synonyms = "copy-pipe", .takes_argv = true},
	{"accept-clipboard", "Y", "Copy the text that another pane offered", accept_offered},
	{"pick-url", "U", "Copy a URL from the pane", pick_url, 0, NEEDS_TERMINAL},
	{"clear-history", NULL, "Clear the scrollback", clear_history, 0, NEEDS_TERMINAL},
};

static const struct command_table table = {"Scrollback", commands, COUNT_OF(commands)};

const struct feature copy_feature = {
	.tables = {&table, &copy_keys}, .state_size = sizeof(struct clipboard), .start = start};
