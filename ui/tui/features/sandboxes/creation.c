#include "tui/features/sandboxes/creation.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "client/inventory/inventory.h"
#include "client/project/project.h"
#include "client/project/setup.h"
#include "tui/features/session/open.h"
#include "tui/features/session/starting.h"

/* Each of these three returns false if it has asked, or failed. */
static bool choose_files(struct command_run *run, const struct backend *backend, const char *folder,
                         struct sandbox_settings *settings)
{
	const struct setting *copy = setting_named("copy"), *live = setting_named("dir");
	const struct menu_item items[] = {
		{"A private copy", "yours stays as it is", 'c', .word = "copy"},
		{"The live folder", "git is read-only; for code that you trust", 'l',
	         !backend_honours(backend, live), .word = "live"},
	};
	const char *message = run_format(
		run, "It gets %s, the system's programs, your git name%s.", folder,
		project_lacks_setup(app_client(run->app)) ? ", and nothing else of yours"
							  : ", and what [profile.default] names");
	int choice =
		run_choose(run, &(struct menu_spec){"Its files", message, items, COUNT_OF(items)});
	return choice >= 0 &&
	       setting_parse(choice == 0 ? copy : live, folder, settings, &(struct error){0});
}

static bool choose_network(struct command_run *run, const struct backend *backend,
                           enum sandbox_network *network)
{
	/* In the order of enum sandbox_network. */
	static const struct menu_item networks[] = {
		{"As usual", "what [profile.default] allows", 'u', .word = "usual"},
		{"No network", "safest for code that nobody has read", 'n', .word = "none"},
		{"Internet", "but not this machine's own services", 'i', .word = "internet"},
		{"Host network", "all that this machine can reach", 'h', .word = "host"},
	};
	if (!backend_can(backend, CAN_CHOOSE_INTERNET))
		return true;
	int first = !project_has_usual_network(app_client(run->app));
	size_t count =
		COUNT_OF(networks) - (size_t)first - !backend_can(backend, CAN_CONFIGURE_SANDBOX);
	int choice =
		run_choose(run, &(struct menu_spec){"Its network", NULL, networks + first, count});
	*network = (enum sandbox_network)(first + choice);
	return choice >= 0;
}

static bool choose_tools(struct command_run *run, const struct backend *backend, bool *sets_up)
{
	static const struct menu_item items[] = {
		{"Look for them", "you see them first", 'y', .word = "setup"},
		{"Not now", "later: dunemux setup", 'n', .word = "plain"},
	};
	if (!project_lacks_setup(app_client(run->app)) ||
	    !backend_honours(backend, setting_named("with")))
		return true;
	int choice = run_choose(
		run, &(struct menu_spec){"Your tools and dotfiles", NULL, items, COUNT_OF(items)});
	*sets_up = choice == 0;
	return choice >= 0;
}

static void start(struct app *app, const struct start_plan *plan)
{
	open_view(app, starting_view_create(app, plan), PLACE_TAB);
}

/* Whatever came of it: a failure has been shown, and a refusal is an answer. */
static void on_set_up(void *context, const struct error *error)
{
	struct command_run *run = context;
	start(run->app, run->state);
	run_done(run, NULL);
}

static void open_project(struct command_run *run, const struct backend *backend, const char *folder)
{
	struct start_plan plan = {.request.create = true};
	struct sandbox_ref *ref = &plan.request.sandbox;
	for (unsigned attempt = 1;; attempt++) {
		char *name = project_sandbox_name(folder, attempt);
		*ref = sandbox_ref_make(backend_name(backend), name);
		free(name);
		const struct sandbox *known = inventory_find_sandbox(app_inventory(run->app), ref);
		if (!known)
			break;
		if (text_equals(sandbox_folder(&known->settings), folder)) {
			open_sandbox(run->app, ref, PLACE_TAB);
			return;
		}
	}
	struct sandbox_settings settings = {0};
	bool sets_up = false;
	bool settled = choose_files(run, backend, folder, &settings) &&
	               choose_network(run, backend, &settings.network) &&
	               choose_tools(run, backend, &sets_up);
	plan.request.settings = sandbox_settings_copy(run->scope, &settings);
	sandbox_settings_finish(&settings);
	if (settled && sets_up) {
		run_keep(run, &plan, sizeof(plan));
		run_line(run->app, run->scope, "setup", on_set_up, run_wait(run, NULL));
	} else if (settled) {
		start(run->app, &plan);
	}
}

void creation_new_sandbox(struct command_run *run)
{
	struct error error;
	const struct backend *backend =
		client_endpoint(app_client(run->app), run->subject.sandbox.endpoint, &error);
	if (!backend && !(backend = run_endpoint(run, NULL)))
		return;
	struct prompt_spec prompt = {
		run_format(run, "New sandbox on %s", backend_name(backend)),
		"Its name, NAME@ENDPOINT, or a project's path such as . or ~/app:"};
	const char *typed = run_ask(run, &prompt);
	struct target target;
	if (!typed)
		return;
	if (project_is_path(typed)) {
		char *folder = path_absolute(run_local_path(run, typed));
		if (project_check(folder, &error))
			open_project(run, backend, folder);
		else
			run_fail(run, &error);
		free(folder);
		return;
	}
	if (!target_parse(typed, TARGET_SANDBOX, &target, &error)) {
		run_fail(run, &error);
		return;
	}
	if (target.endpoint[0] && !(backend = run_endpoint(run, target.endpoint)))
		return;
	struct start_plan plan = {
		.request = {sandbox_ref_make(backend_name(backend), target.sandbox),
	                    .create = true}};
	if (inventory_find_sandbox(app_inventory(run->app), &plan.request.sandbox))
		run_refuse(run, "there is a sandbox of that name already");
	else if (choose_network(run, backend, &plan.request.settings.network))
		start(run->app, &plan);
}

static void accept_or_ask(struct command_run *run)
{
	const struct setup_proposal *proposal = run->state;
	struct strv values = {0};
	for (size_t i = 0; i < proposal->lines.count; i++)
		strv_push(&values, strchr(proposal->lines.items[i], '=') + 2);
	char *all = strv_join(&values, ", "), *withheld = strv_join(&proposal->withheld, ", ");
	struct confirm_spec question = {
		"Show these to new sandboxes?",
		run_format(run, "%s. %s%s%sTo choose among them: dunemux setup", all,
	                   withheld[0] ? "Left out, for credentials: " : "", withheld,
	                   withheld[0] ? ". " : ""),
		"Add",
	};
	if (values.count == 0)
		notice_show(run->app, TONE_PLAIN, "Found no tool or dotfile to add");
	else if (run_confirm(run, &question))
		client_accept_setup(app_client(run->app), run->scope, &proposal->lines, run_done,
		                    run_wait(run, "Added to [profile.default]"));
	free(withheld);
	free(all);
	strv_finish(&values);
}

static void on_proposed(void *context, const struct setup_proposal *proposal)
{
	struct command_run *run = context;
	run_keep(run, proposal, sizeof(*proposal));
	accept_or_ask(run);
	run_done(run, NULL);
}

void creation_setup(struct command_run *run)
{
	if (run->state)
		accept_or_ask(run);
	else
		client_propose_setup(app_client(run->app), run->scope, on_proposed,
		                     run_wait(run, NULL));
}
