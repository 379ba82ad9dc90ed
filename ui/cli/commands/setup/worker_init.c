
#include "cli/invocation.h"
#include "cli/output.h"
#include "client/worker_project/worker_project.h"

static void print_steps(const char *directory, bool upgraded)
{
	output_line("%s the Worker in %s. There, with Node.js 22 and Docker running:",
	            upgraded ? "Upgraded" : "Wrote", directory);
	puts("\n  npm install\n  npx wrangler deploy");
	if (upgraded)
		return;
	puts("  npx wrangler secret put SANDBOX_API_KEY   # a long random key: openssl rand -hex "
	     "32\n"
	     "  dunemux endpoint add cloud URL            # the URL that deploy printed\n"
	     "\n"
	     "Until it has a key, the Worker refuses everything.");
}

static bool run(struct invocation *invocation, struct error *error)
{
	const char *directory = invocation->arguments->operands[0];
	if (!directory[0])
		return error_set(error, ERROR_USAGE, "the folder's name is empty");
	struct worker_project project = {0};
	bool written = worker_project_write(directory, &project, error);
	for (size_t i = 0; written && i < project.kept.count; i++)
		output_message("kept your %s", project.kept.items[i]);
	strv_finish(&project.kept);
	if (!written)
		return false;
	if (!project.has_viewer)
		output_message(
			"this build has no browser viewer, which needs npm: share links will "
			"open only in dunemux attach");
	print_steps(directory, project.upgraded);
	return true;
}

const struct command command_worker_init = {
	.name = "worker init",
	.operands = "DIR",
	.summary = "Write a Cloudflare Worker project, ready to deploy",
	.details = "Run it again to upgrade: DIR/dunemux is replaced, and your other files are "
		   "kept.\n",
	.min_operands = 1,
	.max_operands = 1,
	.no_endpoint = true,
	.run = run,
};
