#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/startup.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/invocation.h"
#include "cli/output.h"
#include "client/project/project.h"
#include "remote/near/askpass.h"
#include "remote/near/connector.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const struct command *command = arguments->command ? arguments->command : &command_default;
	if (arguments->help)
		help_print(arguments);
	else if (arguments_has(arguments, "version"))
		output_line("dunemux %s", DUNEMUX_VERSION);
	else if (!invocation_run(invocation, command, error))
		return false;
	return output_flush(error);
}

static int report_failure(const struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	if (error->kind == ERROR_USAGE && !error->next_step[0] && arguments->command)
		error_advise(error, "see: dunemux %s --help", arguments->command->name);
	output_error(error);
	if (invocation->timed_out)
		return STATUS_TIMED_OUT;
	if (arguments_want_remote_status(arguments))
		return STATUS_OWN_FAILURE;
	return error->kind == ERROR_USAGE ? STATUS_USAGE : STATUS_FAILURE;
}

/* A shell stops its loop or script only if the command died of the signal. */
static int die_of(int number)
{
	fflush(stdout);
	signal(number, SIG_DFL);
	raise(number);
	return STATUS_SIGNALLED + number;
}

/* "dunemux ." is short for "dunemux open .", and so is --layout. `longer` holds the words that are
 * then borrowed. */
static bool parse(const char *const *words, struct strv *longer, struct arguments *arguments,
                  struct error *error)
{
	bool parsed = arguments_parse(arguments, cli_grammar(commands), words, error);
	if (parsed || arguments->command || arguments->group)
		return parsed;
	strv_push(longer, "open");
	strv_extend(longer, words);
	struct arguments other;
	struct error other_error;
	parsed = arguments_parse(&other, cli_grammar(commands), strv_items(longer), &other_error);
	bool has_path = other.operand_count > 0 ? project_is_path(other.operands[0]) &&
	                                                  !strstr(other.operands[0], "://")
	                                        : arguments_has(&other, "layout");
	arguments_finish(has_path ? arguments : &other);
	if (has_path)
		*arguments = other;
	if (has_path && !parsed)
		*error = other_error;
	return has_path && parsed;
}

/* Another dunemux starts this one as its connector, and ssh as the program that asks the user. */
static bool run_as_helper(int argc, char **argv, int *status)
{
	struct error error = {0};
	if (argc == 2 && askpass_is(argv[0]))
		*status = askpass_run(argv[0], argv[1]) ? 0 : STATUS_FAILURE;
	else if (argc > 1 && text_equals(argv[1], CONNECTOR_FLAG))
		*status = connector_run((const char *const *)argv + 2, &error) ? 0 : STATUS_FAILURE;
	else
		return false;
	if (*status != 0 && error.kind != ERROR_NONE)
		fprintf(stderr, "%s\n", error.cause);
	return true;
}

int main(int argc, char **argv)
{
	prepare_process();
	setlocale(LC_CTYPE, "");
	/* One write a line, so that the messages of commands that run at once do not mix. */
	setvbuf(stderr, NULL, _IOLBF, 0);

	int status;
	if (run_as_helper(argc, argv, &status))
		return status;

	struct arguments arguments;
	struct invocation invocation = {.arguments = &arguments};
	struct error error;
	const char *const *words = (const char *const *)argv + (argc > 0);
	struct strv longer = {0};
	bool succeeded = parse(words, &longer, &arguments, &error) && run(&invocation, &error);
	status = invocation.status;
	if (invocation.interruption)
		status = die_of(invocation.interruption);
	else if (!succeeded)
		status = report_failure(&invocation, &error);
	arguments_finish(&arguments);
	strv_finish(&longer);
	return status;
}
