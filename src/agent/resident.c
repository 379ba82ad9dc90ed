#include "agent/resident.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/agent.h"
#include "base/clock.h"
#include "remote/service.h"

enum {
	CHECK_MS = 1000,
	IDLE_MS = 5 * 1000,
	/* The output and status of a job that ended with nobody there wait this long. */
	UNSEEN_RESULT_MS = 7 * 24 * 60 * 60 * 1000,
};

struct resident {
	struct agent *agent;
	const char *socket_path;
	struct server_timer *timer;
	uint64_t job_ran_ms;
};

int resident_detach(const char *socket_path, struct error *error)
{
	service_close_inherited();
	int lock = service_lock(socket_path, error);
	if (lock < 0)
		return -1;
	if (service_answers(socket_path))
		exit(EXIT_SUCCESS);
	int listener = service_listen(socket_path, error);
	close(lock);
	/* These were for dunemux, and not for the user's programs. */
	unsetenv("DUNEMUX_AGENT");
	unsetenv("DUNEMUX_ENDPOINT");
	return listener >= 0 && service_detach(error) ? listener : -1;
}

static void check_idle(void *context)
{
	struct resident *resident = context;
	uint64_t now_ms = clock_monotonic_ms(), wait_ms = IDLE_MS;
	LIST_FOR_EACH (struct hosted_job, hosted, &resident->agent->jobs.jobs, link) {
		if (!hosted->job.exited)
			resident->job_ran_ms = now_ms;
		else if (!hosted->forgotten && !feed_was_delivered(hosted->feed))
			wait_ms = UNSEEN_RESULT_MS;
	}
	if (now_ms - resident->job_ran_ms >= wait_ms &&
	    server_idle_ms(resident->agent->server) >= IDLE_MS) {
		unlink(resident->socket_path);
		exit(EXIT_SUCCESS);
	}
	server_timer_start(resident->timer, CHECK_MS);
}

void resident_run(struct agent *agent, const char *socket_path)
{
	struct resident resident = {agent, socket_path, .job_ran_ms = clock_monotonic_ms()};
	resident.timer = server_timer_create(agent->server, check_idle, &resident);
	check_idle(&resident);
	agent_run(agent);
	server_timer_destroy(resident.timer);
	unlink(socket_path);
}
