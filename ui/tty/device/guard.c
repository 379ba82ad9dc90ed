#include "tty/device/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum {
	WRITE_TIMEOUT_MS = 2000,
	SIGNAL_STACK_SIZE = 64 * 1024,
};

/* A sanitizer may be handling these, and still has its turn after us. */
static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
static const int ENDINGS[] = {
	SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,   SIGALRM,
	SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF,
#ifdef SIGPWR
	SIGPWR,
#endif
};

static struct {
	volatile sig_atomic_t held, leave_sequence_due;
	bool prepared;
	pid_t owner; /* a child that has not yet called exec has our handlers too */
	struct termios found, raw;
	char leave_sequence[512];
	size_t leave_sequence_length;
	struct sigaction previous[NSIG];
	char signal_stack[SIGNAL_STACK_SIZE];
} guard;

/* Safe in a signal handler, and gives up on a terminal that takes nothing. */
static void write_or_give_up(const char *bytes, size_t length)
{
	int flags = fcntl(STDOUT_FILENO, F_GETFL);
	fcntl(STDOUT_FILENO, F_SETFL, flags | O_NONBLOCK);
	struct pollfd writable = {.fd = STDOUT_FILENO, .events = POLLOUT};
	while (length > 0) {
		ssize_t written = write(STDOUT_FILENO, bytes, length);
		if (written > 0) {
			bytes += written;
			length -= (size_t)written;
		} else if (errno != EINTR &&
		           (errno != EAGAIN || poll(&writable, 1, WRITE_TIMEOUT_MS) == 0)) {
			break;
		}
	}
	fcntl(STDOUT_FILENO, F_SETFL, flags);
}

void guard_extend_leave_sequence(const char *part)
{
	size_t length = strlen(part);
	if (length > sizeof(guard.leave_sequence) - guard.leave_sequence_length ||
	    memmem(guard.leave_sequence, guard.leave_sequence_length, part, length))
		return;
	memcpy(guard.leave_sequence + guard.leave_sequence_length, part, length);
	guard.leave_sequence_length += length;
}

void guard_write_leave_sequence(void)
{
	if (guard.leave_sequence_due)
		write_or_give_up(guard.leave_sequence, guard.leave_sequence_length);
	guard.leave_sequence_due = false;
}

static void restore_terminal(void)
{
	/* From the background the terminal is the shell's, and touching it would stop us. */
	if (!guard.held || getpid() != guard.owner || !job_is_in_foreground())
		return;
	guard_write_leave_sequence();
	tcsetattr(STDIN_FILENO, TCSANOW, &guard.found);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
	restore_terminal();
	guard.held = false;
	sigaction(number, &guard.previous[number], NULL);
	/* A fault happens again on return, and so keeps its address for a debugger. */
	bool fault = info->si_code > 0 && (number == SIGSEGV || number == SIGBUS);
	if (!fault)
		raise(number);
}

static void on_stop_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;
	restore_terminal();
	job_stop(false);
	if (guard.held && job_is_in_foreground())
		tcsetattr(STDIN_FILENO, TCSANOW, &guard.raw);
	guard.leave_sequence_due = guard.held;
	errno = saved_errno;
}

static void on_continue_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;
	if (guard.held && job_is_in_foreground())
		tcsetattr(STDIN_FILENO, TCSANOW, &guard.raw);
	errno = saved_errno;
}

typedef void (*signal_handler)(int number, siginfo_t *info, void *context);

static void catch_signal(int number, signal_handler handler, bool even_if_handled)
{
	struct sigaction action = {.sa_sigaction = handler,
	                           .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	sigaction(number, NULL, &guard.previous[number]);
	if (even_if_handled || guard.previous[number].sa_handler == SIG_DFL)
		sigaction(number, &action, NULL);
}

static void release_signals(void)
{
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action = {0};
		sigaction(number, NULL, &action);
		if (action.sa_sigaction == on_fatal_signal ||
		    action.sa_sigaction == on_stop_signal ||
		    action.sa_sigaction == on_continue_signal)
			sigaction(number, &guard.previous[number], NULL);
	}
}

