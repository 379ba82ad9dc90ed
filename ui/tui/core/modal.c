#include "tui/core/modal.h"

#include <stdlib.h>

#include "loop/scope.h"
#include "tui/core/app.h"

static void release(void *context)
{
	struct modal *modal = context;
	list_remove(&modal->link);
	dialog_destroy(modal->dialog);
}

struct modal *modal_open(struct app *app, struct dialog *dialog, modal_accepted *accepted)
{
	struct scope *scope = scope_create(app->scope);
	struct modal *modal = scope_alloc(scope, sizeof(*modal));
	*modal = (struct modal){.app = app, .scope = scope, .dialog = dialog, .accepted = accepted};
	const struct view *view = app_subject_view(app);
	if (view)
		modal->subject = view->subject;
	list_append(&app->modals, &modal->link);
	scope_on_destroy(scope, release, modal);
	app_changed(app);
	return modal;
}

struct modal *modal_open_waiting(struct app *app, const char *title, const char *message)
{
	struct menu_item cancel = {.label = "Cancel"};
	return modal_open(app, menu_create(&(struct menu_spec){title, message, &cancel, 1}), NULL);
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
