#include "cli/invocation.h"

#include <unistd.h>

#include "base/log.h"
#include "base/version.h"
#include "cli/login_prompt.h"
#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/passphrase_prompt.h"
#include "cli/url_target.h"
#include "client/endpoints/endpoints.h"
#include "proto/target.h"

static void report_config_problems(const struct invocation *invocation)
{
	/* There, stderr is the remote program's, and a script may be reading it. */
	bool passes_stderr_on = arguments_want_remote_status(invocation->arguments);
	if (invocation->config_reported || (passes_stderr_on && !isatty(STDERR_FILENO)))
		return;
	const struct config *config = client_config(invocation->client);
	for (size_t i = 0; i < config->problem_count; i++)
		output_message("%s", config->problems[i].text);
}

/* The first remote path of a copy, or else the first operand. Empty if neither is a target. */
static struct target first_target(const struct arguments *arguments)
{
	struct target target;
	struct error ignored;
	const char *path;
	if (arguments->command && arguments->command->takes_command)
		return (struct target){0};
	bool takes_many = arguments->command && arguments->command->max_operands == ANY_NUMBER;
	for (const char **operand = arguments->operands; *operand; operand++)
		if (takes_many && remote_path_is_remote(*operand) &&
		    remote_path_parse(*operand, &target, &path, &ignored))
			return target;
	if (arguments->operand_count > 0 &&
	    target_parse(arguments->operands[0], TARGET_WITH_NAME | TARGET_WITH_PATTERN, &target,
	                 &ignored))
		return target;
	return (struct target){0};
}

static bool load_endpoints(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	if (arguments->command && arguments->command->manages_endpoints)
		return endpoints_load_stored(invocation->endpoints, error);
	struct target target = first_target(arguments);
	struct endpoint_choice choice = {
		.endpoint = arguments_value(arguments, "endpoint"),
		.named_by_target = target.endpoint[0] ? target.endpoint : NULL,
		.header_file = arguments_value(arguments, "header-file"),
		.ca_file = arguments_value(arguments, "ca-file"),
		.allow_http = arguments_has(arguments, "allow-http"),
	};
	/* The flags that say how to get in are then for that URL, and no endpoint's. */
	if (arguments->command && arguments->command->takes_url &&
	    url_target_is(arguments->operands[0]))
		choice.named_by_target = "-";
	return endpoints_load(invocation->endpoints, &choice, error);
}

static bool run_command(struct invocation *invocation, const struct command *command,
                        struct error *error)
{
	if (!load_endpoints(invocation, error)) {
		if (!command->no_endpoint)
			return false;
		invocation->endpoint_error = *error;
	}
	return command->run(invocation, error);
}

/* Else a helper that we gave up would go on running in its sandbox, and keep that awake. */
static void settle_endpoints(const struct invocation *invocation)
{
	/* Afresh, so that an earlier signal or deadline does not end this wait. A new signal does.
	 */
	struct invocation parting = {.loop = invocation->loop,
	                             .scope = loop_scope(invocation->loop)};
	keyring_on_need(endpoints_keyring(invocation->endpoints), NULL, NULL);
	for (size_t i = 0; i < client_endpoint_count(invocation->client); i++) {
		struct backend *backend = client_endpoint_at(invocation->client, i);
		if (backend_is_settled(backend) || parting.interruption)
			continue;
		struct scope *scope = scope_create(parting.scope);
		struct outcome outcome = {0};
		struct error ignored;
		backend_settle(backend, scope, outcome_set, &outcome);
		outcome_await(&outcome, &parting, &ignored);
		scope_destroy(scope);
	}
}

bool invocation_run(struct invocation *invocation, const struct command *command,
                    struct error *error)
{
	const char *log_path = arguments_value(invocation->arguments, "debug");
	if (log_path && !log_open(log_path, error))
		return false;
	log_debug("dunemux %s %s", DUNEMUX_VERSION, command->name);

	struct config *config = config_load(arguments_value(invocation->arguments, "config"));
	invocation->loop = loop_create();
	invocation->client = client_create(invocation->loop, config);
	invocation->endpoints = endpoints_create(invocation->client);
	invocation->scope = scope_create(loop_scope(invocation->loop));
	passphrase_prompt_install(invocation);
	login_prompt_install(invocation);

	bool succeeded = run_command(invocation, command, error);
	report_config_problems(invocation);

	scope_destroy(invocation->scope);
	if (!invocation->hurried)
		settle_endpoints(invocation);
	client_destroy(invocation->client);
	endpoints_destroy(invocation->endpoints);
	loop_destroy(invocation->loop);
	log_close();
	return succeeded;
}

bool invocation_check_endpoint(const struct invocation *invocation, struct error *error)
{
	if (invocation->endpoint_error.kind == ERROR_NONE)
		return true;
	*error = invocation->endpoint_error;
	return false;
}

bool invocation_adopt_status(struct invocation *invocation, struct exit_status status,
                             struct error *error)
{
	if (status.code < 0 && !status.timed_out)
		return error_set(error, ERROR_REMOTE,
		                 "it has ended, and the endpoint does not say how");
	/* Only the low byte would reach our caller, and 256 must not read as success. */
	int code = status.code <= UINT8_MAX ? status.code : UINT8_MAX;
	invocation->status = status.timed_out ? STATUS_TIMED_OUT : code;
	return true;
}
