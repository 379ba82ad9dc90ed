#include "agent/jobs/hosted_job.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "agent/jobs/hosted_job_internal.h"
#include "agent/jobs/scarcity.h"
#include "base/clock.h"
#include "base/digest.h"

enum {
	BACKLOG_SIZE = 4 * 1024 * 1024,
	STATUS_NOT_STARTED = 127,
	NOMINAL_COLS = 80,
	NOMINAL_ROWS = 24,
};

void hosted_job_conclude(struct hosted_job *hosted)
{
	server_timer_stop(hosted->timeout_timer);
	server_timer_stop(hosted->writer_timer);
	hosted->end_order = ++hosted->host->ended_count;
	hosted->job.exited = true;
	hosted->job.ended_ms = clock_wall_ms();
	job_io_hang_up(hosted);
	kept_record_update(hosted->record);
	feed_end(hosted->feed, hosted->job.exit);
	job_io_regulate(hosted);
	LIST_FOR_EACH (struct job_waiter, waiter, &hosted->waiters, link) {
		list_remove(&waiter->link);
		if (waiter->exited)
			waiter->exited(waiter);
	}
}

/* A shell passes on the death of its last command as a status, so that counts too. */
static void explain_memory_kill(struct hosted_job *hosted)
{
	if (hosted->job.exit.code != 128 + SIGKILL || hosted->killed ||
	    scarcity_memory_kills() == hosted->memory_kills)
		return;
	char *line = xasprintf(is_session(hosted) ? "\r\n%s\r\n" : "%s\n", scarcity_explain_kill());
	kept_record_output(hosted->record, span_of(line), !is_session(hosted));
	feed_write(hosted->feed, is_session(hosted) ? BACKLOG_OUTPUT : BACKLOG_STDERR,
	           span_of(line));
	free(line);
}

void hosted_job_reap(struct hosted_job *hosted, int wait_status)
{
	struct exit_status *exit = &hosted->job.exit;
	exit->signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
	exit->code = exit->signal ? 128 + exit->signal : WEXITSTATUS(wait_status);
	hosted->reaped = true;
	job_io_drain(hosted);
	explain_memory_kill(hosted);
	if (is_session(hosted) || job_io_output_has_ended(hosted) || hosted->killed)
		hosted_job_conclude(hosted);
	else
		job_signals_name_writer_later(hosted);
}

static void tell_of_start(struct hosted_job *hosted, const struct error *failure)
{
	LIST_FOR_EACH (struct job_waiter, waiter, &hosted->waiters, link) {
		if (waiter->started) {
			list_remove(&waiter->link);
			waiter->started(waiter, failure);
		}
	}
}

void hosted_job_fail_to_start(struct hosted_job *hosted, const struct error *error)
{
	hosted->spawner = NULL;
	hosted->reaped = true;
	hosted->job.exit.code = STATUS_NOT_STARTED;
	tell_of_start(hosted, error);
	feed_write(hosted->feed, is_session(hosted) ? BACKLOG_OUTPUT : BACKLOG_STDERR,
	           span_of(error->cause));
	hosted_job_conclude(hosted);
}

bool hosted_job_settled(const struct hosted_job *hosted)
{
	return hosted->job.exited && !server_timer_running(hosted->kill_timer) &&
	       !signaller_busy(hosted->signaller);
}

void hosted_job_wait(struct hosted_job *hosted, struct job_waiter *waiter)
{
	list_append(&hosted->waiters, &waiter->link);
}

static void on_resized(void *context, int cols, int rows)
{
	struct hosted_job *hosted = context;
	hosted->job.cols = cols;
	hosted->job.rows = rows;
	kept_record_resize(hosted->record, cols, rows);
	spawn_set_size(hosted->output.fd, cols, rows,
	               terminal_outer_cell_size(feed_terminal(hosted->feed)));
}

static void on_interrupt(void *context)
{
	hosted_job_signal(context, SIGINT);
}

static void on_terminate(void *context)
{
	hosted_job_terminate(context, false);
}

