#include "agent/jobs/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "agent/jobs/scarcity.h"
#include "base/paths.h"
#include "base/strv.h"

static const char default_path[] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

struct spawn_plan {
	posix_spawn_file_actions_t actions;
	int pipe_ends[3]; /* the child's */
};

static const char *find_variable(const struct strv *environment, const char *assignment)
{
	size_t length = strcspn(assignment, "=") + 1;
	for (size_t i = 0; i < environment->count; i++) {
		if (strncmp(environment->items[i], assignment, length) == 0)
			return environment->items[i] + length;
	}
	return NULL;
}

static void add_missing(struct strv *environment, const char *const *assignments)
{
	for (; *assignments; assignments++) {
		if (!find_variable(environment, *assignments))
			strv_push(environment, *assignments);
	}
}

static void build_environment(struct strv *environment, const struct spawn_options *options)
{
	if (options->cols > 0)
		strv_push(environment, "TERM=xterm-256color");
	strv_pushf(environment, "PWD=%s", options->directory);
	add_missing(environment, options->environment);
	add_missing(environment, (const char *const *)environ);
	if (!find_variable(environment, "PATH="))
		strv_pushf(environment, "PATH=%s", default_path);
}

/* posix_spawnp would search the agent's PATH, and not the one that the program is given. */
static char *find_program(const char *name, const char *search, const char *directory)
{
	if (strchr(name, '/'))
		return path_join(directory, name);
	for (bool more = name[0] != '\0'; more; search++) {
		int length = (int)strcspn(search, ":");
		char *relative = xasprintf("%.*s%s%s", length, search, length ? "/" : "", name);
		char *candidate = path_join(directory, relative);
		free(relative);
		struct stat status;
		if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) &&
		    access(candidate, X_OK) == 0)
			return candidate;
		free(candidate);
		search += length;
		more = *search == ':';
	}
	return NULL;
}

void spawn_set_size(int master, int cols, int rows, struct cell_size cell)
{
	struct winsize size = {(unsigned short)rows, (unsigned short)cols,
	                       (unsigned short)MIN(cols * cell.width, UINT16_MAX),
	                       (unsigned short)MIN(rows * cell.height, UINT16_MAX)};
	ioctl(master, TIOCSWINSZ, &size);
}

static bool plan_terminal(struct spawn_plan *plan, const struct spawn_options *options,
                          struct spawned *child)
{
	char name[64];
	struct termios modes;
	child->output = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
	if (child->output < 0 || unlockpt(child->output) != 0 ||
	    ptsname_r(child->output, name, sizeof(name)) != 0)
		return false;
	child->slave = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (child->slave < 0 || tcgetattr(child->slave, &modes) != 0)
		return false;
	modes.c_iflag |= IUTF8;
	tcsetattr(child->slave, TCSANOW, &modes);
	spawn_set_size(child->output, options->cols, options->rows, options->cell);

	/* Opened by a session's leader, it becomes the controlling terminal. */
	posix_spawn_file_actions_addopen(&plan->actions, STDIN_FILENO, name, O_RDWR, 0);
	posix_spawn_file_actions_adddup2(&plan->actions, STDIN_FILENO, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&plan->actions, STDIN_FILENO, STDERR_FILENO);
	return true;
}

static bool plan_pipe(struct spawn_plan *plan, int stream, int *our_end)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	*our_end = ends[stream == STDIN_FILENO ? 1 : 0];
	plan->pipe_ends[stream] = ends[stream == STDIN_FILENO ? 0 : 1];
	fcntl(*our_end, F_SETFL, O_NONBLOCK);
	posix_spawn_file_actions_adddup2(&plan->actions, plan->pipe_ends[stream], stream);
	return true;
}

