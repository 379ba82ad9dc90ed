#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands/files/copying.h"

static bool check_name(const char *path, struct error *error)
{
	static const char *const compressed[] = {".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip"};
	for (size_t i = 0; i < COUNT_OF(compressed); i++) {
		if (!text_equals(strrchr(path, '.'), compressed[i]))
			continue;
		error_set(error, ERROR_USAGE,
		          "a backup is a plain tar, and \"%s\" names a compressed file", path);
		return error_advise(
			error,
			"end it in .tar, or use: dunemux backup SANDBOX - | gzip >FILE.tar.gz");
	}
	return true;
}

static bool run(struct invocation *invocation, struct error *error)
{
	const char *const *operands = invocation->arguments->operands;
	struct place workspace, tar = copying_local_place(operands[1]);
	struct transfer_options options = copying_filter_options(invocation);
	options.archive = true;
	return check_name(operands[1], error) &&
	       copying_check_tar_stream(&tar, STDOUT_FILENO, error) &&
	       copying_find_sandbox(invocation, operands[0], "", &workspace, error) &&
	       copying_run(invocation, &workspace, 1, &tar, &options, error);
}

static const struct flag flags[] = {
	{"exclude", 0, "GLOB", "leave out what matches; may be repeated"},
	{"gitignore", 0, NULL, "leave out what git ignores"},
	{0},
};

const struct command command_backup = {
	.name = "backup",
	.operands = "SANDBOX FILE",
	.summary = "Save /workspace as a tar on this machine",
	.details =
		"FILE is a plain tar, with a checksum for each file. It is replaced only once all\n"
		"has been written and read back. \"-\" is standard output.\n"
		"\n"
		"  dunemux backup web web.tar\n",
	.flags = flags,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
