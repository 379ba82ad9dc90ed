#include <stdlib.h>
#include <string.h>

#include "backend/snapshots.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/full_screen.h"
#include "cli/output.h"
#include "cli/starting.h"

static bool parse_extent(struct span text, int *extent)
{
	uint64_t number;
	if (!parse_number(text, JOB_MAX_SIZE, &number) || number == 0)
		return false;
	*extent = (int)number;
	return true;
}

static bool read_size(const struct arguments *arguments, struct job_options *job,
                      struct error *error)
{
	const char *text = arguments_value(arguments, "size");
	if (!text)
		return true;
	size_t split = strcspn(text, "xX");
	if (parse_extent(span_first(span_of(text), split), &job->cols) &&
	    parse_extent(span_after(span_of(text), split + 1), &job->rows))
		return true;
	error_set(error, ERROR_USAGE, "--size cannot be \"%s\"", text);
	return error_advise(error, "write it as COLSxROWS, such as 120x40, each from 1 to %d",
	                    JOB_MAX_SIZE);
}

static bool read_allowed_hosts(struct invocation *invocation, const char **allowed,
                               struct error *error)
{
	struct strv hosts = {0};
	arguments_values(invocation->arguments, "allow-host", &hosts);
	char *joined = strv_join(&hosts, ",");
	*allowed = hosts.count > 0 ? scope_strdup(invocation->scope, joined) : NULL;
	free(joined);
	strv_finish(&hosts);
	if (!*allowed || !strchr(*allowed, '/'))
		return true;
	error_set(error, ERROR_USAGE, "--allow-host takes a host's name, and not a URL");
	return error_advise(error, "write it like api.example.com");
}

static bool read_container_options(struct invocation *invocation,
                                   struct container_options *container, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const char *idle = arguments_value(arguments, "idle");
	container->image = arguments_value(arguments, "image");
	container->instance = arguments_value(arguments, "instance");
	if (text_equals(idle, "never") || text_equals(idle, "0"))
		container->idle_ms = IDLE_NEVER;
	else if (!arguments_duration(arguments, "idle", &container->idle_ms, error))
		return false;
	return arguments_duration(arguments, "max-life", &container->max_life_ms, error) &&
	       read_allowed_hosts(invocation, &container->allowed_hosts, error);
}

static bool read_sandbox_options(struct invocation *invocation, struct sandbox_options *options,
                                 struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	if (!arguments_exclusive(arguments, "internet", "host-network", error) ||
	    !arguments_exclusive(arguments, "internet", "no-isolation", error) ||
	    !arguments_exclusive(arguments, "from", "dir", error) ||
	    !read_container_options(invocation, &options->container, error))
		return false;
	options->from = arguments_value(arguments, "from");
	if (options->from && !snapshot_name_check(options->from, error))
		return false;
	if (arguments_has(arguments, "internet"))
		options->network = SANDBOX_NETWORK_INTERNET;
	if (arguments_has(arguments, "host-network"))
		options->network = SANDBOX_NETWORK_HOST;
	options->no_isolation = arguments_has(arguments, "no-isolation");

	const char *directory = arguments_value(arguments, "dir");
	if (directory) {
		/* A shell leaves the ~ of --dir=~/project as it is. */
		char *expanded = path_expand_home(directory);
		scope_on_destroy(invocation->scope, free, expanded);
		options->directory = expanded;
	}
	return true;
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct target target;
	struct start_request request = {.create = true, .job = {.kind = JOB_SESSION}};
	if (!target_parse(arguments->operands[0], TARGET_WITH_NAME, &target, error) ||
	    (target.name[0] && !job_name_check(target.name, error)) ||
	    !starting_read_flags(invocation, &request.job, error) ||
	    !read_size(arguments, &request.job, error) ||
	    !read_sandbox_options(invocation, &request.options, error))
		return false;
	struct backend *backend = client_endpoint(invocation->client, target.endpoint, error);
	if (!backend)
		return false;
	request.sandbox = sandbox_ref_make(backend_name(backend), target.sandbox);
	request.job.name = target.name[0] ? target.name : NULL;

	if (!arguments_has(arguments, "detach") && full_screen_possible())
		return full_screen_run(invocation, (struct tui_options){.start = &request}, error);
	struct found_job session = {0};
	if (!starting_await(invocation, &request, &session, error))
		return false;
	output_line("%s", found_job_target(&session, invocation).text);
	return true;
}

static const struct flag flags[] = {
	{"detach", 'd', NULL, "do not attach: print the session's target"},
	{"no-sidebar", 0, NULL, "attach as one bare pane"},
	{"cwd", 0, "DIR", "start in this folder of the sandbox"},
	{"env", 0, "NAME=VALUE", "set a variable; may be repeated"},
	{"size", 0, "COLSxROWS", "the size until a client attaches (80x24)"},
	{"internet", 0, NULL, "new sandbox: give it a network of its own"},
	{"from", 0, "SNAPSHOT", "new sandbox: start with this snapshot's files"},
	{"host-network", 0, NULL, "new local sandbox: share this machine's network"},
	{"dir", 0, "PATH", "new local sandbox: use this folder as /workspace"},
	{"no-isolation", 0, NULL, "new local sandbox: run it without bubblewrap"},
	{"image", 0, "NAME", "on the Worker: one of its images"},
	{"instance", 0, "SIZE", "on the Worker: lite, basic, standard-1 and so on"},
	{"allow-host", 0, "HOST", "on the Worker: let it reach this host; may be repeated"},
	{"idle", 0, "TIME|never", "on the Worker: save and stop it when idle this long"},
	{"max-life", 0, "TIME", "on the Worker: save and stop it after this long (24h)"},
	{0},
};

const struct command command_new = {
	.name = "new",
	.operands = "SANDBOX[/NAME] [-- ARGV...]",
	.summary = "Start a session, and its sandbox if need be",
	.details =
		"It runs ARGV, or a shell, and attaches. With -d, or with no terminal, it prints\n"
		"the session's target instead. No other command creates a sandbox.\n"
		"\n"
		"  dunemux new web\n"
		"  dunemux new app --dir . --internet\n"
		"  dunemux new web/build -d -- make -j4\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.takes_argv = true,
	.run = run,
};
