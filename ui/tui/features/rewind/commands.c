/* The commands that rewind a pane, record it, and save its past. */
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/paths.h"
#include "client/attachment/attachment.h"
#include "client/rewind/export.h"
#include "tui/features/rewind/state.h"

static void rewind_pane(struct command_run *run)
{
	rewind_open(run->view);
}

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

/* A run's state while its file is being created. */
struct file_creation {
	struct modal *waiting;
	void (*next)(struct command_run *run, struct recorder *recorder);
};

static void on_created(void *context, const struct error *error, struct recorder *recorder)
{
	struct command_run *run = context;
	struct file_creation creation = *(struct file_creation *)run->state;
	run->state = NULL;
	if (error) {
		run_ask_again(creation.waiting, error);
		return;
	}
	creation.next(run, recorder);
	modal_close(creation.waiting);
}

/* Creates the file that the next operand names, and hands it to `next`. */
static void create_file(struct command_run *run, const char *title, const char *message,
                        void (*next)(struct command_run *run, struct recorder *recorder))
{
	char *name = suggest_name(run->view);
	const char *typed = run_ask(run, &(struct prompt_spec){title, message, name});
	free(name);
	if (!typed)
		return;
	if (!*typed || text_equals(typed, "-")) {
		run_refuse(run, "Give the name of a new file");
		return;
	}
	struct file_creation creation = {run_open_waiting(run, title, "Creating the file"), next};
	run_keep(run, &creation, sizeof(creation));
	recorder_open(creation.waiting->scope, run_local_path(run, typed), false,
	              view_describe(run->view).title.text, on_created, run);
}

/* The variant says whether keystrokes are recorded too. */
static void start_recording(struct command_run *run, struct recorder *recorder)
{
	notice_show(run->app, TONE_GOOD, "Recording; %s stops",
	            keymap_chord(app_keymap(run->app), "record").text);
	journal_start_recording(attachment_journal(run->view->attachment), recorder, run->variant,
	                        notice_if_failed, run->app);
}

static void record(struct command_run *run)
{
	struct journal *journal = attachment_journal(run->view->attachment);
	if (journal_recording(journal)) {
		notice_show(run->app, TONE_GOOD, "Recorded %s", journal_recording(journal));
		journal_stop_recording(journal);
	} else if (run->variant) {
		create_file(run, "Record with keystrokes",
		            "All that you type goes in the file, passwords too", start_recording);
	} else {
		create_file(run, "Record", "To a new file on this machine", start_recording);
	}
}

static void on_saved(void *context, const struct error *error, const char *path)
{
	run_done(context, error);
}

static void start_saving(struct command_run *run, struct recorder *recorder)
{
	struct journal *journal = attachment_journal(run->view->attachment);
	notice_show(run->app, TONE_PLAIN, "Saving %s", recorder_path(recorder));
	run_wait(run, run_format(run, "Saved %s", recorder_path(recorder)));
	timeline_export(run->scope, journal_timeline(journal), recorder,
	                (int64_t)clock_wall_ms() - (int64_t)app_now(run->app), on_saved, run);
}

static void save(struct command_run *run)
{
	struct journal *journal = attachment_journal(run->view->attachment);
	if (timeline_is_empty(journal_timeline(journal))) {
		run_refuse(run, "Rewind holds nothing of this pane");
		return;
	}
	journal_reach_back(journal);
	create_file(run, "Save as a recording", "All that rewind holds of this pane", start_saving);
}

static void mark(struct command_run *run)
{
	const char *label =
		run_ask(run, &(struct prompt_spec){"Set a marker", "Its label, if any"});
	if (!label)
		return;
	journal_mark(attachment_journal(run->view->attachment), label);
	notice_show(run->app, TONE_GOOD, "Marker set");
}

static const struct command commands[] = {
	{"rewind", "r", "Rewind this pane", rewind_pane, 0, NEEDS_TERMINAL, "rewind"},
	{"search-everywhere", "S", "Search the past of every pane", search_everywhere,
         .operands = "[TEXT]", .max_operands = 1},
	{"record", "C-r", "Start or stop recording", record, false, NEEDS_TERMINAL,
         .synonyms = "pipe-pane", .operands = "[FILE]", .max_operands = 1},
	{"record-keys", NULL, "Record with keystrokes", record, true, NEEDS_TERMINAL,
         .operands = "[FILE]", .max_operands = 1},
	{"marker", "M", "Set a marker, for rewind and a recording", mark, 0, NEEDS_TERMINAL,
         .operands = "[LABEL]", .max_operands = 1},
	{"save-rewind", NULL, "Save this pane's past as a recording", save, 0, NEEDS_TERMINAL,
         .operands = "[FILE]", .max_operands = 1},
};

static const struct command_table table = {"Rewind and recording", commands, COUNT_OF(commands)};

const struct feature rewind_feature = {.tables = {&table, &rewind_keys}};
