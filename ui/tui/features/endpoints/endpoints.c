/* Commands that list, add and change the stored endpoints. */
#include "client/endpoints/edit.h"
#include "remote/near/command_url.h"
#include "tui/features/endpoints/state.h"

enum change {
	CHANGE_USE,
	CHANGE_KEY,
	CHANGE_REMOVE,
};

static void on_forgotten(void *context, const struct error *error)
{
	struct command_run *run = context;
	struct workspace *workspace = app_workspace(run->app);
	for (size_t i = 0; !error && i < workspace->pane_count; i++) {
		if (text_equals(workspace->panes[i].view->subject.sandbox.endpoint, run->state))
			view_close(workspace->panes[i].view);
	}
	run_done(run, error);
}

static void forget(struct command_run *run, const char *name)
{
	static const struct confirm_spec question = {
		"Forget this endpoint?",
		"Its key is deleted here. Its sandboxes are not touched, and may still be billed.",
		"Forget", .dangerous = true};
	if (!run_confirm(run, &question))
		return;
	run->state = scope_strdup(run->scope, name);
	endpoints_remove(app_options(run->app)->endpoints, run->scope, name, on_forgotten,
	                 run_wait(run, run_format(run, "Forgot %s", name)));
}

static void change_endpoint(struct command_run *run, const char *name)
{
	struct endpoints *endpoints = app_options(run->app)->endpoints;
	struct error error;
	const struct endpoint_record *stored = endpoints_find_stored(endpoints, name, &error);
	const char *obstacle = stored ? NULL : "it is not a stored one";
	bool keyless = stored && command_url_is(stored->url);
	const struct menu_item changes[] = {
		[CHANGE_USE] = {"Make it the default", NULL, 'd', .word = "use"},
		[CHANGE_KEY] = {"Change its key", keyless ? "it has none" : obstacle, 'c',
	                        !stored || keyless, .word = "key"},
		[CHANGE_REMOVE] = {"Forget it", obstacle, 'x', !stored, .word = "forget"},
	};
	int change = run_choose(run, &(struct menu_spec){name, stored ? stored->url : NULL, changes,
	                                                 COUNT_OF(changes)});
	if (change == CHANGE_KEY)
		endpoint_form_change_key(run, name);
	else if (change == CHANGE_REMOVE)
		forget(run, name);
	else if (change == CHANGE_USE)
		endpoints_use(
			endpoints, run->scope, name, run_done,
			run_wait(run, run_format(run, "%s is now the default endpoint", name)));
}

static void list_endpoints(struct command_run *run)
{
	struct client *client = app_client(run->app);
	struct error error;
	const struct backend *chosen = client_endpoint(client, NULL, &error);
	size_t count = client_endpoint_count(client);
	struct menu_item *items = scope_alloc(run->scope, (count + 1) * sizeof(*items));
	items[0] = (struct menu_item){"Add an endpoint...", NULL, 'a', .word = "+"};
	for (size_t i = 0; i < count; i++) {
		const struct backend *backend = client_endpoint_at(client, i);
		items[i + 1] =
			(struct menu_item){backend_name(backend),
		                           backend == chosen ? "default" : backend_kind(backend)};
	}
	int choice = run_choose(run, &(struct menu_spec){"Endpoints", NULL, items, count + 1});
	if (choice == 0)
		endpoint_form_add(run);
	else if (choice > 0)
		change_endpoint(run, scope_strdup(run->scope, items[choice].label));
}

enum {
	CHANGES_ENDPOINTS = NEEDS_WRITING | NEEDS_ENDPOINTS
};

static const struct command commands[] = {
	{"endpoints", "e", "List and change the endpoints", list_endpoints, 0, CHANGES_ENDPOINTS,
         .operands = "[NAME [use|key|forget]]", .max_operands = 2},
	{"add-endpoint", NULL, "Add an endpoint", endpoint_form_add, 0, CHANGES_ENDPOINTS,
         .operands = "[NAME [URL]]", .max_operands = 2},
};

static const struct command_table table = {"Endpoints", commands, COUNT_OF(commands)};

const struct feature endpoints_feature = {
	.tables = {&table},
	.state_size = sizeof(struct passphrase),
	.start = passphrase_start,
	.settled = passphrase_follow,
};
