#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "base/text.h"
#include "cli/commands/sessions/project_consent.h"
#include "cli/commands/setup/setup.h"
#include "cli/full_screen.h"
#include "cli/output.h"
#include "cli/prompt.h"
#include "cli/starting.h"
#include "client/endpoints/endpoints.h"
#include "client/manage/manage.h"
#include "client/project/project.h"
#include "client/start/defaults.h"
#include "proto/settings_edit.h"

struct project_lookup {
	struct outcome outcome;
	const char *folder;
	struct scope *scope;
	char *name; /* of its sandbox, or else a free one */
	bool exists;
	struct sandbox sandbox; /* if it does */
};

static bool is_taken(const char *name, const struct sandbox *sandboxes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (text_equals(sandboxes[i].name, name))
			return true;
	return false;
}

/* Of several, the one that is named after the folder; the others were made for some task. */
static void choose_sandbox(void *context, const struct error *error,
                           const struct sandbox *sandboxes, size_t count)
{
	struct project_lookup *lookup = context;
	if (error) {
		outcome_set(&lookup->outcome, error);
		return;
	}
	char *stem = project_sandbox_name(lookup->folder, 1);
	for (size_t i = 0; i < count; i++)
		if (text_equals(sandbox_folder(&sandboxes[i].settings), lookup->folder) &&
		    (!lookup->name || text_equals(sandboxes[i].name, stem))) {
			xstrset(&lookup->name, sandboxes[i].name);
			lookup->sandbox = sandbox_copy(lookup->scope, &sandboxes[i]);
		}
	free(stem);
	lookup->exists = lookup->name;
	for (unsigned attempt = 1; !lookup->name; attempt++) {
		lookup->name = project_sandbox_name(lookup->folder, attempt);
		if (is_taken(lookup->name, sandboxes, count))
			xstrset(&lookup->name, NULL);
	}
	outcome_set(&lookup->outcome, NULL);
}

static const char *resolve_folder(struct invocation *invocation, struct error *error)
{
	const char *given = invocation->arguments->operands[0];
	char *expanded = path_expand_home(given), *real = realpath(expanded, NULL);
	const char *folder = NULL;
	struct stat status;
	if (!real || stat(real, &status) != 0)
		error_set_errno(error, errno, "cannot open %s", given);
	else if (!S_ISDIR(status.st_mode))
		error_set(error, ERROR_USAGE, "cannot open %s: it is not a folder", given);
	else if (project_check(real, error))
		folder = scope_strdup(invocation->scope, real);
	if (!real && errno == ENOENT && !strchr("./~", given[0]))
		error_advise(error, "if that is a session: dunemux attach %s", given);
	free(real);
	free(expanded);
	return folder;
}

static bool ask_for_files(const struct backend *backend, const char *folder, bool asks,
                          struct sandbox_settings *settings, struct error *error)
{
	const struct setting *copy = setting_named("copy"), *live = setting_named("dir");
	int choice = 0;
	if (asks && backend_honours(backend, live)) {
		fputs("  c  a private copy: nothing that it does touches yours until you apply it\n"
		      "  l  the live folder, with git read-only: for code that you trust\n",
		      stderr);
		choice = prompt_letter("Its files?", "cl", error);
	}
	return choice >= 0 && setting_parse(choice == 0 ? copy : live, folder, settings, error);
}

static bool ask_for_network(struct sandbox_settings *settings, struct error *error)
{
	fputs("  n  none: safest for code that nobody has read\n  i  the internet\n", stderr);
	int choice = prompt_letter("Its network?", "ni", error);
	if (choice == 1)
		settings->network = SANDBOX_NETWORK_INTERNET;
	return choice >= 0;
}

static bool ask_for_tools(struct invocation *invocation, struct error *error)
{
	int choice =
		prompt_letter("Look for your tools and dotfiles? You see them first.", "yn", error);
	return choice == 1 ||
	       (choice == 0 && (setup_offer(invocation, error) ||
	                        (error->kind == ERROR_CANCELLED && !invocation->interruption)));
}

