#include "cli/starting.h"

#include <string.h>

#include "cli/output.h"

static void release_environment(void *context)
{
	strv_finish(context);
}

bool starting_read_settings(struct invocation *invocation, struct sandbox_settings *settings,
                            struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct sandbox_settings given = {0};
	bool valid = true;
	for (size_t i = 0; valid && i < arguments->flag_count; i++) {
		const struct setting *setting = setting_named(arguments->flags[i].flag->name);
		valid = !setting ||
		        setting_parse(setting, arguments->flags[i].value, &given, error);
	}
	*settings = sandbox_settings_copy(invocation->scope, &given);
	sandbox_settings_finish(&given);
	return valid && sandbox_settings_check(settings, error);
}

bool starting_read_flags(struct invocation *invocation, struct job_options *job,
                         struct error *error)
{
	struct strv *environment = scope_alloc(invocation->scope, sizeof(*environment));
	scope_on_destroy(invocation->scope, release_environment, environment);
	arguments_values(invocation->arguments, "env", environment);
	for (size_t i = 0; i < environment->count; i++) {
		const char *entry = environment->items[i];
		if (entry[0] == '=' || !strchr(entry, '=')) {
			error_set(error, ERROR_USAGE, "--env cannot be \"%s\"", entry);
			return error_advise(error, "write it as NAME=VALUE");
		}
	}
	job->environment = strv_items(environment);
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
