#include "agent/jobs/signaller.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "server/work.h"

struct signal_request {
	bool asked;
	bool leader_has_ended;
	uint64_t signals;
};

struct signaller {
	struct server_work *work;
	signaller_done *done;
	void *context;
	struct signal_request next;

	/* The thread's, while the work is busy. */
	struct signal_request current;
	struct descendants processes;
};

static void find_and_signal(void *state)
{
	struct signaller *signaller = state;
	struct descendants *processes = &signaller->processes;
	/* A pid is not reused while its session has members, so what has it now is a stranger. */
	if (signaller->current.leader_has_ended && processes->leader > 0 &&
	    (kill(processes->leader, 0) == 0 || errno != ESRCH))
		processes->leader = 0;
	descendants_gather(processes);
	for (int number = 1; number <= 64; number++) {
		if (signaller->current.signals & SIGNAL_BIT(number))
			descendants_signal(processes, number);
	}
}

static void start_next(void *state)
{
	struct signaller *signaller = state;
	if (!signaller->next.asked) {
		signaller->done(signaller->context, &signaller->processes);
		return;
	}
	signaller->current = signaller->next;
	signaller->next = (struct signal_request){0};
	server_work_start(signaller->work, find_and_signal, start_next);
}

static void release(void *state)
{
	struct signaller *signaller = state;
	descendants_finish(&signaller->processes);
	free(signaller);
}

struct signaller *signaller_create(struct server *server, const struct spawned *child,
                                   signaller_done *done, void *context)
{
	struct signaller *signaller = xmalloc(sizeof(*signaller));
	*signaller = (struct signaller){
		.work = server_work_create(server, NULL, release, signaller),
		.done = done,
		.context = context,
		.processes = {.leader = child->pid,
	                      .pipes = {child->pipe_inodes[0], child->pipe_inodes[1]},
	                      .started_ms = child->started_ms},
	};
	server_work_use_reserve(signaller->work);
	return signaller;
}

void signaller_destroy(struct signaller *signaller)
{
	if (signaller)
		server_work_destroy(signaller->work);
}

void signaller_send(struct signaller *signaller, uint64_t signals, bool leader_has_ended)
{
	signaller->next =
		(struct signal_request){true, leader_has_ended, signaller->next.signals | signals};
	if (!signaller_busy(signaller))
		start_next(signaller);
}

bool signaller_busy(const struct signaller *signaller)
{
	return signaller && server_work_busy(signaller->work);
}
