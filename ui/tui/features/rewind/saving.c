#include "tui/features/rewind/saving.h"

#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/paths.h"
#include "client/attachment/attachment.h"
#include "client/rewind/export.h"
#include "client/rewind/journal.h"
#include "tui/core/app.h"
#include "tui/features/rewind/view_modal.h"
#include "tui/keys/keymap.h"

static char *suggest_name(struct view *view)
{
	char stamp[32];
	time_t now = (time_t)(clock_wall_ms() / 1000);
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&now, &(struct tm){0}));
	char *name = xasprintf("%s-%s.cast", view_describe(view).title.text, stamp);
	for (char *slash; (slash = strchr(name, '/'));)
		*slash = '-';
	return name;
}

static void ask_for_file(struct app *app, const char *title, const char *message,
                         modal_accepted *accepted)
{
	struct view *view = app_subject_view(app);
	char *name = suggest_name(view);
	struct prompt_spec spec = {.title = title, .message = message, .initial = name};
	view_modal_open(view, prompt_create(&spec), accepted);
	free(name);
}

/* Returns NULL, having said in the prompt why. */
static struct recorder *create_file(struct modal *modal)
{
	const char *typed = prompt_text(modal->dialog);
	if (!*typed || text_equals(typed, "-")) {
		prompt_complain(modal->dialog, "Give the name of a new file");
		return NULL;
	}
	struct error error;
	char *path = path_expand_home(typed);
	struct recorder *recorder =
		recorder_create(path, false, view_describe(modal->context).title.text, &error);
	free(path);
	if (!recorder)
		modal_refuse(modal, &error);
	return recorder;
}

static struct journal *journal_of(const struct view *view)
{
	return attachment_journal(view->attachment);
}

static bool start_recording(struct modal *modal, bool keystrokes)
{
	struct app *app = modal->app;
	struct recorder *recorder = create_file(modal);
	if (!recorder)
		return false;
	notice_show(app, TONE_GOOD, "Recording; %s stops",
	            keymap_chord(app->keymap, "record").text);
	journal_start_recording(journal_of(modal->context), recorder, keystrokes, notice_if_failed,
	                        app);
	return true;
}

static bool record_output(struct modal *modal)
{
	return start_recording(modal, false);
}

static bool record_keys_too(struct modal *modal)
{
	return start_recording(modal, true);
}

void saving_toggle_recording(struct app *app, bool keystrokes)
{
	struct journal *journal = journal_of(app_subject_view(app));
	if (journal_recording(journal)) {
		notice_show(app, TONE_GOOD, "Recorded %s", journal_recording(journal));
		journal_stop_recording(journal);
	} else if (keystrokes) {
		ask_for_file(app, "Record with keystrokes",
		             "All that you type goes in the file, passwords too", record_keys_too);
	} else {
		ask_for_file(app, "Record", "To a new file on this machine", record_output);
	}
}

static void on_saved(void *context, const struct error *error, const char *path)
{
	if (error)
		notice_error(context, error);
	else
		notice_show(context, TONE_GOOD, "Saved %s", path);
}

static bool save(struct modal *modal)
{
	struct app *app = modal->app;
	struct recorder *recorder = create_file(modal);
	if (!recorder)
		return false;
	notice_show(app, TONE_PLAIN, "Saving %s", recorder_path(recorder));
	timeline_export(app->scope, journal_timeline(journal_of(modal->context)), recorder,
	                (int64_t)clock_wall_ms() - (int64_t)app_now(app), on_saved, app);
	return true;
}

void saving_ask_for_past(struct app *app)
{
	struct journal *journal = journal_of(app_subject_view(app));
	if (timeline_is_empty(journal_timeline(journal))) {
		notice_show(app, TONE_WARNING, "Rewind holds nothing of this pane");
		return;
	}
	journal_reach_back(journal);
	ask_for_file(app, "Save as a recording", "All that rewind holds of this pane", save);
}
