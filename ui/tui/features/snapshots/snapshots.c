#include <stdlib.h>

#include "backend/snapshots.h"
#include "base/clock.h"
#include "base/units.h"
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/errand.h"
#include "tui/core/groups.h"
#include "tui/core/modal.h"
#include "tui/features/session/open.h"
#include "tui/features/session/starting.h"

enum choice {
	CHOICE_FORK,
	CHOICE_REMOVE,
};

/* NULL, with a notice, if it has been forgotten meanwhile. */
static struct backend *backend_of(struct app *app, const struct job_ref *subject)
{
	struct error error;
	struct backend *backend = client_endpoint(app->client, subject->sandbox.endpoint, &error);
	if (!backend)
		notice_error(app, &error);
	return backend;
}

static void on_saved(void *context, const struct error *error, const struct snapshot *snapshots,
                     size_t count)
{
	errand_done(context, error);
}

static bool on_snapshot_named(struct modal *modal)
{
	struct app *app = modal->app;
	const char *name = prompt_text(modal->dialog);
	struct error error;
	if (!snapshot_name_check(name, &error))
		return modal_refuse(modal, &error);
	struct backend *backend = backend_of(app, &modal->subject);
	if (!backend)
		return true;
	struct errand *errand = errand_begin(app, &modal->subject);
	errand_on_success(errand, "Saved the snapshot %s", name);
	notice_show(app, TONE_PLAIN, "Saving the snapshot %s...", name);
	backend_save_snapshot(backend, errand->scope, modal->subject.sandbox.name, name, on_saved,
	                      errand);
	return true;
}

static void save_snapshot(struct app *app, int unused)
{
	struct job_ref subject = {.sandbox = app_subject_view(app)->subject.sandbox};
	char *title = xasprintf("Snapshot of %s", subject_text(app, &subject).text);
	struct prompt_spec prompt = {title, "A name for this copy of its files:"};
	modal_open(app, prompt_create(&prompt), on_snapshot_named)->subject = subject;
	free(title);
}

/* The dialogs about one snapshot have its name as their context. */
static void open_about(const struct modal *from, const char *snapshot, struct dialog *dialog,
                       modal_accepted *accepted)
{
	struct modal *modal = modal_open(from->app, dialog, accepted);
	modal->subject = from->subject;
	modal->context = scope_strdup(modal->scope, snapshot);
}

static bool on_fork_named(struct modal *modal)
{
	struct app *app = modal->app;
	const char *name = prompt_text(modal->dialog);
	struct sandbox_ref sandbox = sandbox_ref_make(modal->subject.sandbox.endpoint, name);
	struct error error;
	if (!sandbox_name_check(name, &error))
		return modal_refuse(modal, &error);
	if (inventory_find_sandbox(app->inventory, &sandbox)) {
		error_set(&error, ERROR_CONFLICT, "there is a sandbox of that name already");
		return modal_refuse(modal, &error);
	}
	struct start_plan plan = {
		.request = {sandbox, .create = true, .options.from = modal->context}};
	open_view(app, starting_view_create(app, &plan), PLACE_TAB);
	return true;
}

static bool on_removal_confirmed(struct modal *modal)
{
	const char *name = modal->context;
	struct backend *backend = backend_of(modal->app, &modal->subject);
	if (!backend)
		return true;
	struct errand *errand = errand_begin(modal->app, &modal->subject);
	errand_on_success(errand, "Removed the snapshot %s", name);
	backend_remove_snapshot(backend, errand->scope, name, errand_done, errand);
	return true;
}

static bool on_choice(struct modal *modal)
{
	static const struct prompt_spec prompt = {"New sandbox from the snapshot", "Its name:"};
	static const struct confirm_spec question = {
		"Remove this snapshot?",
		"Sandboxes that were started from it keep their files.",
		"Remove",
		.dangerous = true,
	};
	if (menu_choice(modal->dialog) == CHOICE_FORK)
		open_about(modal, modal->context, prompt_create(&prompt), on_fork_named);
	else
		open_about(modal, modal->context, confirm_create(&question), on_removal_confirmed);
	return true;
}

static bool on_snapshot_chosen(struct modal *modal)
{
	static const struct menu_item choices[] = {
		[CHOICE_FORK] = {"Start a new sandbox from it", NULL, 'n'},
		[CHOICE_REMOVE] = {"Remove it", NULL, 'x'},
	};
	const char *name = menu_label(modal->dialog);
	struct menu_spec menu = {name, NULL, choices, COUNT_OF(choices)};
	open_about(modal, name, menu_create(&menu), on_choice);
	return true;
}

static const char *describe(struct scope *scope, const struct snapshot *snapshot)
{
	uint64_t now_ms = clock_wall_ms();
	uint64_t age_ms = now_ms > snapshot->created_ms ? now_ms - snapshot->created_ms : 0;
	char *text = xasprintf("of %s, %s, %s ago", snapshot->sandbox,
	                       format_size(snapshot->size).text, format_duration(age_ms).text);
	scope_on_destroy(scope, free, text);
	return text;
}

static void on_listed(void *context, const struct error *error, const struct snapshot *snapshots,
                      size_t count)
{
	struct errand *errand = context;
	if (error || count == 0) {
		errand_on_success(errand, "%s has no snapshots yet",
		                  errand->subject.sandbox.endpoint);
		errand_done(errand, error);
		return;
	}
	struct menu_item *items = scope_alloc(errand->scope, count * sizeof(*items));
	for (size_t i = 0; i < count; i++)
		items[i] = (struct menu_item){snapshots[i].name,
		                              describe(errand->scope, &snapshots[i])};
	struct menu_spec menu = {"Snapshots", NULL, items, count, .picker = true};
	modal_open(errand->app, menu_create(&menu), on_snapshot_chosen)->subject = errand->subject;
	notice_dismiss(errand->app);
	scope_destroy(errand->scope);
}

static void list_snapshots(struct app *app, int unused)
{
	struct backend *backend = backend_of(app, &app_subject_view(app)->subject);
	if (!backend)
		return;
	struct job_ref subject = {.sandbox = sandbox_ref_make(backend_name(backend), "")};
	struct errand *errand = errand_begin(app, &subject);
	notice_show(app, TONE_PLAIN, "Looking for snapshots...");
	backend_list_snapshots(backend, errand->scope, on_listed, errand);
}

static const struct action actions[] = {
	{"save-snapshot", "", "Save a snapshot of the sandbox", save_snapshot, 0,
         NEEDS_WRITING | NEEDS_SANDBOX, .capability = CAN_SNAPSHOT},
	{"snapshots", "", "Start a sandbox from a snapshot, or remove one", list_snapshots, 0,
         NEEDS_WRITING | NEEDS_WORKSPACE},
};

const struct action_group snapshot_actions = {"Snapshots", actions, COUNT_OF(actions)};