static void show_settings(const struct sandbox_settings *settings)
{
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		struct strv values = {0};
		setting_to_texts(setting, settings, &values);
		for (size_t i = 0; setting->has_names && i < values.count; i++)
			values.items[i][strcspn(values.items[i], "=")] = '\0';
		char *all = strv_join(&values, ", ");
		if (values.count > 0)
			output_line("  --%s %s", setting->name, all);
		free(all);
		strv_finish(&values);
	}
}

/* Asks for what neither the flags nor a profile have settled. */
static bool offer(struct invocation *invocation, const struct project_wishes *wishes,
                  const struct start_request *request, struct sandbox_settings *settings,
                  struct error *error)
{
	const struct backend *backend = wishes->backend;
	const char *folder = wishes->folder;
	bool asks = !arguments_has(invocation->arguments, "yes");
	if (asks && !prompt_possible()) {
		error_set(error, ERROR_CANCELLED,
		          "%s has no sandbox yet, and there is no terminal to ask on", folder);
		return error_advise(error, "to take the defaults, add --yes");
	}
	settings_put_beneath(settings, &wishes->file.settings);
	struct sandbox_settings all = sandbox_settings_clone(settings);
	struct strv passed_over = {0};
	defaults_apply(invocation->client, backend, request->profile, &all, &passed_over);
	bool has_network = all.network || settings_lead_out(&all) || all.no_isolation;
	if (asks) {
		output_line("New sandbox \"%s\" for %s", request->sandbox.name, folder);
		output_line("It gets that project, the system's programs and your git name%s",
		            sandbox_settings_equal(&all, &(struct sandbox_settings){0})
		                    ? ", and nothing else of yours."
		                    : ", and:");
		show_settings(&all);
	}
	strv_finish(&passed_over);
	sandbox_settings_finish(&all);
	return output_flush(error) &&
	       (sandbox_folder(settings) ||
	        ask_for_files(backend, folder, asks, settings, error)) &&
	       (!asks || has_network || !backend_can(backend, CAN_CHOOSE_INTERNET) ||
	        ask_for_network(settings, error)) &&
	       (!asks || !project_lacks_setup(invocation->client) ||
	        !backend_honours(backend, setting_named("with")) ||
	        ask_for_tools(invocation, error));
}

static bool start_session(struct invocation *invocation, struct start_request *request,
                          const struct tui_options *options, struct error *error)
{
	if (full_screen_possible())
		return full_screen_run(invocation, *options, error);
	struct found_job session = {0};
	if (!starting_await(invocation, request, &session, error))
		return false;
	starting_detach(invocation, &session);
	return true;
}

static bool has_already(const struct sandbox *sandbox, const struct sandbox_settings *wanted)
{
	struct sandbox_settings merged = sandbox_settings_clone(&sandbox->settings);
	sandbox_settings_merge(&merged, wanted);
	bool same = sandbox_settings_equal(&merged, &sandbox->settings);
	sandbox_settings_finish(&merged);
	return same;
}

/* With flags that are news it goes the way of `new`, which checks them against the sandbox. */
static bool return_to(struct invocation *invocation, const struct sandbox *sandbox,
                      struct start_request *request, struct tui_options options,
                      struct error *error)
{
	struct target target;
	struct found_job newest = {0};
	if (!has_already(sandbox, &request->settings))
		options.layout = NULL;
	if (!has_already(sandbox, &request->settings) || !full_screen_possible() ||
	    !target_parse(request->sandbox.name, TARGET_SANDBOX, &target, error))
		return start_session(invocation, request, &options, error);
	client_choose_session(invocation->client, invocation->scope, &target, NULL, found_job_set,
	                      &newest);
	if (outcome_await(&newest.outcome, invocation, error))
		options.attach = &newest.ref;
	else if (error->kind == ERROR_NOT_FOUND)
		options.layout_is_due = true;
	else
		return false;
	return full_screen_run(invocation, options, error);
}

static struct tui_options options_for(const struct invocation *invocation,
                                      const struct project_wishes *wishes,
                                      const struct start_request *request)
{
	return (struct tui_options){
		.start = request,
		.project = wishes->folder,
		.project_sandbox = request->sandbox,
		.project_is_new = !wishes->sandbox,
		.layout = wishes->layout.count > 0 ? &wishes->layout : NULL,
		.layout_is_confined = !wishes->layout_is_own,
		.layout_is_due = wishes->changed || arguments_has(invocation->arguments, "layout"),
	};
}

