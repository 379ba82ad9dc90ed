#include "local/system/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

enum {
	FALLBACK_DESCRIPTOR_LIMIT = 4096
};

/* What the forked side tells us: its id, and then an errno if it cannot go on. */
static void report(int fd, int number)
{
	write_all(fd, (struct span){(const char *)&number, sizeof(number)});
}

static int read_report(int fd)
{
	int number = 0;
	return TEMP_FAILURE_RETRY(read(fd, &number, sizeof(number))) == sizeof(number) ? number : 0;
}

/* Through copies out of the way, since a source may sit where another is to go. */
static void place_descriptors(const int fds[DAEMON_DESCRIPTORS])
{
	int copies[DAEMON_DESCRIPTORS];
	for (int i = 0; i < DAEMON_DESCRIPTORS; i++)
		copies[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, DAEMON_DESCRIPTORS);
	for (int i = 0; i < DAEMON_DESCRIPTORS; i++)
		if (dup2(copies[i], i) < 0)
			close(i);
	if (close_range(DAEMON_DESCRIPTORS, ~0U, CLOSE_RANGE_CLOEXEC) != 0)
		for (int fd = DAEMON_DESCRIPTORS; fd < FALLBACK_DESCRIPTOR_LIMIT; fd++)
			fcntl(fd, F_SETFD, FD_CLOEXEC);
}

static void reset_signals(void)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become_daemon(const struct daemon_request *request, int reports)
{
	reports = fcntl(reports, F_DUPFD_CLOEXEC, DAEMON_DESCRIPTORS);
	report(reports, getpid());
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* The login's keyring, with its tickets and disk keys, passes through every namespace. */
	syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);
	umask(S_IWGRP | S_IWOTH);
	place_descriptors(request->fds);
	reset_signals();
	if (chdir(request->directory) == 0)
		execve(request->argv->items[0], request->argv->items, request->environment->items);
	report(reports, errno);
	_exit(127);
}

static _Noreturn void fork_again(const struct daemon_request *request, int reports)
{
	pid_t pid = fork();
	if (pid == 0)
		become_daemon(request, reports);
	if (pid < 0) {
		int failure = errno;
		report(reports, 0);
		report(reports, failure);
	}
	_exit(0);
}

/* Returns an errno, or 0. Signals are blocked so that none of our handlers runs in the copy. */
static int fork_twice(const struct daemon_request *request, int reports)
{
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid_t pid = fork();
	if (pid == 0)
		fork_again(request, reports);
	int failure = pid < 0 ? errno : 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (pid > 0)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return failure;
}

bool daemon_start(const struct daemon_request *request, struct process *process,
                  struct error *error)
{
	int reports[2];
	if (pipe2(reports, O_CLOEXEC) != 0)
		return error_set_errno(error, errno, "cannot make a pipe");
	int failure = fork_twice(request, reports[1]);
	close(reports[1]);
	if (!failure) {
		*process = process_identify(read_report(reports[0]));
		failure = read_report(reports[0]);
	}
	close(reports[0]);
	return !failure || error_set(error, ERROR_SYSTEM, "cannot run %s: %s",
	                             request->argv->items[0], strerror(failure));
}
