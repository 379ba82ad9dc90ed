#include "client/share/share.h"
#include "base/units.h"
#include "cli/lookup.h"
#include "cli/output.h"

struct share_command {
	struct outcome outcome;
	struct share_options options;
	bool relaying;
};

static void show_viewers(void *context, size_t count)
{
	output_remark("%zu %s", count, count == 1 ? "viewer" : "viewers");
}

static void on_ended(void *context, const struct error *error)
{
	struct share_command *command = context;
	bool expected = command->relaying && (!error || error->kind == ERROR_TIMEOUT);
	if (expected)
		output_message("%s", error ? error->cause : "the session has ended");
	outcome_set(&command->outcome, expected ? NULL : error);
}

/* This is how a relay's link is revoked, so it is no failure. */
static void on_signal(void *context, int number)
{
	output_remark("the link is revoked");
	outcome_set(context, NULL);
}

static bool read_options(const struct arguments *arguments, struct share_options *options,
                         struct error *error)
{
	*options = (struct share_options){
		.write = arguments_has(arguments, "write"),
		.history = arguments_has(arguments, "history"),
		.address = arguments_value(arguments, "listen"),
		.certificate = arguments_value(arguments, "cert"),
		.private_key = arguments_value(arguments, "cert-key"),
	};
	if (!arguments_duration(arguments, "expires", &options->lifetime_ms, error))
		return false;
	if (options->private_key && !options->certificate) {
		error_set(error, ERROR_USAGE, "--cert-key has no certificate to go with");
		return error_advise(error, "add --cert FILE");
	}
	return true;
}

static void on_opened(void *context, const struct share_link *link)
{
	struct share_command *command = context;
	const char *right = command->options.write ? "type in" : "watch";
	output_remark("whoever has this link can %s %s/%s for %s%s", right,
	              command->options.job.sandbox.name, command->options.label,
	              format_duration(link->lifetime_ms).text,
	              link->token_id ? ", with this machine off too" : "; Ctrl-C revokes it");
	if (link->token_id)
		output_remark("\"token rm %s\" on this endpoint revokes it", link->token_id);
	else if (!command->options.address)
		output_remark(
			"it opens on this machine only; for others, add --listen 0.0.0.0:PORT");
	for (const char *const *warning = link->warnings; *warning; warning++)
		output_message("warning: %s", *warning);
	output_line("%s", link->url);
	struct error error;
	bool printed = output_flush(&error);
	if (!printed || link->token_id)
		outcome_set(&command->outcome, printed ? NULL : &error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	static const struct share_callbacks callbacks = {on_opened, show_viewers, on_ended};
	struct share_command command = {0};
	struct found_job job = {0};
	if (!read_options(invocation->arguments, &command.options, error) ||
	    !lookup_job(invocation, invocation->arguments->operands[0], &job, error))
		return false;
	if (job.ref.kind != JOB_SESSION) {
		error_set(error, ERROR_USAGE, "%s is a process, and only sessions can be shared",
		          found_job_target(&job, invocation).text);
		return error_advise(error, "run it in a session: dunemux new SANDBOX -- PROGRAM");
	}
	command.options.job = job.ref;
	command.options.label = job.label.text;
	command.relaying = share_needs_relay(invocation->client, &command.options);
	if (command.relaying)
		command.outcome = (struct outcome){.on_signal = on_signal,
		                                   .signal_context = &command.outcome};
	struct scope *scope = scope_create(invocation->scope);
	bool shared = share_start(invocation->client, scope, &command.options, &callbacks, &command,
	                          error) &&
	              outcome_await(&command.outcome, invocation, error);
	scope_destroy(scope);
	return shared;
}

static const struct flag flags[] = {
	{"write", 0, NULL, "let whoever has the link type, too"},
	{"history", 0, NULL, "also show what scrolled by before the link was made"},
	{"expires", 0, "TIME", "end the link after this long (12h)"},
	{"listen", 0, "ADDR:PORT", "relay it from this address (127.0.0.1, a free port)"},
	{"cert", 0, "FILE", "serve the relay over TLS, with this PEM certificate"},
	{"cert-key", 0, "FILE", "its private key, if that is in a file of its own"},
	{0},
};

const struct command command_share = {
	.name = "share",
	.operands = "TARGET",
	.summary = "Print a link to a session, for a browser or for attach",
	.details =
		"The link opens that one session, read-only unless --write. The Worker serves\n"
		"its links itself. Any other is relayed from this machine, and lasts as long as\n"
		"this command runs.\n"
		"\n"
		"  dunemux share web/demo\n"
		"  dunemux share web/demo --listen 0.0.0.0:8443 --cert class.pem --expires 2h\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
