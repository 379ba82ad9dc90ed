#include "client/transfer/git_config.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/host.h"
#include "client/transfer/volume/descriptors.h"

enum {
	OUTPUT_MAX_LENGTH = 1024 * 1024,
	STATUS_NO_SUCH_KEY = 1,
};

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

static const char wanted_keys[] = "^core\\.(excludesfile|ignorecase)$";

/* Each setting is its key, a newline and its value, and a NUL. The last one counts. */
static void parse(const char *text, size_t length, struct git_config *config)
{
	for (const char *key = text; key < text + length; key += strlen(key) + 1) {
		const char *newline = strchr(key, '\n'), *value = newline ? newline + 1 : "true";
		if (span_starts_with(span_of(key), "core.excludesfile"))
			xstrset(&config->excludes_file, value);
		else
			config->ignores_case = !strcasecmp(value, "true") ||
			                       !strcasecmp(value, "yes") ||
			                       !strcasecmp(value, "on") || !strcmp(value, "1");
	}
}

/* Returns an error number. */
static int spawn(const char *const *argv, int input, int output, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (input >= 0)
		posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	int failure = posix_spawnp(pid, argv[0], &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

static bool run_git(struct copy_thread *thread, const char *const *argv, int input,
                    struct git_config *config, struct error *error)
{
	int ends[2], status = 0;
	pid_t pid;
	if (host_pipe(ends, 0) != 0)
		return error_set_errno(error, errno, "cannot run git");
	int failure = spawn(argv, input, ends[1], &pid);
	close(ends[1]);
	if (failure) {
		close(ends[0]);
		return failure == ENOENT || error_set_errno(error, failure, "cannot run git");
	}
	struct extent extent = {ends[0], "git's config", 0, SIZE_UNKNOWN};
	struct buffer output = {0};
	bool read = volume_reader_drain(extent_reader_open(thread, extent, 0, error),
	                                OUTPUT_MAX_LENGTH, &output, error);
	if (!read)
		kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
	parse(buffer_text(&output), output.length, config);
	buffer_finish(&output);
	if (!read || (WIFEXITED(status) && WEXITSTATUS(status) <= STATUS_NO_SUCH_KEY))
		return read;
	error_set(error, ERROR_SYSTEM, "git cannot read its config, which says what it ignores");
	return error_advise(error, "see why by running this in the source: git config --list");
}

bool git_config_of_folder(struct copy_thread *thread, const char *folder, struct git_config *config,
                          struct error *error)
{
	const char *argv[] = {"git", "-C",           folder,      "config",
	                      "-z",  "--get-regexp", wanted_keys, NULL};
	return run_git(thread, argv, -1, config, error);
}

bool git_config_of_text(struct copy_thread *thread, struct span text, struct git_config *config,
                        struct error *error)
{
	const char *argv[] = {"git",           "-C",        "/", "config",
	                      "--no-includes", "--file",    "-", "-z",
	                      "--get-regexp",  wanted_keys, NULL};
	int fd = spool_create(NULL, error);
	if (fd < 0)
		return false;
	bool read = write_cancellably(thread, fd, "a temporary file", text, error) &&
	            lseek(fd, 0, SEEK_SET) == 0 && run_git(thread, argv, fd, config, error);
	close(fd);
	return read;
}
