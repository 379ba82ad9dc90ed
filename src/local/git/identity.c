#include "local/git/identity.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"

enum {
	ANSWER_LIMIT = 4096,
	ANSWER_TIMEOUT_MS = 5000,
};

/* `git config` runs nothing that a config names. Returns its id, or 0. */
static pid_t ask_git(const char *file, const char *project, int output)
{
	/* The project matters to an includeIf. */
	const char *argv[] = {"git",
	                      "-C",
	                      project ? project : "/",
	                      "config",
	                      "--file",
	                      file,
	                      "--includes",
	                      "--null",
	                      "--get-regexp",
	                      "^user\\.(name|email)$",
	                      NULL};
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	pid_t pid;
	int failure = posix_spawnp(&pid, "git", &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return failure ? 0 : pid;
}

/* Each item is "user.KEY\nVALUE". Returns whether git gave an answer, which may be empty. */
static bool read_items(const char *file, const char *project, char items[ANSWER_LIMIT],
                       size_t *length)
{
	int ends[2], status = -1;
	*length = 0;
	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	pid_t pid = ask_git(file, project, ends[1]);
	close(ends[1]);
	ssize_t count = 1;
	while (count > 0 && poll(&(struct pollfd){ends[0], POLLIN}, 1, ANSWER_TIMEOUT_MS) > 0)
		if ((count = read(ends[0], items + *length, ANSWER_LIMIT - 1 - *length)) > 0)
			*length += (size_t)count;
	items[*length] = '\0';
	close(ends[0]);
	if (pid && count != 0)
		kill(pid, SIGKILL);
	return pid && waitpid(pid, &status, 0) == pid && WIFEXITED(status) &&
	       WEXITSTATUS(status) <= 1;
}

static void append_item(struct buffer *config, const char *item)
{
	const char *key = strchr(item, '.'), *value = strchr(item, '\n');
	if (!key || !value)
		return;
	buffer_printf(config, "[user]\n\t%.*s = \"", (int)(value - key - 1), key + 1);
	while (*++value) {
		if (strchr("\"\\\n", *value))
			buffer_append_byte(config, '\\');
		buffer_append(config, *value == '\n' ? "n" : value, 1);
	}
	buffer_append_text(config, "\"\n");
}

static void append_from(struct buffer *config, const char *given, const char *project)
{
	char *file = path_absolute(given), items[ANSWER_LIMIT];
	size_t length;
	/* A broken repository makes git fail, whatever it is asked. */
	if (access(file, R_OK) == 0 && (read_items(file, project, items, &length) ||
	                                (project && read_items(file, NULL, items, &length))))
		for (const char *item = items; item < items + length; item += strlen(item) + 1)
			append_item(config, item);
	free(file);
}

void git_identity_append(struct buffer *config, const char *project)
{
	const char *chosen = getenv("GIT_CONFIG_GLOBAL"), *folder = getenv("XDG_CONFIG_HOME");
	char *first = path_join(folder && folder[0] ? folder : "~/.config", "git/config");
	if (!chosen)
		append_from(config, first, project);
	append_from(config, chosen ? chosen : "~/.gitconfig", project);
	free(first);
}