static void catch_signals(void)
{
	for (size_t i = 0; i < COUNT_OF(CRASHES); i++)
		catch_signal(CRASHES[i], on_fatal_signal, true);
	for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
		catch_signal(ENDINGS[i], on_fatal_signal, false);
	catch_signal(SIGTSTP, on_stop_signal, false);
	catch_signal(SIGCONT, on_continue_signal, false);
}

static void prepare_once(void)
{
	if (guard.prepared)
		return;
	guard.prepared = true;
	atexit(restore_terminal);
	/* After a stack overflow a handler needs a stack of its own. */
	stack_t current;
	stack_t ours = {.ss_sp = guard.signal_stack, .ss_size = sizeof(guard.signal_stack)};
	if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE))
		sigaltstack(&ours, NULL);
}

bool guard_take(struct span leave_sequence, struct error *error)
{
	/* In the background this stops us, so the modes read next are never the line editor's. */
	if (!job_is_in_foreground())
		tcdrain(STDIN_FILENO);
	if (tcgetattr(STDIN_FILENO, &guard.found) != 0)
		return error_set_errno(error, errno, "cannot read the terminal's modes");
	prepare_once();
	leave_sequence = span_first(leave_sequence, sizeof(guard.leave_sequence));
	memcpy(guard.leave_sequence, leave_sequence.data, leave_sequence.length);
	guard.leave_sequence_length = leave_sequence.length;
	guard.owner = getpid();
	guard.raw = guard.found;
	cfmakeraw(&guard.raw);
	guard.held = true;
	catch_signals();
	/* TCSANOW, because flushing would throw away what was typed ahead. */
	if (tcsetattr(STDIN_FILENO, TCSANOW, &guard.raw) != 0) {
		error_set_errno(error, errno, "cannot set the terminal's modes");
		guard_release();
		return false;
	}
	guard.leave_sequence_due = true;
	return true;
}

bool guard_is_intact(void)
{
	struct termios now;
	return job_is_in_foreground() && tcgetattr(STDIN_FILENO, &now) == 0 &&
	       now.c_lflag == guard.raw.c_lflag;
}

void guard_release(void)
{
	if (!guard.held)
		return;
	restore_terminal();
	guard.held = guard.leave_sequence_due = false;
	release_signals();
}

void job_stop(bool whole_job)
{
	struct sigaction stop = {.sa_handler = SIG_DFL};
	struct sigaction previous;
	sigset_t just_stop, mask;
	sigemptyset(&just_stop);
	sigaddset(&just_stop, SIGTSTP);
	sigaction(SIGTSTP, &stop, &previous);
	pthread_sigmask(SIG_UNBLOCK, &just_stop, &mask);
	kill(whole_job ? 0 : getpid(), SIGTSTP);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	sigaction(SIGTSTP, &previous, NULL);
}

void job_ignore_interrupts(struct job_interrupts *saved)
{
	const struct sigaction ignore = {.sa_handler = SIG_IGN};
	if (saved->ignored)
		return;
	sigaction(SIGINT, &ignore, &saved->interrupt);
	sigaction(SIGQUIT, &ignore, &saved->quit);
	saved->ignored = true;
}

void job_heed_interrupts(struct job_interrupts *saved)
{
	if (!saved->ignored)
		return;
	sigaction(SIGINT, &saved->interrupt, NULL);
	sigaction(SIGQUIT, &saved->quit, NULL);
	saved->ignored = false;
}

bool job_is_in_foreground(void)
{
	/* There is no job control on a terminal that is not our controlling one. */
	pid_t group = tcgetpgrp(STDIN_FILENO);
	return group <= 0 || group == getpgrp();
}
