#include "cli/commands/mcp/server.h"
#include "cli/commands/mcp/transcript.h"
#include "cli/output.h"

static bool run(struct invocation *invocation, struct error *error)
{
	struct toolbox toolbox = {.invocation = invocation,
	                          .read_only = arguments_has(invocation->arguments, "read-only")};
	if (!allowed_init(&toolbox.allowed, invocation->client, invocation->scope,
	                  invocation->arguments->operands, error))
		return false;
	if (!toolbox.read_only)
		toolbox.transcripts = transcripts_create(invocation->client, invocation->scope);
	output_remark("this is for an MCP client to start; see: dunemux mcp --help");
	return mcp_serve(&toolbox, error);
}

static const struct flag flags[] = {
	{"read-only", 0, NULL, "offer only the tools that look"},
	{0},
};

const struct command command_mcp = {
	.name = "mcp",
	.operands = "SANDBOX...",
	.summary = "Give a model these sandboxes, as an MCP server",
	.details = "It speaks the Model Context Protocol on stdin and stdout. The model can run\n"
		   "commands and code, use files and sessions, and see the diff, in the sandboxes\n"
		   "that match and no others. One that it creates gets [profile.default].\n"
		   "\n"
		   "  claude mcp add sandboxes -- dunemux mcp 'task-*'\n"
		   "  dunemux watch 'task-*'\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
