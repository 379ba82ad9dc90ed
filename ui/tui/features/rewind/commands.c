#include "client/attachment/attachment.h"
#include "client/rewind/journal.h"
#include "tui/core/app.h"
#include "tui/features/rewind/rewind.h"
#include "tui/features/rewind/saving.h"
#include "tui/features/rewind/search.h"
#include "tui/features/rewind/view_modal.h"

static void rewind_pane(struct app *app, int unused)
{
	rewind_open(app_subject_view(app));
}

static void search(struct app *app, int unused)
{
	search_everywhere(app);
}

static void record(struct app *app, int keystrokes)
{
	saving_toggle_recording(app, keystrokes);
}

static void save(struct app *app, int unused)
{
	saving_ask_for_past(app);
}

static bool on_label(struct modal *modal)
{
	const struct view *view = modal->context;
	journal_mark(attachment_journal(view->attachment), prompt_text(modal->dialog));
	notice_show(modal->app, TONE_GOOD, "Marker set");
	return true;
}

static void mark(struct app *app, int unused)
{
	struct view *view = app_subject_view(app);
	struct prompt_spec spec = {"Set a marker", "Its label, if any"};
	view_modal_open(view, prompt_create(&spec), on_label);
}

static const struct action actions[] = {
	{"rewind", "r", "Rewind this pane", rewind_pane, 0, NEEDS_TERMINAL, "rewind"},
	{"search-everywhere", "S", "Search the past of every pane", search},
	{"record", "C-r", "Start or stop recording", record, false, NEEDS_TERMINAL},
	{"record-keys", "", "Record with keystrokes", record, true, NEEDS_TERMINAL},
	{"marker", "M", "Set a marker, for rewind and a recording", mark, 0, NEEDS_TERMINAL},
	{"save-rewind", "", "Save this pane's past as a recording", save, 0, NEEDS_TERMINAL},
};

const struct action_group rewind_actions = {"Rewind and recording", actions, COUNT_OF(actions)};
