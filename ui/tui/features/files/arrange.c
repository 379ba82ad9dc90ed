/* Making, renaming and deleting in the browser. Each asks first, and goes on by itself. */
#include "tui/features/files/side.h"

#include <stdlib.h>

/* It holds no pointer into the browser, which may close or move on meanwhile. */
struct folder_change {
	struct place folder;
	struct strv names;
	size_t done;
	const char *new_name; /* to select afterwards; or NULL */
};

static void release(void *context)
{
	struct folder_change *change = context;
	strv_finish(&change->names);
}

/* With the names that were marked, or only the one that was selected, when the command began. */
static struct folder_change *change_of(struct command_run *run, bool marked_too)
{
	if (run->state)
		return run->state;
	const struct side *side = browser_active_side(run->view);
	struct folder_change *change = run->state = scope_alloc(run->scope, sizeof(*change));
	change->folder = place_keep(run->scope, &side->place);
	if (marked_too)
		side_chosen_names(side, &change->names);
	else if (side_selected(side))
		strv_push(&change->names, side_selected(side)->entry.name);
	scope_on_destroy(run->scope, release, change);
	return change;
}

static void on_done(void *context, const struct error *error)
{
	struct command_run *run = context;
	const struct folder_change *change = run->state;
	browser_reveal(run->app, &change->folder, error ? NULL : change->new_name);
	run_done(run, error);
}

static bool ask_new_name(struct command_run *run, const char *title, const char *initial)
{
	struct folder_change *change = run->state;
	const char *name = change->new_name =
		run_ask(run, &(struct prompt_spec){title, NULL, initial});
	bool usable = name && *name && !text_equals(name, ".") && !text_equals(name, "..");
	if (name && !usable)
		run_refuse(run, "Type a name.");
	return usable;
}

void arrange_make_folder(struct command_run *run)
{
	const struct folder_change *change = change_of(run, false);
	if (!ask_new_name(run, "New folder", NULL))
		return;
	struct place place = place_within(run->scope, &change->folder, change->new_name);
	place_make_directory(run->scope, &place, on_done, run_wait(run, NULL));
}

void arrange_rename(struct command_run *run)
{
	const struct folder_change *change = change_of(run, false);
	const char *name = strv_items(&change->names)[0];
	if (!name || !ask_new_name(run, "Rename", name) || text_equals(name, change->new_name))
		return;
	struct place from = place_within(run->scope, &change->folder, name);
	struct place to = place_within(run->scope, &change->folder, change->new_name);
	place_rename(run->scope, &from, to.path, on_done, run_wait(run, NULL));
}

static void delete_next(void *context, const struct error *error)
{
	struct command_run *run = context;
	struct folder_change *change = run->state;
	if (error || change->done == change->names.count) {
		on_done(run, error);
		return;
	}
	struct place place =
		place_within(run->scope, &change->folder, change->names.items[change->done++]);
	place_remove(run->scope, &place, delete_next, run);
}

void arrange_delete(struct command_run *run)
{
	const struct folder_change *change = change_of(run, true);
	char *summary = names_summary(&change->names);
	const char *title =
		run_format(run, "Delete from %s?", browser_active_side(run->view)->label);
	const char *message = run_format(
		run, "%s\nFolders go with all that they hold. This cannot be undone.", summary);
	free(summary);
	if (change->names.count > 0 &&
	    run_confirm(run, &(struct confirm_spec){title, message, "Delete", .dangerous = true}))
		delete_next(run_wait(run, NULL), NULL);
}
