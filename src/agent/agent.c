#include "agent/agent.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/routes/router.h"
#include "base/clock.h"

/* A local sandbox ends by `dunemux stop`, and not by a stray `kill 1`. From outside, the pid is 0.
 */
static bool is_from_inside(const struct signalfd_siginfo *signal)
{
	return getpid() == 1 && getenv("DUNEMUX_SANDBOX") &&
	       (signal->ssi_pid != 0 || signal->ssi_code != SI_USER);
}

/* Returns whether one of them asks the agent to stop. */
static bool read_signals(struct agent *agent)
{
	bool stop = false;
	struct signalfd_siginfo signal;
	while (read(agent->signal_fd, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGTERM && agent->stays_on_sigterm)
			agent->had_sigterm = true;
		else
			stop |= signal.ssi_signo != SIGCHLD && !is_from_inside(&signal);
	}
	return stop;
}

static void on_signal(void *context, unsigned ready)
{
	struct agent *agent = context;
	if (read_signals(agent))
		server_stop(agent->server);
	job_table_reap(&agent->jobs);
}

/* Blocked signals reach a signalfd even in pid 1, which is deaf to those with no handler. */
static int take_signals(void)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	/* Unless nohup has asked us to stay. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool agent_init(struct agent *agent, const struct server_options *options, const char *workspace,
                const char *key, struct error *error)
{
	*agent = (struct agent){.workspace = workspace, .key = key, .signal_fd = take_signals()};
	if (agent->signal_fd < 0) {
		error_set_errno(error, errno, "cannot watch for signals");
		close(options->listener);
		return false;
	}
	agent->server = server_create(options, router_handle, agent, error);
	if (!agent->server) {
		close(agent->signal_fd);
		return false;
	}
	/* Orphans then stay our descendants, as they do under pid 1, and end when we do. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	job_table_init(&agent->jobs, agent->server);
	agent->signal_watch =
		server_watch_create(agent->server, agent->signal_fd, on_signal, agent);
	server_watch_set(agent->signal_watch, SERVER_READABLE);
	return true;
}

void agent_run(struct agent *agent)
{
	server_run(agent->server);
}

/* Returns whether all are gone. */
static bool wait_for_children(struct agent *agent)
{
	uint64_t deadline = clock_monotonic_ms() + JOB_GRACE_MS;
	for (uint64_t now; (now = clock_monotonic_ms()) < deadline;) {
		int pid = waitpid(-1, NULL, WNOHANG);
		if (pid < 0)
			return true;
		if (pid > 0)
			continue;
		poll(&(struct pollfd){agent->signal_fd, POLLIN}, 1, (int)(deadline - now));
		read_signals(agent);
	}
	return false;
}

static void end_descendants(struct agent *agent)
{
	struct descendants processes = {.ancestor = getpid()};
	descendants_gather(&processes);
	descendants_signal(&processes, SIGHUP);
	descendants_signal(&processes, SIGTERM);
	descendants_signal(&processes, SIGCONT);
	if (!wait_for_children(agent)) {
		descendants_gather(&processes);
		descendants_signal(&processes, SIGKILL);
		wait_for_children(agent);
	}
	descendants_finish(&processes);
}

void agent_finish(struct agent *agent)
{
	server_watch_destroy(agent->signal_watch);
	job_table_finish(&agent->jobs);
	server_destroy(agent->server);
	end_descendants(agent);
	close(agent->signal_fd);
}
