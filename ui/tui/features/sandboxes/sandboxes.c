#include <stdlib.h>

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "client/manage/manage.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/errand.h"
#include "tui/core/groups.h"
#include "tui/core/modal.h"
#include "tui/features/session/open.h"
#include "tui/features/session/starting.h"

static void create(struct app *app, const struct sandbox_ref *sandbox, enum sandbox_network network)
{
	struct start_plan plan = {
		.request = {*sandbox, .create = true, .options.network = network}};
	open_view(app, starting_view_create(app, &plan), PLACE_TAB);
}

static bool on_network_chosen(struct modal *modal)
{
	create(modal->app, &modal->subject.sandbox,
	       (enum sandbox_network)(SANDBOX_NETWORK_NONE + menu_choice(modal->dialog)));
	return true;
}

static void choose_network(struct app *app, const struct sandbox_ref *sandbox, bool has_host)
{
	/* In the order of enum sandbox_network. */
	static const struct menu_item networks[] = {
		{"No network", "safest for code that nobody has read", 'n'},
		{"Internet", "but not this machine's own services", 'i'},
		{"Host network", "all that this machine can reach", 'h'},
	};
	struct menu_spec menu = {"Its network", NULL, networks, COUNT_OF(networks) - !has_host};
	modal_open(app, menu_create(&menu), on_network_chosen)->subject.sandbox = *sandbox;
}

static bool on_named(struct modal *modal)
{
	struct app *app = modal->app;
	struct target target;
	struct error error;
	if (!target_parse(prompt_text(modal->dialog), TARGET_SANDBOX, &target, &error))
		return modal_refuse(modal, &error);
	const struct backend *backend = client_endpoint(
		app->client, target.endpoint[0] ? target.endpoint : modal->subject.sandbox.endpoint,
		&error);
	if (!backend)
		return modal_refuse(modal, &error);
	struct sandbox_ref sandbox = sandbox_ref_make(backend_name(backend), target.sandbox);
	if (inventory_find_sandbox(app->inventory, &sandbox)) {
		error_set(&error, ERROR_CONFLICT, "there is a sandbox of that name already");
		return modal_refuse(modal, &error);
	}
	if (backend_can(backend, CAN_CHOOSE_INTERNET))
		choose_network(app, &sandbox, backend_can(backend, CAN_CONFIGURE_SANDBOX));
	else
		create(app, &sandbox, SANDBOX_NETWORK_UNSPECIFIED);
	return true;
}

static void new_sandbox(struct app *app, int unused)
{
	struct error unknown;
	const char *wanted = app_subject_view(app)->subject.sandbox.endpoint;
	const struct backend *backend = client_endpoint(app->client, wanted, &unknown);
	if (!backend)
		backend = client_endpoint(app->client, NULL, &unknown);
	if (!backend) {
		notice_error(app, &unknown);
		return;
	}
	char *title = xasprintf("New sandbox on %s", backend_name(backend));
	struct prompt_spec prompt = {title, "Its name, or NAME@ENDPOINT to put it elsewhere:"};
	modal_open(app, prompt_create(&prompt), on_named)->subject.sandbox =
		sandbox_ref_make(backend_name(backend), "");
	free(title);
}

static const struct ending {
	enum sandbox_action action;
	const char *verb, *under_way, *done;
} endings[] = {
	[SANDBOX_STOP] = {SANDBOX_STOP, "Stop", "Stopping", "Stopped"},
	[SANDBOX_REMOVE] = {SANDBOX_REMOVE, "Remove", "Removing", "Removed"},
};

struct inquiry {
	struct errand *errand;
	const struct ending *ending;
};

static bool on_end_confirmed(struct modal *modal)
{
	struct app *app = modal->app;
	const struct ending *ending = modal->context;
	struct ref_text name = subject_text(app, &modal->subject);
	struct errand *errand = errand_begin(app, &modal->subject);
	errand->closes_panes = true;
	errand_on_success(errand, "%s %s", ending->done, name.text);
	notice_show(app, TONE_PLAIN, "%s %s...", ending->under_way, name.text);
	client_end_sandbox(app->client, errand->scope, &modal->subject.sandbox, ending->action,
	                   errand_done, errand);
	return true;
}

static void on_assessed(void *context, const struct error *error, const struct loss *loss)
{
	const struct inquiry *inquiry = context;
	struct errand *errand = inquiry->errand;
	if (error) {
		errand_done(errand, error);
		return;
	}
	struct app *app = errand->app;
	char *title = xasprintf("%s %s?", inquiry->ending->verb,
	                        subject_text(app, &errand->subject).text);
	struct confirm_spec question = {
		.title = title,
		.message = loss->text[0] ? loss->text : "Nothing runs in it, and no file is lost.",
		.accept_label = inquiry->ending->verb,
		.dangerous = loss->text[0],
	};
	struct modal *modal = modal_open(app, confirm_create(&question), on_end_confirmed);
	modal->subject = errand->subject;
	modal->context = (void *)inquiry->ending;
	notice_dismiss(app);
	free(title);
	scope_destroy(errand->scope);
}

static void end_sandbox(struct app *app, int action)
{
	struct job_ref subject = {.sandbox = app_subject_view(app)->subject.sandbox};
	struct errand *errand = errand_begin(app, &subject);
	struct inquiry *inquiry = scope_alloc(errand->scope, sizeof(*inquiry));
	*inquiry = (struct inquiry){errand, &endings[action]};
	notice_show(app, TONE_PLAIN, "Looking at %s...", subject_text(app, &subject).text);
	client_assess_loss(app->client, errand->scope, &subject.sandbox, action, on_assessed,
	                   inquiry);
}

static void refresh(struct app *app, int unused)
{
	inventory_refresh(app->inventory);
}

enum {
	CHANGES_SANDBOX = NEEDS_WRITING | NEEDS_SANDBOX
};

static const struct action actions[] = {
	{"new-sandbox", "N", "Create a sandbox", new_sandbox, 0, NEEDS_WRITING | NEEDS_WORKSPACE},
	{"stop-sandbox", "", "Stop the sandbox", end_sandbox, SANDBOX_STOP, CHANGES_SANDBOX,
         .capability = CAN_STOP_SANDBOX},
	{"remove-sandbox", "", "Remove the sandbox and its files", end_sandbox, SANDBOX_REMOVE,
         CHANGES_SANDBOX, .capability = CAN_REMOVE_SANDBOX},
	{"refresh", "", "Refresh the lists of sandboxes and sessions", refresh},
};

const struct action_group sandbox_actions = {"Sandboxes", actions, COUNT_OF(actions)};
