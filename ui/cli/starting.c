#include "cli/starting.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "cli/output.h"
#include "client/monitor/handover.h"
#include "store/env_file.h"
#include "store/profiles.h"

/* Whether the paths in its settings are this machine's. */
static bool target_is_nearby(const struct invocation *invocation)
{
	struct target target = {0};
	struct error ignored;
	if (invocation->arguments->operand_count > 0)
		target_parse(invocation->arguments->operands[0], TARGET_WITH_NAME, &target,
		             &ignored);
	const struct backend *backend =
		client_endpoint(invocation->client, target.endpoint, &ignored);
	return !backend || backend_can(backend, IS_NEARBY);
}

static bool read_flag(const struct invocation *invocation, const struct given_flag *given,
                      struct sandbox_settings *settings, struct error *error)
{
	const struct setting *setting = setting_named(given->flag->name);
	if (text_equals(given->flag->name, "env-file"))
		return env_file_read(given->value, settings, error);
	if (!setting)
		return true;
	/* Settings are kept and sent as JSON, where any other bytes would be changed in silence. */
	if (given->value && !setting->is_path && !utf8_valid(span_of(given->value))) {
		error_set(error, ERROR_USAGE, "the value of --%s is not UTF-8", setting->name);
		return error_advise(error,
		                    "spell such bytes in a shell command, as in: printf '\\377'");
	}
	/* A start passes over one that has gone since, so a slip must be caught here. */
	bool is_shown =
		setting->is_path && setting->type == SETTING_LIST && target_is_nearby(invocation);
	char *path = is_shown ? path_expand_home(given->value) : NULL;
	bool found = !path || access(path, F_OK) == 0 ||
	             error_set_errno(error, errno, "cannot use --%s %s", setting->name, path);
	free(path);
	return found && setting_parse(setting, given->value, settings, error);
}

static bool is_for_variables(const struct given_flag *given)
{
	return text_equals(given->flag->name, "env") || text_equals(given->flag->name, "env-file");
}

bool starting_read_settings(struct invocation *invocation, enum starting_flags which,
                            struct sandbox_settings *settings, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct sandbox_settings given = {0};
	bool valid = true;
	for (size_t i = 0; valid && i < arguments->flag_count; i++)
		if (which &
		    (is_for_variables(&arguments->flags[i]) ? FLAGS_OF_JOBS : FLAGS_OF_SANDBOX))
			valid = read_flag(invocation, &arguments->flags[i], &given, error);
	const char *profile =
		which & FLAGS_OF_SANDBOX ? arguments_value(arguments, "profile") : NULL;
	valid = valid && (!profile ||
	                  profile_apply(client_config(invocation->client), profile, &given, error));
	*settings = sandbox_settings_copy(invocation->scope, &given);
	sandbox_settings_finish(&given);
	return valid && sandbox_settings_check(settings, error);
}

bool starting_read_flags(struct invocation *invocation, struct job_options *job,
                         struct error *error)
{
	struct sandbox_settings given;
	if (!starting_read_settings(invocation, FLAGS_OF_JOBS, &given, error))
		return false;
	job->environment = strv_items(&given.environment);
	for (const char *const *entry = job->environment; *entry; entry++) {
		if (!strchr(*entry, '=') && !getenv(*entry)) {
			error_set(error, ERROR_USAGE, "--env %s has no value: it is not set here",
			          *entry);
			return error_advise(error, "export it first, or write it as NAME=VALUE");
		}
	}
	job->directory = arguments_value(invocation->arguments, "cwd");
	job->argv = invocation->arguments->argv;
	if (job->argv && !job->argv[0][0])
		return error_set(error, ERROR_USAGE, "the program's name is empty");
	return true;
}

static void on_progress(void *context, const char *step)
{
	output_remark("%s", step);
}

void starting_report(struct start_request *request)
{
	request->progress = on_progress;
	request->warn = output_warning;
}

bool starting_await(struct invocation *invocation, struct start_request *request,
                    struct found_job *started, struct error *error)
{
	starting_report(request);
	client_start(invocation->client, invocation->scope, request, found_job_set, started);
	return outcome_await(&started->outcome, invocation, error);
}

void starting_hand_over(struct invocation *invocation, const struct found_job *started)
{
	struct handover_request request = {invocation->endpoints,
	                                   arguments_value(invocation->arguments, "config"),
	                                   started->ref.sandbox};
	struct outcome outcome = {0};
	struct error error;
	struct scope *scope = scope_create(invocation->scope);
	handover_start(scope, &request, outcome_set, &outcome);
	if (!outcome_await(&outcome, invocation, &error) && !invocation->interruption)
		output_error(&error);
	scope_destroy(scope);
}

void starting_detach(struct invocation *invocation, const struct found_job *started)
{
	starting_hand_over(invocation, started);
	output_line("%s", found_job_target(started, invocation).text);
}