static uint64_t inode_of(int fd)
{
	struct stat status;
	return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

static bool plan_streams(struct spawn_plan *plan, const struct spawn_options *options,
                         struct spawned *child)
{
	if (options->cols > 0)
		return plan_terminal(plan, options, child);
	if (!options->wants_stdin)
		posix_spawn_file_actions_addopen(&plan->actions, STDIN_FILENO, "/dev/null",
		                                 O_RDONLY, 0);
	return (!options->wants_stdin || plan_pipe(plan, STDIN_FILENO, &child->input)) &&
	       plan_pipe(plan, STDOUT_FILENO, &child->output) &&
	       plan_pipe(plan, STDERR_FILENO, &child->errors);
}

/* Returns an error number. */
static int launch(struct spawn_plan *plan, const char *program, const struct spawn_options *options,
                  const struct strv *environment, int *pid)
{
	/* In this order, or a child that hangs on its folder would hold our descriptors open. */
	posix_spawn_file_actions_addclosefrom_np(&plan->actions, STDERR_FILENO + 1);
	posix_spawn_file_actions_addchdir_np(&plan->actions, options->directory);

	/* Blocked and ignored signals pass through exec, and we have both. */
	sigset_t none, all;
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
	                                              POSIX_SPAWN_SETSIGDEF);
	scarcity_begin_spawn();
	int failure = posix_spawn(pid, program, &plan->actions, &attributes,
	                          (char *const *)options->argv, environment->items);
	scarcity_end_spawn();
	posix_spawnattr_destroy(&attributes);
	return failure;
}

static void close_all(const int *fds, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fds[i] >= 0)
			close(fds[i]);
	}
}

void spawned_close(const struct spawned *child)
{
	const int fds[] = {child->input, child->output, child->errors, child->slave};
	close_all(fds, COUNT_OF(fds));
}

bool spawn(const char *program, const struct spawn_options *options, struct spawned *child,
           struct error *error)
{
	struct strv environment = {0};
	build_environment(&environment, options);
	struct spawn_plan plan = {.pipe_ends = {-1, -1, -1}};
	posix_spawn_file_actions_init(&plan.actions);
	struct timespec now;
	clock_gettime(CLOCK_BOOTTIME, &now);
	*child = (struct spawned){
		0,  -1, -1,
		-1, -1, .started_ms = (uint64_t)(now.tv_sec * 1000 + now.tv_nsec / 1000000)};
	int failure = plan_streams(&plan, options, child)
	                      ? launch(&plan, program, options, &environment, &child->pid)
	                      : errno;
	posix_spawn_file_actions_destroy(&plan.actions);
	close_all(plan.pipe_ends, COUNT_OF(plan.pipe_ends));
	strv_finish(&environment);
	if (child->errors >= 0) {
		child->pipe_inodes[0] = inode_of(child->output);
		child->pipe_inodes[1] = inode_of(child->errors);
	}
	if (!failure)
		return true;
	spawned_close(child);
	if (failure == ENOENT)
		return error_set(error, ERROR_NOT_FOUND, "program not found: \"%s\"%s",
		                 options->argv[0],
		                 access(program, F_OK) == 0 ? " (its interpreter is missing)" : "");
	return error_set_errno(error, failure, "cannot start \"%s\"", options->argv[0]);
}

static bool check_directory(const char *directory, struct error *error)
{
	/* Going through it needs what entering it needs. */
	char *inside = xasprintf("%s/.", directory);
	int failure = access(inside, X_OK) == 0 ? 0 : errno;
	free(inside);
	return !failure || error_set_errno(error, failure, "cannot start in %s", directory);
}

char *spawn_find_program(const struct spawn_options *options, struct error *error)
{
	if (!check_directory(options->directory, error))
		return NULL;
	struct strv environment = {0};
	build_environment(&environment, options);
	char *program = find_program(options->argv[0], find_variable(&environment, "PATH="),
	                             options->directory);
	strv_finish(&environment);
	if (!program)
		error_set(error, ERROR_NOT_FOUND, "program not found in $PATH: \"%s\"",
		          options->argv[0]);
	return program;
}
