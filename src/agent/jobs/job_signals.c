/* Signalling a hosted job, ending it, and finding what it has left running. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/jobs/hosted_job_internal.h"

enum {
	/* A `tee` is done by then, so what still holds the output is worth naming. */
	NAME_WRITER_AFTER_MS = 1000,
};

void job_signals_name_writer_later(struct hosted_job *hosted)
{
	server_timer_start(hosted->writer_timer, NAME_WRITER_AFTER_MS);
}

static void look_for_writer(void *context)
{
	struct hosted_job *hosted = context;
	signaller_send(hosted->signaller, 0, hosted->reaped);
}

static void name_writer(struct hosted_job *hosted, const struct process_info *writer)
{
	/* The pipes may be open only because a slow client keeps us from reading to their end. */
	if (!writer->pid && server_timer_running(hosted->hold_timer)) {
		job_signals_name_writer_later(hosted);
		return;
	}
	char text[WRITER_TEXT_SIZE] = "another process";
	if (writer->pid)
		snprintf(text, sizeof(text), "%s (pid %d)", writer->name, writer->pid);
	feed_name_writer(hosted->feed, text);
}

static void on_signalled(void *context, const struct descendants *found)
{
	struct hosted_job *hosted = context;
	if (hosted->job.exited) {
		if (found->members.process_count == 0)
			server_timer_stop(hosted->kill_timer);
		hosted->host->changed(hosted->host->context, hosted);
	} else if (hosted->reaped && hosted->killed) {
		/* Whatever still holds the output is out of our reach. */
		job_io_drain(hosted);
		hosted_job_conclude(hosted);
	} else if (hosted->reaped && !server_timer_running(hosted->writer_timer) &&
	           !server_timer_running(hosted->kill_timer)) {
		name_writer(hosted, &found->writer);
	}
}

static void on_timeout(void *context)
{
	struct hosted_job *hosted = context;
	hosted->job.exit.timed_out = true;
	hosted_job_terminate(hosted, false);
}

void hosted_job_signal(struct hosted_job *hosted, int signal)
{
	if (hosted->spawner || hosted->job.exited)
		return;
	if (hosted->reaped)
		signaller_send(hosted->signaller, SIGNAL_BIT(signal), true);
	else
		kill(-hosted->job.pid, signal);
}

int hosted_job_foreground(const struct hosted_job *hosted)
{
	int group = hosted->output.fd < 0 ? -1 : tcgetpgrp(hosted->output.fd);
	return group > 0 ? group : hosted->job.pid;
}

void hosted_job_signal_foreground(struct hosted_job *hosted, int signal)
{
	if (!hosted->reaped)
		kill(-hosted_job_foreground(hosted), signal);
}

bool hosted_job_foreground_moved(struct hosted_job *hosted)
{
	int before = hosted->noted_group;
	hosted->noted_group = is_session(hosted) ? hosted_job_foreground(hosted) : 0;
	return hosted->noted_group != before;
}

static void kill_survivors(void *context)
{
	struct hosted_job *hosted = context;
	hosted->killed = true;
	signaller_send(hosted->signaller, SIGNAL_BIT(SIGKILL), hosted->reaped);
}

void hosted_job_terminate(struct hosted_job *hosted, bool hang_up)
{
	if (hosted->spawner) {
		struct error error;
		error_set(&error, ERROR_CANCELLED, "it was ended before it had started");
		spawner_cancel(hosted->spawner);
		hosted_job_fail_to_start(hosted, &error);
	}
	if (!hosted->signaller)
		return;
	signaller_send(hosted->signaller,
	               (hang_up ? SIGNAL_BIT(SIGHUP) : 0) | SIGNAL_BIT(SIGTERM) |
	                       SIGNAL_BIT(SIGCONT),
	               hosted->reaped);
	if (!server_timer_running(hosted->kill_timer))
		server_timer_start(hosted->kill_timer, JOB_GRACE_MS);
}

void job_signals_init(struct hosted_job *hosted)
{
	struct server *server = hosted->host->server;
	hosted->timeout_timer = server_timer_create(server, on_timeout, hosted);
	hosted->kill_timer = server_timer_create(server, kill_survivors, hosted);
	hosted->writer_timer = server_timer_create(server, look_for_writer, hosted);
}

void job_signals_start(struct hosted_job *hosted, const struct spawned *child)
{
	hosted->signaller = signaller_create(hosted->host->server, child, on_signalled, hosted);
	if (hosted->timeout_ms > 0)
		server_timer_start(hosted->timeout_timer, hosted->timeout_ms);
}

void job_signals_finish(struct hosted_job *hosted)
{
	server_timer_destroy(hosted->timeout_timer);
	server_timer_destroy(hosted->writer_timer);
	server_timer_destroy(hosted->kill_timer);
	signaller_destroy(hosted->signaller);
}
