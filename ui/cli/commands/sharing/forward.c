#include <string.h>

#include "cli/commands/sharing/port.h"
#include "cli/lookup.h"
#include "cli/output.h"
#include "client/ports/forward.h"

enum {
	/* A browser that retries would otherwise fill the screen with one message. */
	REPEAT_AFTER_MS = 5000,
};

struct forwarding {
	struct invocation *invocation;
	struct forward_request request;
	struct outcome outcome;
	struct error last_failure;
	uint64_t last_failure_ms;
};

static void on_listening(void *context, const struct error *error, int local_port)
{
	struct forwarding *forwarding = context;
	const struct forward_request *request = &forwarding->request;
	struct error unwritten;
	if (!error) {
		output_line("127.0.0.1:%d", local_port);
		error = output_flush(&unwritten) ? NULL : &unwritten;
	}
	if (error)
		outcome_set(&forwarding->outcome, error);
	else
		output_remark(
			"forwarding that to port %d of %s, until Ctrl-C", request->port,
			sandbox_ref_format(forwarding->invocation->client, &request->sandbox, NULL)
				.text);
}

static void on_connection_failed(void *context, const struct error *error)
{
	struct forwarding *forwarding = context;
	uint64_t now = loop_now(forwarding->invocation->loop);
	if (strcmp(error->cause, forwarding->last_failure.cause) == 0 &&
	    now - forwarding->last_failure_ms < REPEAT_AFTER_MS)
		return;
	forwarding->last_failure = *error;
	forwarding->last_failure_ms = now;
	output_error(error);
}

static bool parse_ports(const char *text, struct forward_request *request, struct error *error)
{
	const char *colon = strchr(text, ':');
	if (!port_parse(span_of(colon ? colon + 1 : text), &request->port, error))
		return false;
	struct span local = {text, colon ? (size_t)(colon - text) : strlen(text)};
	return span_equals(local, "0") || port_parse(local, &request->local_port, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	static const struct forward_callbacks callbacks = {on_listening, on_connection_failed};
	const char *const *operands = invocation->arguments->operands;
	struct forwarding forwarding = {
		.invocation = invocation,
		.request.all_users = arguments_has(invocation->arguments, "all-users"),
	};
	if (!parse_ports(operands[1], &forwarding.request, error) ||
	    !lookup_sandbox(invocation, operands[0], &forwarding.request.sandbox, error))
		return false;
	forward_start(invocation->client, invocation->scope, &forwarding.request, &callbacks,
	              &forwarding);
	return outcome_await(&forwarding.outcome, invocation, error);
}

static const struct flag flags[] = {
	{"all-users", 0, NULL, "let the other users of this machine connect too"},
	{0},
};

const struct command command_forward = {
	.name = "forward",
	.operands = "SANDBOX [LOCAL_PORT:]PORT",
	.summary = "Bring a sandbox's TCP port to this machine",
	.details = "Listens on 127.0.0.1 alone, prints that address, and runs until Ctrl-C. A\n"
		   "LOCAL_PORT of 0 picks a free one. It works in a sandbox with no network too.\n"
		   "\n"
		   "  dunemux forward web 3000\n"
		   "  dunemux forward db 15432:5432\n",
	.flags = flags,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
