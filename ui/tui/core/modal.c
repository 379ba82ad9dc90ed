#include "tui/core/modal.h"

#include <stdlib.h>

#include "tui/core/app_private.h"

static void release(void *context)
{
	struct modal *modal = context;
	list_remove(&modal->link);
	dialog_destroy(modal->dialog);
}

struct modal *modal_open(struct app *app, struct scope *parent, struct dialog *dialog,
                         modal_accepted *accepted)
{
	struct scope *scope = scope_create(parent);
	struct modal *modal = scope_alloc(scope, sizeof(*modal));
	*modal = (struct modal){.app = app, .scope = scope, .accepted = accepted};
	modal_set_dialog(modal, dialog);
	list_append(&app->modals, &modal->link);
	scope_on_destroy(scope, release, modal);
	app_changed(app);
	return modal;
}

void modal_set_dialog(struct modal *modal, struct dialog *dialog)
{
	dialog_destroy(modal->dialog);
	modal->dialog = dialog;
	if (dialog)
		dialog_set_keymap(dialog, modal->app->keymap);
}

void modal_show_progress(struct modal *waiting, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	menu_set_items(waiting->dialog, &(struct menu_item){"Cancel", text}, 1);
	free(text);
	app_redraw(waiting->app);
}

void modal_close(struct modal *modal)
{
	app_changed(modal->app);
	scope_destroy(modal->scope);
}

struct modal *modal_top(const struct app *app)
{
	if (list_empty(&app->modals))
		return NULL;
	return CONTAINER_OF(app->modals.previous, struct modal, link);
}

void modal_input(struct modal *modal, const struct input_event *event)
{
	app_changed(modal->app);
	enum dialog_state state = dialog_input(modal->dialog, event);
	if (state == DIALOG_OPEN)
		return;
	if (state == DIALOG_CANCELLED && modal->cancelled)
		modal->cancelled(modal);
	if (state == DIALOG_CANCELLED || !modal->accepted || modal->accepted(modal))
		modal_close(modal);
}

bool modal_refuse(struct modal *modal, const struct error *error)
{
	char *text = xasprintf("%s%s%s", error->cause, error->next_step[0] ? "; " : "",
	                       error->next_step);
	prompt_complain(modal->dialog, text);
	free(text);
	return false;
}
