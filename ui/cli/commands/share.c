#include <stdlib.h>

#include "backend/tokens.h"
#include "base/units.h"
#include "cli/lookup.h"
#include "cli/output.h"
#include "client/share/relay.h"

enum {
	DEFAULT_LIFETIME_MS = 12 * 60 * 60 * 1000
};

static void show_viewers(void *context, size_t count)
{
	output_remark("%zu %s", count, count == 1 ? "viewer" : "viewers");
}

static void on_ended(void *context, const struct error *error)
{
	bool expected = !error || error->kind == ERROR_TIMEOUT;
	if (expected)
		output_message("%s", error ? error->cause : "the session has ended");
	outcome_set(context, expected ? NULL : error);
}

/* This is how a relay's link is revoked, so it is no failure. */
static void on_signal(void *context, int number)
{
	output_remark("the link is revoked");
	outcome_set(context, NULL);
}

static bool read_options(const struct arguments *arguments, struct relay_options *options,
                         struct error *error)
{
	*options = (struct relay_options){
		.write = arguments_has(arguments, "write"),
		.lifetime_ms = DEFAULT_LIFETIME_MS,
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

static void describe(const struct relay *relay, const struct relay_options *options)
{
	output_remark("whoever has this link can %s %s for %s; Ctrl-C revokes it",
	              options->write ? "type in" : "watch", options->name,
	              format_duration(options->lifetime_ms).text);
	if (!options->address)
		output_remark(
			"it opens on this machine only; for others, add --listen 0.0.0.0:PORT");
	if (relay_is_exposed(relay))
		output_message(
			"warning: over plain http, anyone on the network's path can read the "
			"link and the session; --cert FILE turns on TLS");
	if (!relay_has_page(relay))
		output_message("this build has no browser viewer, which needs npm: the link opens "
		               "only in dunemux attach");
}

struct sharing {
	struct outcome outcome;
	const struct relay_options *options;
	struct relay *relay;
};

static void announce(void *context)
{
	struct sharing *sharing = context;
	struct error error;
	describe(sharing->relay, sharing->options);
	output_line("%s", relay_link(sharing->relay));
	if (!output_flush(&error))
		outcome_set(&sharing->outcome, &error);
}

static bool relay_job(struct invocation *invocation, const struct relay_options *options,
                      struct error *error)
{
	static const struct relay_callbacks callbacks = {show_viewers, on_ended};
	struct sharing sharing = {{.on_signal = on_signal, .signal_context = &sharing.outcome},
	                          options};
	struct scope *scope = scope_create(invocation->scope);
	sharing.relay = relay_start(invocation->client, scope, options, &callbacks,
	                            &sharing.outcome, error);
	/* From inside the wait, which is what turns Ctrl-C into a revocation. */
	if (sharing.relay)
		loop_defer(scope, announce, &sharing);
	bool ended = sharing.relay && outcome_await(&sharing.outcome, invocation, error);
	scope_destroy(scope);
	return ended;
}

static void print_link(void *context, const struct error *error, const struct token *links,
                       size_t count)
{
	if (!error) {
		output_line("%s", links->secret);
		output_remark(
			"whoever has this link can %s that session, with this machine off too",
			links->write ? "type in" : "watch");
		output_remark("\"token rm %s\" on this endpoint revokes it", links->id);
	}
	outcome_set(context, error);
}

static bool link_through_endpoint(struct invocation *invocation, struct backend *backend,
                                  const struct relay_options *options, struct error *error)
{
	struct job_address session = job_ref_address(&options->job);
	struct grant grant = {options->write, options->lifetime_ms};
	struct outcome outcome = {0};
	backend_share_session(backend, invocation->scope, &session, grant, print_link, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct relay_options options;
	struct found_job job = {0};
	if (!read_options(invocation->arguments, &options, error) ||
	    !lookup_job(invocation, invocation->arguments->operands[0], &job, error))
		return false;
	if (job.ref.kind != JOB_SESSION) {
		error_set(error, ERROR_USAGE, "%s is a process, and only sessions can be shared",
		          found_job_target(&job, invocation).text);
		return error_advise(error, "run it in a session: dunemux new SANDBOX -- PROGRAM");
	}
	options.job = job.ref;
	struct backend *backend =
		client_endpoint(invocation->client, job.ref.sandbox.endpoint, error);
	if (backend_can(backend, CAN_ISSUE_TOKENS) && !options.address && !options.certificate)
		return link_through_endpoint(invocation, backend, &options, error);

	/* Without the endpoint, which is not the viewers' business. */
	char *name = xasprintf("%s/%s", job.ref.sandbox.name, job.label.text);
	options.name = name;
	bool shared = relay_job(invocation, &options, error);
	free(name);
	return shared;
}

static const struct flag flags[] = {
	{"write", 0, NULL, "let whoever has the link type, too"},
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
