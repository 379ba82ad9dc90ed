#include "tui/features/files/arrange.h"

#include <stdlib.h>

#include "tui/core/modal.h"
#include "tui/features/files/browser.h"

/* It holds no pointer into the browser, which may close or move on meanwhile. */
struct change {
	struct app *app;
	struct scope *scope;
	struct place folder;
	struct strv names;
	size_t done;
	const char *new_name; /* to select afterwards; or NULL */
};

static void release(void *context)
{
	struct change *change = context;
	strv_finish(&change->names);
}

static struct change *change_create(struct app *app, struct scope *parent,
                                    const struct place *folder, const struct strv *names)
{
	struct scope *scope = scope_create(parent);
	struct change *change = scope_alloc(scope, sizeof(*change));
	*change = (struct change){app, scope, place_keep(scope, folder)};
	strv_extend(&change->names, strv_items(names));
	scope_on_destroy(scope, release, change);
	return change;
}

static void ask(struct side *side, const struct strv *names, struct dialog *dialog,
                modal_accepted *accepted)
{
	struct app *app = side->view->app;
	struct modal *modal = modal_open(app, dialog, accepted);
	modal->context = change_create(app, modal->scope, &side->place, names);
}

/* The same change, to outlive its dialog. */
static struct change *begin(const struct modal *modal, const char *new_name)
{
	const struct change *asked = modal->context;
	struct change *change =
		change_create(modal->app, modal->app->scope, &asked->folder, &asked->names);
	change->new_name = scope_strdup(change->scope, new_name);
	return change;
}

static void on_done(void *context, const struct error *error)
{
	struct change *change = context;
	if (error)
		notice_error(change->app, error);
	browser_reveal(change->app->files->browser, &change->folder,
	               error ? NULL : change->new_name);
	scope_destroy(change->scope);
}

static bool check_name(struct modal *modal)
{
	const char *name = prompt_text(modal->dialog);
	bool usable = *name && !text_equals(name, ".") && !text_equals(name, "..");
	if (!usable)
		prompt_complain(modal->dialog, "Type a name.");
	return usable;
}

static bool on_folder_named(struct modal *modal)
{
	if (!check_name(modal))
		return false;
	struct change *change = begin(modal, prompt_text(modal->dialog));
	struct place place = place_within(change->scope, &change->folder, change->new_name);
	place_make_directory(change->scope, &place, on_done, change);
	return true;
}

void arrange_make_folder(struct side *side)
{
	ask(side, &(struct strv){0}, prompt_create(&(struct prompt_spec){"New folder"}),
	    on_folder_named);
}

static bool on_renamed(struct modal *modal)
{
	const struct change *asked = modal->context;
	if (!check_name(modal))
		return false;
	if (text_equals(asked->names.items[0], prompt_text(modal->dialog)))
		return true;
	struct change *change = begin(modal, prompt_text(modal->dialog));
	struct place from = place_within(change->scope, &change->folder, change->names.items[0]);
	struct place to = place_within(change->scope, &change->folder, change->new_name);
	place_rename(change->scope, &from, to.path, on_done, change);
	return true;
}

void arrange_rename(struct side *side)
{
	const struct side_item *item = side_selected(side);
	if (!item)
		return;
	struct strv names = {0};
	strv_push(&names, item->entry.name);
	ask(side, &names,
	    prompt_create(&(struct prompt_spec){"Rename", .initial = item->entry.name}),
	    on_renamed);
	strv_finish(&names);
}

static void delete_next(void *context, const struct error *error)
{
	struct change *change = context;
	if (error || change->done == change->names.count) {
		on_done(change, error);
		return;
	}
	struct place place =
		place_within(change->scope, &change->folder, change->names.items[change->done++]);
	place_remove(change->scope, &place, delete_next, change);
}

static bool on_delete_confirmed(struct modal *modal)
{
	delete_next(begin(modal, NULL), NULL);
	return true;
}

void arrange_delete(struct side *side)
{
	struct strv names = {0};
	side_chosen_names(side, &names);
	if (names.count == 0)
		return;
	char *summary = names_summary(&names);
	char *title = xasprintf("Delete from %s?", side->label);
	char *message = xasprintf("%s\nFolders go with all that they hold. This cannot be undone.",
	                          summary);
	ask(side, &names,
	    confirm_create(&(struct confirm_spec){title, message, "Delete", .dangerous = true}),
	    on_delete_confirmed);
	free(message);
	free(title);
	free(summary);
	strv_finish(&names);
}
