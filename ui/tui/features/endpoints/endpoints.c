#include <stdlib.h>

#include "client/endpoints/edit.h"
#include "tui/core/app.h"
#include "tui/core/groups.h"
#include "tui/core/modal.h"
#include "tui/features/endpoints/form.h"

enum change {
	CHANGE_USE,
	CHANGE_KEY,
	CHANGE_REMOVE,
};

static const char *endpoint_of(const struct modal *modal)
{
	return modal->subject.sandbox.endpoint;
}

static void open_about(struct app *app, const char *endpoint, struct dialog *dialog,
                       modal_accepted *accepted)
{
	modal_open(app, dialog, accepted)->subject.sandbox = sandbox_ref_make(endpoint, "");
}

static bool on_removal_confirmed(struct modal *modal)
{
	struct app *app = modal->app;
	struct error error;
	if (!endpoints_remove(app->options.endpoints, endpoint_of(modal), &error)) {
		notice_error(app, &error);
		return true;
	}
	for (size_t i = 0; i < app->workspace.pane_count; i++) {
		struct view *view = app->workspace.panes[i].view;
		if (text_equals(view->subject.sandbox.endpoint, endpoint_of(modal)))
			view_close(view);
	}
	notice_show(app, TONE_GOOD, "Forgot %s", endpoint_of(modal));
	return true;
}

static bool on_change_chosen(struct modal *modal)
{
	struct app *app = modal->app;
	const char *name = endpoint_of(modal);
	struct confirm_spec question = {
		"Forget this endpoint?",
		"Its key is deleted here. Its sandboxes are not touched, and may still be billed.",
		"Forget",
		.dangerous = true,
	};
	struct error error;
	size_t change = menu_choice(modal->dialog);
	if (change == CHANGE_KEY)
		endpoint_form_change_key(app, name);
	else if (change == CHANGE_REMOVE)
		open_about(app, name, confirm_create(&question), on_removal_confirmed);
	else if (endpoints_use(app->options.endpoints, name, &error))
		notice_show(app, TONE_GOOD, "%s is now the default endpoint", name);
	else
		notice_error(app, &error);
	return true;
}

static bool on_endpoint_chosen(struct modal *modal)
{
	struct app *app = modal->app;
	if (menu_choice(modal->dialog) == 0) {
		endpoint_form_add(app);
		return true;
	}
	const char *name = menu_label(modal->dialog);
	struct error error;
	const struct endpoint_record *stored =
		endpoints_find_stored(app->options.endpoints, name, &error);
	const char *obstacle = stored ? NULL : "it is not a stored one";
	const struct menu_item changes[] = {
		[CHANGE_USE] = {"Make it the default", NULL, 'd'},
		[CHANGE_KEY] = {"Change its key", obstacle, 'c', !stored},
		[CHANGE_REMOVE] = {"Forget it", obstacle, 'x', !stored},
	};
	struct menu_spec menu = {name, stored ? stored->url : NULL, changes, COUNT_OF(changes)};
	open_about(app, name, menu_create(&menu), on_change_chosen);
	return true;
}

static void list_endpoints(struct app *app, int unused)
{
	struct error error;
	const struct backend *chosen = client_endpoint(app->client, NULL, &error);
	size_t count = client_endpoint_count(app->client);
	struct menu_item *items = xcalloc(count + 1, sizeof(*items));
	items[0] = (struct menu_item){"Add an endpoint...", NULL, 'a'};
	for (size_t i = 0; i < count; i++) {
		const struct backend *backend = client_endpoint_at(app->client, i);
		items[i + 1] =
			(struct menu_item){backend_name(backend),
		                           backend == chosen ? "default" : backend_kind(backend)};
	}
	struct menu_spec menu = {"Endpoints", NULL, items, count + 1};
	modal_open(app, menu_create(&menu), on_endpoint_chosen);
	free(items);
}

static void add_endpoint(struct app *app, int unused)
{
	endpoint_form_add(app);
}

enum {
	CHANGES_ENDPOINTS = NEEDS_WRITING | NEEDS_ENDPOINTS
};

static const struct action actions[] = {
	{"endpoints", "e", "List and change the endpoints", list_endpoints, 0, CHANGES_ENDPOINTS},
	{"add-endpoint", "", "Add an endpoint", add_endpoint, 0, CHANGES_ENDPOINTS},
};

const struct action_group endpoint_actions = {"Endpoints", actions, COUNT_OF(actions)};
