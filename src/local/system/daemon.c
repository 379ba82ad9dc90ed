#include "local/system/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

enum {
	REPORTS_FD = DAEMON_MAX_DESCRIPTORS,
	FALLBACK_DESCRIPTOR_LIMIT = 4096,
};

/* What the forked side tells us: its id and, once we have said to go on, an errno if it cannot. */
static void report(int fd, int number)
{
	write_all(fd, (struct span){(const char *)&number, sizeof(number)});
}

static int read_report(int fd)
{
	int number = 0;
	return TEMP_FAILURE_RETRY(read(fd, &number, sizeof(number))) == sizeof(number) ? number : 0;
}

/*
 * Through copies out of the way, since a source may sit where another is to go. All others are
 * closed now, and not at exec: until then they would hold our locks.
 */
static void place_descriptors(const struct daemon_descriptors *given, int reports)
{
	int copies[DAEMON_MAX_DESCRIPTORS];
	for (int i = 0; i < given->count; i++)
		copies[i] = fcntl(given->fds[i], F_DUPFD, REPORTS_FD + 1);
	dup2(reports, REPORTS_FD);
	for (int i = 0; i < REPORTS_FD; i++)
		if (i >= given->count || dup2(copies[i], i) < 0)
			close(i);
	fcntl(REPORTS_FD, F_SETFD, FD_CLOEXEC);
	if (close_range(REPORTS_FD + 1, ~0U, 0) != 0)
		for (int fd = REPORTS_FD + 1; fd < FALLBACK_DESCRIPTOR_LIMIT; fd++)
			close(fd);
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
	int failure = !request->prepare || request->prepare(request->context) ? 0 : errno;
	place_descriptors(&request->descriptors, reports);
	report(REPORTS_FD, getpid());
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* The login's keyring, with its tickets and disk keys, passes through every namespace. */
	syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);
	umask(S_IWGRP | S_IWOTH);
	if (!read_report(REPORTS_FD))
		_exit(0);
	reset_signals();
	if (!failure && chdir(request->directory) == 0)
		execve(request->argv->items[0], request->argv->items, request->environment->items);
	report(REPORTS_FD, failure ? failure : errno);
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

static bool cannot_run(const struct daemon_request *request, int failure, struct error *error)
{
	return error_set(error, ERROR_SYSTEM, "cannot run %s: %s", request->argv->items[0],
	                 strerror(failure));
}

static bool record_and_release(const struct daemon_request *request, int reports,
                               struct error *error)
{
	pid_t pid = read_report(reports);
	if (pid > 0) {
		if (!request->record(request->context, process_identify(pid), error))
			return false;
		report(reports, true);
	}
	int failure = read_report(reports);
	return !failure || cannot_run(request, failure, error);
}

bool daemon_start(const struct daemon_request *request, struct error *error)
{
	int reports[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, reports) != 0)
		return cannot_run(request, errno, error);
	int failure = fork_twice(request, reports[1]);
	close(reports[1]);
	bool started = failure ? cannot_run(request, failure, error)
	                       : record_and_release(request, reports[0], error);
	close(reports[0]);
	return started;
}
