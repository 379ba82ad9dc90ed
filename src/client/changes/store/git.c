#include "client/changes/store/git.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/host.h"
#include "base/strv.h"

enum {
	READ_SIZE = 64 * 1024,
	COMPLAINTS_MAX_LENGTH = 4096,
	CANCEL_CHECK_MS = 100,
};

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

static const char *const own_settings[] = {
	"core.bigFileThreshold=32m", "core.compression=1",        "core.fsync=objects",
	"core.ignoreCase=false",     "core.quotePath=false",      "core.precomposeUnicode=false",
	"fastimport.unpackLimit=0",  "repack.writeBitmaps=false",
};

static void add_environment(const struct git *git, struct strv *environment)
{
	/* Under a hook or an alias of git's, its variables would point at another repository. */
	for (char **variable = environ; *variable; variable++) {
		struct span text = span_of(*variable);
		if (git->is_users ? !span_starts_with(text, "GIT_") ||
		                            span_starts_with(text, "GIT_CONFIG_")
		                  : span_starts_with(text, "PATH="))
			strv_push(environment, *variable);
	}
	if (!git->is_users)
		strv_extend(environment,
		            GIT_ARGUMENTS("GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		                          "GIT_LITERAL_PATHSPECS=1",
		                          "GIT_DEFAULT_REF_FORMAT=files"));
}

/* Returns an error number. Its own process group keeps Ctrl-C from it: we end it ourselves. */
static int spawn(pid_t *pid, const struct git *git, const char *const *arguments, const int fds[3])
{
	struct strv argv = {0}, environment = {0};
	strv_extend(&argv, GIT_ARGUMENTS("git", "-C", "/", "--git-dir", git->directory));
	for (size_t i = 0; !git->is_users && i < COUNT_OF(own_settings); i++)
		strv_extend(&argv, GIT_ARGUMENTS("-c", own_settings[i]));
	strv_extend(&argv, arguments);
	add_environment(git, &environment);

	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++)
		posix_spawn_file_actions_adddup2(&actions, fds[i], i);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	sigset_t none;
	sigemptyset(&none);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
	int failure = posix_spawnp(pid, "git", &actions, &attributes, argv.items,
	                           (char *const *)strv_items(&environment));
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	strv_finish(&environment);
	strv_finish(&argv);
	return failure;
}

static void close_end(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void git_start(struct git_process *process, const struct git *git, const char *const *arguments)
{
	int in[2] = {-1, -1}, out[2] = {-1, -1}, err[2] = {-1, -1};
	pid_t pid;
	int failure = host_pipe(in, 0) || host_pipe(out, 0) || host_pipe(err, 0) ||
	                              fcntl(in[1], F_SETFL, O_NONBLOCK)
	                      ? errno
	                      : spawn(&pid, git, arguments, (int[]){in[0], out[1], err[1]});
	close_end(&in[0]);
	close_end(&out[1]);
	close_end(&err[1]);
	*process = (struct git_process){git->thread, failure ? 0 : pid, in[1], out[0], err[0]};
	if (failure)
		error_set_errno(&process->error, failure, "cannot run git");
	if (failure == ENOENT) {
		process->error.kind = ERROR_SYSTEM;
		error_advise(&process->error, "install git 2.38 or later on this machine");
	}
}

static void read_some(int *fd, struct buffer *out)
{
	ssize_t count = read(*fd, buffer_reserve(out, READ_SIZE), READ_SIZE);
	buffer_commit(out, count > 0 ? (size_t)count : 0);
	if (count <= 0)
		close_end(fd);
}

/* Moves what is ready, in each direction. False after a failure, or once git has ended. */
static bool pump(struct git_process *process, struct span *input)
{
	if (process->error.kind != ERROR_NONE || (process->output < 0 && process->errors < 0) ||
	    !copy_thread_check(process->thread, &process->error))
		return false;
	struct pollfd fds[] = {{input ? process->input : -1, POLLOUT},
	                       {process->output, POLLIN},
	                       {process->errors, POLLIN}};
	if (poll(fds, COUNT_OF(fds), CANCEL_CHECK_MS) <= 0)
		return true;
	if (input && fds[0].revents) {
		ssize_t count = write(process->input, input->data, input->length);
		if (count > 0)
			*input = span_after(*input, (size_t)count);
		else if (errno != EAGAIN)
			close_end(&process->input);
	}
	if (fds[1].revents)
		read_some(&process->output, &process->printed);
	if (fds[2].revents)
		read_some(&process->errors, &process->complaints);
	if (process->complaints.length > COMPLAINTS_MAX_LENGTH)
		buffer_truncate(&process->complaints, COMPLAINTS_MAX_LENGTH);
	if (process->printed.length <= GIT_OUTPUT_MAX_LENGTH)
		return true;
	error_set(&process->error, ERROR_LIMIT, "the changes come to more than %d MiB",
	          GIT_OUTPUT_MAX_LENGTH >> 20);
	return error_advise(&process->error, "name fewer paths");
}

bool git_send(struct git_process *process, struct span bytes)
{
	while (bytes.length > 0 && pump(process, &bytes))
		continue;
	return bytes.length == 0;
}

bool git_receive(struct git_process *process, size_t length)
{
	while (process->printed.length < length && pump(process, NULL))
		continue;
	return process->printed.length >= length;
}

bool git_finish(struct git_process *process, struct buffer *output, struct error *error)
{
	close_end(&process->input);
	while (pump(process, NULL))
		continue;
	bool interrupted = process->error.kind != ERROR_NONE;
	if (interrupted && process->pid)
		kill(-process->pid, SIGTERM);
	close_end(&process->output);
	close_end(&process->errors);
	int status;
	bool ended = process->pid && waitpid(process->pid, &status, 0) > 0 && WIFEXITED(status);
	process->status = ended && !interrupted ? WEXITSTATUS(status) : -1;

	const char *complaint = buffer_text(&process->complaints);
	if (interrupted)
		*error = process->error;
	else if (process->status != 0)
		error_set(error, ERROR_SYSTEM, "git failed: %.*s", (int)strcspn(complaint, "\n"),
		          complaint);
	buffer_finish(&process->complaints);
	buffer_finish(output ? output : &process->printed);
	if (output)
		*output = process->printed;
	return process->status == 0;
}

bool git_run(const struct git *git, const char *const *arguments, struct span input,
             struct buffer *output, struct error *error)
{
	struct git_process process;
	git_start(&process, git, arguments);
	git_send(&process, input);
	return git_finish(&process, output, error);
}

const char *git_next_field(struct span *output)
{
	const char *field = output->length > 0 ? output->data : "";
	*output = span_after(*output, strlen(field) + 1);
	return field;
}
