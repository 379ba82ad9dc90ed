#include "tui/features/copy/overlay.h"

#include "client/attachment/attachment.h"
#include "tui/core/app.h"
#include "tui/core/groups.h"
#include "tui/core/modal.h"
#include "tui/features/copy/url_picker.h"
#include "tui/shell/router.h"

static struct terminal *subject_terminal(struct app *app)
{
	return attachment_terminal(app_subject_view(app)->attachment);
}

static void copy_mode(struct app *app, int start)
{
	scrollback_open(app_subject_view(app), start);
}

static void page_up(struct app *app, int unused)
{
	struct input_event event = {.kind = INPUT_KEY, .key.code = KEYCODE_PAGE_UP};
	view_input(scrollback_open(app_subject_view(app), COPY_START_KEYS), &event);
}

static void paste(struct app *app, int unused)
{
	struct view *overlay = app_subject_view(app)->above;
	if (app->copied.length == 0) {
		notice_show(app, TONE_WARNING, "Nothing has been copied yet");
		return;
	}
	if (overlay)
		view_close(overlay);
	router_paste(app->router, buffer_span(&app->copied));
}

static void copy_output(struct app *app, int unused)
{
	struct buffer text = {0};
	if (copy_last_output(subject_terminal(app), &text))
		app_copy(app, "Copied the last command's output", buffer_span(&text));
	else
		notice_show(app, TONE_WARNING,
		            "No output to copy: the shell must mark commands (OSC 133)");
	buffer_finish(&text);
}

static bool on_url_chosen(struct modal *modal)
{
	app_copy(modal->app, "Copied the URL", span_of(menu_label(modal->dialog)));
	return true;
}

static void pick_url(struct app *app, int unused)
{
	struct dialog *picker = url_picker_create(subject_terminal(app));
	if (picker)
		modal_open(app, picker, on_url_chosen);
	else
		notice_show(app, TONE_WARNING, "There is no URL in this pane");
}

static void clear_history(struct app *app, int unused)
{
	terminal_clear_history(subject_terminal(app));
	notice_show(app, TONE_PLAIN, "Cleared this pane's scrollback");
}

static const struct action actions[] = {
	{"copy-mode", "[", "Scroll and copy", copy_mode, COPY_START_KEYS, NEEDS_TERMINAL, "scroll"},
	{"page-up", "PPage", "Scroll up a page", page_up, 0, NEEDS_TERMINAL},
	{"search", "/", "Search backwards", copy_mode, COPY_START_SEARCH, NEEDS_TERMINAL, "search"},
	{"paste", "]", "Paste what was last copied", paste, 0, NEEDS_WRITING | NEEDS_TERMINAL},
	{"copy-output", "y", "Copy the last command's output", copy_output, 0, NEEDS_TERMINAL},
	{"pick-url", "U", "Copy a URL from the pane", pick_url, 0, NEEDS_TERMINAL},
	{"clear-history", "", "Clear the scrollback", clear_history, 0, NEEDS_TERMINAL},
};

const struct action_group scrollback_actions = {"Scrollback", actions, COUNT_OF(actions)};