static void create_feed(struct hosted_job *hosted, const struct hosted_job_options *options)
{
	static const struct feed_callbacks callbacks = {job_io_regulate, on_resized, on_interrupt,
	                                                on_terminate};
	const struct feed_options feed_options = {
		.kind = hosted->job.kind,
		.cols = is_session(hosted) ? hosted->job.cols : NOMINAL_COLS,
		.rows = is_session(hosted) ? hosted->job.rows : NOMINAL_ROWS,
		.scrollback = options->scrollback,
		.colors = options->colors,
		.backlog_size = BACKLOG_SIZE,
		.clock_ms = clock_monotonic_ms,
	};
	hosted->feed = feed_create(&feed_options, &callbacks, hosted);
	if (options->expected_client)
		feed_expect(hosted->feed, options->expected_client);
}

static void claim_early_exit(struct hosted_job *hosted)
{
	const struct job_host *host = hosted->host;
	siginfo_t ignored;
	if (waitid(P_PID, (id_t)hosted->job.pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0)
		return;
	int status = W_EXITCODE(UINT8_MAX, 0);
	for (size_t i = 0; i < UNCLAIMED_EXITS; i++) {
		size_t oldest_first = (host->unclaimed_count + i) % UNCLAIMED_EXITS;
		if (host->unclaimed[oldest_first].pid == hosted->job.pid)
			status = host->unclaimed[oldest_first].status;
	}
	hosted_job_reap(hosted, status);
}

static void on_spawned(void *context, const struct spawned *child, const struct error *error)
{
	struct hosted_job *hosted = context;
	if (error) {
		hosted_job_fail_to_start(hosted, error);
		return;
	}
	hosted->spawner = NULL;
	job_signals_start(hosted, child);
	hosted->job.pid = child->pid;
	job_io_open(hosted, child);
	job_io_regulate(hosted);
	hosted->host->changed(hosted->host->context, hosted);
	tell_of_start(hosted, NULL);
	claim_early_exit(hosted);
}

static struct hosted_job *create(struct job_host *host)
{
	struct hosted_job *hosted = xmalloc(sizeof(*hosted));
	*hosted = (struct hosted_job){
		.host = host,
		.input.fd = -1,
		.output.fd = -1,
		.errors.fd = -1,
		.slave = -1,
		.busy_ms = clock_monotonic_ms(),
		.memory_kills = scarcity_memory_kills(),
		.hold_timer = server_timer_create(host->server, job_io_regulate, hosted),
	};
	job_signals_init(hosted);
	list_init(&hosted->waiters);
	return hosted;
}

struct hosted_job *hosted_job_restore(struct job_host *host, const struct job *job)
{
	struct hosted_job *hosted = create(host);
	job_copy(&hosted->job, job);
	hosted->reaped = true;
	hosted->end_order = ++host->ended_count;
	const struct feed_options options = {JOB_PROCESS, NOMINAL_COLS, NOMINAL_ROWS,
	                                     .backlog_size = FEED_MIN_BACKLOG,
	                                     .clock_ms = clock_monotonic_ms};
	hosted->feed = feed_create(&options, NULL, NULL);
	feed_end(hosted->feed, job->exit);
	return hosted;
}

struct hosted_job *hosted_job_start(struct job_host *host, const struct hosted_job_options *options)
{
	struct hosted_job *hosted = create(host);
	hosted->job = (struct job){
		.kind = options->spawn.cols > 0 ? JOB_SESSION : JOB_PROCESS,
		.cols = options->spawn.cols,
		.rows = options->spawn.rows,
		.started_ms = clock_wall_ms(),
		/* All the output of a process that a client follows goes to that client. */
		.has_record = host->records_new_jobs &&
	                      (options->spawn.cols > 0 || !options->expected_client),
	};
	hosted->spawner = spawner_start(host->server, &options->spawn, on_spawned, hosted);
	hosted->timeout_ms = options->timeout_ms;
	random_uuid(hosted->job.id);
	strv_extend(&hosted->job.command, options->spawn.argv);
	create_feed(hosted, options);
	return hosted;
}

void hosted_job_destroy(struct hosted_job *hosted)
{
	while (!list_empty(&hosted->waiters))
		list_pop(&hosted->waiters);
	feed_release(hosted->feed);
	job_io_close(hosted);
	server_timer_destroy(hosted->hold_timer);
	spawner_cancel(hosted->spawner);
	job_signals_finish(hosted);
	job_finish(&hosted->job);
	free(hosted);
}