static bool open_folder(struct invocation *invocation, struct start_request *request,
                        struct project_wishes *wishes, struct error *error)
{
	const char *layout = arguments_value(invocation->arguments, "layout");
	if ((!arguments_has(invocation->arguments, "no-project-file") &&
	     !project_wishes_read(invocation, wishes, error)) ||
	    (layout && !project_wishes_use_layout(invocation, wishes, layout, error)))
		return false;
	struct tui_options options = options_for(invocation, wishes, request);
	if (wishes->sandbox)
		return project_wishes_grant(invocation, wishes, error) &&
		       return_to(invocation, wishes->sandbox, request, options, error);
	request->settings = sandbox_settings_clone(&request->settings);
	bool opened = offer(invocation, wishes, request, &request->settings, error) &&
	              project_wishes_grant(invocation, wishes, error) &&
	              start_session(invocation, request, &options, error);
	sandbox_settings_finish(&request->settings);
	return opened;
}

static bool open_layout(struct invocation *invocation, struct start_request *request,
                        struct error *error)
{
	const char *path = arguments_value(invocation->arguments, "layout");
	if (!path)
		return error_set(error, ERROR_USAGE, "open needs PATH");
	struct project_wishes wishes = {0};
	request->sandbox = sandbox_ref_make(LOCAL_ENDPOINT, "default");
	bool opened = starting_read_settings(invocation, FLAGS_OF_SANDBOX | FLAGS_OF_JOBS,
	                                     &request->settings, error) &&
	              project_wishes_use_layout(invocation, &wishes, path, error) &&
	              (full_screen_possible() ||
	               error_set(error, ERROR_UNSUPPORTED, "a layout needs a terminal")) &&
	              full_screen_run(invocation, options_for(invocation, &wishes, request), error);
	project_wishes_finish(&wishes);
	return opened;
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct start_request request = {.create = true,
	                                .job.kind = JOB_SESSION,
	                                .profile =
	                                        arguments_value(invocation->arguments, "profile")};
	if (invocation->arguments->operand_count == 0)
		return open_layout(invocation, &request, error);
	struct project_lookup lookup = {.folder = resolve_folder(invocation, error)};
	const struct backend *backend =
		lookup.folder ? client_endpoint(invocation->client, NULL, error) : NULL;
	if (!backend || !starting_read_settings(invocation, FLAGS_OF_SANDBOX | FLAGS_OF_JOBS,
	                                        &request.settings, error))
		return false;
	lookup.scope = invocation->scope;
	client_list_sandboxes(invocation->client, invocation->scope, NULL, choose_sandbox, &lookup);
	if (!outcome_await(&lookup.outcome, invocation, error))
		return false;
	request.sandbox = sandbox_ref_make(backend_name(backend), lookup.name);
	free(lookup.name);
	struct project_wishes wishes = {lookup.folder, backend,
	                                lookup.exists ? &lookup.sandbox : NULL};
	bool opened = open_folder(invocation, &request, &wishes, error);
	project_wishes_finish(&wishes);
	return opened;
}

static const struct flag flags[] = {
	{"yes", 'y', NULL, "take the defaults, and allow a new project's .dunemux"},
	{"agree", 0, "CHECKSUM", "allow the .dunemux with this SHA-256, even if changed"},
	{"layout", 0, "FILE", "bring up this file's layout; PATH may be left out"},
	{"no-project-file", 0, NULL, "do not read the project's .dunemux"},
	SETTING_FLAGS,
	{0},
};

const struct command command_open = {
	.name = "open",
	.operands = "PATH",
	.summary = "Open a project's sandbox, which is created the first time",
	.details = "The word open can be left out before . or a path with a slash. The first time\n"
		   "it shows what the sandbox will get, and asks what the flags have not settled.\n"
		   "A .dunemux file there gives it settings and a layout, once you have agreed.\n"
		   "\n"
		   "  dunemux .\n"
		   "  dunemux ~/src/app --internet --yes\n",
	.flags = flags,
	.max_operands = 1,
	.run = run,
};
