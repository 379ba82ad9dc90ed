#include "cli/commands.h"
#include "cli/full_screen.h"
#include "client/endpoints/endpoints.h"

static bool run(struct invocation *invocation, struct error *error)
{
	/* A mistake in the config or the stored endpoints is shown inside, and keeps nobody out. */
	if (endpoints_chosen_explicitly(invocation->endpoints) &&
	    !invocation_check_endpoint(invocation, error))
		return false;
	if (!full_screen_require("the full-screen client",
	                         "for the commands that need none, see: dunemux --help", error))
		return false;
	return full_screen_run(invocation, (struct tui_options){0}, error);
}

const struct command command_default = {
	.name = "",
	.summary = "A terminal multiplexer for sandboxes.",
	.details =
		"With no command it opens the full-screen client as you left it, or a shell in\n"
		"a local sandbox. There, Ctrl-] then ? shows the keys, and Ctrl-] then d leaves.\n"
		"With a project's path, as in \"dunemux .\", it opens that project's sandbox.\n"
		"With --layout FILE it brings up the tabs and panes that the file lists.\n"
		"\n"
		"A SANDBOX is NAME[@ENDPOINT]. A TARGET is SANDBOX[/NAME]: a session or process,\n"
		"by its name or id. A remote path is SANDBOX:PATH, from /workspace.\n",
	.no_endpoint = true,
	.run = run,
};
