#include "agent/jobs/hosted_job.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/jobs/scarcity.h"
#include "base/clock.h"
#include "base/digest.h"
#include "term/snapshot.h"

enum {
	BACKLOG_SIZE = 4 * 1024 * 1024,
	/* A shorter read means a program that is not flooding, and whose output should not wait. */
	FLOOD_READ_SIZE = 1024,
	/* After this long with no input and no flood, nobody is waiting on its next line to the
	 * millisecond. */
	BUSY_FOR_MS = 2000,
	TYPING_FOR_MS = 300,
	KEY_MAX_LENGTH = 32,
	/* What a PTY can hold beyond what it admits to. */
	HIDDEN_OUTPUT = 2 * FEED_MAX_WRITE,
	/* A `tee` is done by then, so what still holds the output is worth naming. */
	NAME_WRITER_AFTER_MS = 1000,
	STATUS_NOT_STARTED = 127,
	NOMINAL_COLS = 80,
	NOMINAL_ROWS = 24,
};

static bool is_session(const struct hosted_job *hosted)
{
	return hosted->job.kind == JOB_SESSION;
}

static void close_fd(struct job_fd *end)
{
	if (end->fd < 0)
		return;
	server_watch_destroy(end->watch);
	close(end->fd);
	end->fd = -1;
}

static void watch_fd(struct job_fd *end, unsigned wanted)
{
	if (end->fd >= 0)
		server_watch_set(end->watch, wanted);
}

static void write_input(struct hosted_job *hosted)
{
	const struct job_fd *end = is_session(hosted) ? &hosted->output : &hosted->input;
	struct span input = feed_input(hosted->feed);
	if (input.length > 0) {
		ssize_t written = end->fd < 0 ? -1 : write(end->fd, input.data, input.length);
		hosted->input_ms = hosted->busy_ms = clock_monotonic_ms();
		if (is_session(hosted) && input.length <= KEY_MAX_LENGTH)
			hosted->host->latest_key_ms = hosted->input_ms;
		hosted->traffic += written > 0 ? (size_t)written : 0;
		/* Input that nothing can read any more is dropped, so that the client can go on. */
		if (written > 0 || end->fd < 0 || errno != EAGAIN)
			feed_input_consume(hosted->feed,
			                   written > 0 ? (size_t)written : input.length);
	}
	if (feed_input_ended(hosted->feed) && feed_input(hosted->feed).length == 0)
		close_fd(&hosted->input);
}

/* A flood fills every core, and the echo of a key in another session would queue for one. */
static bool can_wait(const struct hosted_job *hosted)
{
	uint64_t now = clock_monotonic_ms();
	bool has_input_to_answer = now - hosted->input_ms < TYPING_FOR_MS;
	bool gives_way = is_session(hosted) && !has_input_to_answer &&
	                 now - hosted->host->latest_key_ms < TYPING_FOR_MS;
	return gives_way || now - hosted->busy_ms > BUSY_FOR_MS;
}

static void regulate(void *context)
{
	struct hosted_job *hosted = context;
	if (hosted->spawner)
		return;
	if (hosted->job.exited)
		hosted->host->changed(hosted->host->context, hosted);
	uint64_t hold_ms = hosted->job.exited ? 0 : feed_hold_ms(hosted->feed);
	if (hold_ms > 0)
		server_timer_start(hosted->hold_timer, hold_ms);
	else
		server_timer_stop(hosted->hold_timer);

	write_input(hosted);
	unsigned pace = can_wait(hosted) ? SERVER_UNHURRIED : 0;
	unsigned reading = hold_ms > 0 ? 0 : SERVER_READABLE | pace;
	unsigned writing = feed_input(hosted->feed).length > 0 ? SERVER_WRITABLE : 0;
	watch_fd(&hosted->input, writing);
	watch_fd(&hosted->output, reading | (is_session(hosted) ? writing : 0));
	watch_fd(&hosted->errors, reading);
}

static void pass_on(struct hosted_job *hosted, struct span bytes, bool is_stderr)
{
	kept_record_output(hosted->record, bytes, is_stderr);
	feed_write(hosted->feed, is_stderr ? BACKLOG_STDERR : BACKLOG_OUTPUT, bytes);
}

static void announce_cell_size(struct hosted_job *hosted, struct span next)
{
	struct buffer sequence = {0};
	if (feed_terminal(hosted->feed))
		snapshot_new_cell_size(feed_terminal(hosted->feed), next, &sequence);
	if (sequence.length > 0)
		pass_on(hosted, buffer_span(&sequence), false);
	buffer_finish(&sequence);
}

/* Returns how much it read. */
static size_t read_output(struct job_fd *end)
{
	struct hosted_job *hosted = end->hosted;
	char bytes[FEED_MAX_WRITE];
	size_t length = 0;
	ssize_t count;
	do {
		count = read(end->fd, bytes + length, sizeof(bytes) - length);
		length += count > 0 ? (size_t)count : 0;
	} while (count >= FLOOD_READ_SIZE && length < sizeof(bytes));
	if (count == 0 || (count < 0 && errno != EAGAIN))
		close_fd(end);
	hosted->traffic += length;
	if (length >= FLOOD_READ_SIZE)
		hosted->busy_ms = clock_monotonic_ms();
	/* A writer that we could not kill is still read, to spare it SIGPIPE. */
	if (length > 0 && !hosted->job.exited) {
		announce_cell_size(hosted, (struct span){bytes, length});
		pass_on(hosted, (struct span){bytes, length}, end == &hosted->errors);
	}
	return length;
}

/* Takes what is there now, whoever holds back, and not all that a background job may add. */
static void drain(struct job_fd *end)
{
	int waiting = 0;
	if (end->fd >= 0)
		ioctl(end->fd, FIONREAD, &waiting);
	for (size_t total = 0, length = 1;
	     end->fd >= 0 && length > 0 && total < (size_t)waiting + HIDDEN_OUTPUT; total += length)
		length = read_output(end);
}

static void close_terminal(struct hosted_job *hosted)
{
	if (hosted->slave < 0)
		return;
	close_fd(&hosted->output);
	close(hosted->slave);
	hosted->slave = -1;
}

static void conclude(struct hosted_job *hosted)
{
	server_timer_stop(hosted->timeout_timer);
	server_timer_stop(hosted->writer_timer);
	hosted->end_order = ++hosted->host->ended_count;
	hosted->job.exited = true;
	hosted->job.ended_ms = clock_wall_ms();
	close_terminal(hosted);
	close_fd(&hosted->input);
	kept_record_update(hosted->record);
	feed_end(hosted->feed, hosted->job.exit);
	regulate(hosted);
	LIST_FOR_EACH (struct job_waiter, waiter, &hosted->waiters, link) {
		list_remove(&waiter->link);
		if (waiter->exited)
			waiter->exited(waiter);
	}
}

static bool output_has_ended(const struct hosted_job *hosted)
{
	return hosted->output.fd < 0 && hosted->errors.fd < 0;
}

static void on_fd_ready(void *context, unsigned ready)
{
	struct job_fd *end = context;
	struct hosted_job *hosted = end->hosted;
	if (ready & SERVER_READABLE)
		read_output(end);
	if (hosted->reaped && !hosted->job.exited && output_has_ended(hosted))
		conclude(hosted);
	else if (ready & SERVER_WRITABLE)
		regulate(hosted);
}

/* A shell passes on the death of its last command as a status, so that counts too. */
static void explain_memory_kill(struct hosted_job *hosted)
{
	if (hosted->job.exit.code != 128 + SIGKILL || hosted->killed ||
	    scarcity_memory_kills() == hosted->memory_kills)
		return;
	char *line = xasprintf(is_session(hosted) ? "\r\n%s\r\n" : "%s\n", scarcity_explain_kill());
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
	drain(&hosted->output);
	drain(&hosted->errors);
	explain_memory_kill(hosted);
	if (is_session(hosted) || output_has_ended(hosted) || hosted->killed)
		conclude(hosted);
	else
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
		server_timer_start(hosted->writer_timer, NAME_WRITER_AFTER_MS);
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
		drain(&hosted->output);
		drain(&hosted->errors);
		conclude(hosted);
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

static int foreground_group(const struct hosted_job *hosted)
{
	int group = hosted->output.fd < 0 ? -1 : tcgetpgrp(hosted->output.fd);
	return group > 0 ? group : hosted->job.pid;
}

void hosted_job_signal_foreground(struct hosted_job *hosted, int signal)
{
	if (!hosted->reaped)
		kill(-foreground_group(hosted), signal);
}

int hosted_job_foreground(const struct hosted_job *hosted)
{
	return foreground_group(hosted);
}

bool hosted_job_foreground_moved(struct hosted_job *hosted)
{
	int before = hosted->noted_group;
	hosted->noted_group = is_session(hosted) ? foreground_group(hosted) : 0;
	return hosted->noted_group != before;
}

static void kill_survivors(void *context)
{
	struct hosted_job *hosted = context;
	hosted->killed = true;
	signaller_send(hosted->signaller, SIGNAL_BIT(SIGKILL), hosted->reaped);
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

static void fail_to_start(struct hosted_job *hosted, const struct error *error)
{
	hosted->spawner = NULL;
	hosted->reaped = true;
	hosted->job.exit.code = STATUS_NOT_STARTED;
	tell_of_start(hosted, error);
	feed_write(hosted->feed, is_session(hosted) ? BACKLOG_OUTPUT : BACKLOG_STDERR,
	           span_of(error->cause));
	conclude(hosted);
}

void hosted_job_terminate(struct hosted_job *hosted, bool hang_up)
{
	if (hosted->spawner) {
		struct error error;
		error_set(&error, ERROR_CANCELLED, "it was ended before it had started");
		spawner_cancel(hosted->spawner);
		fail_to_start(hosted, &error);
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

static void open_fd(struct hosted_job *hosted, struct job_fd *end, int fd)
{
	*end = (struct job_fd){hosted, fd};
	if (fd >= 0)
		end->watch = server_watch_create(hosted->host->server, fd, on_fd_ready, end);
}

static void create_feed(struct hosted_job *hosted, const struct hosted_job_options *options)
{
	static const struct feed_callbacks callbacks = {regulate, on_resized, on_interrupt,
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
		fail_to_start(hosted, error);
		return;
	}
	hosted->spawner = NULL;
	hosted->signaller = signaller_create(hosted->host->server, child, on_signalled, hosted);
	hosted->job.pid = child->pid;
	hosted->slave = child->slave;
	open_fd(hosted, &hosted->input, child->input);
	open_fd(hosted, &hosted->output, child->output);
	open_fd(hosted, &hosted->errors, child->errors);
	if (hosted->timeout_ms > 0)
		server_timer_start(hosted->timeout_timer, hosted->timeout_ms);
	regulate(hosted);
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
		.hold_timer = server_timer_create(host->server, regulate, hosted),
		.timeout_timer = server_timer_create(host->server, on_timeout, hosted),
		.kill_timer = server_timer_create(host->server, kill_survivors, hosted),
		.writer_timer = server_timer_create(host->server, look_for_writer, hosted),
	};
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
	close_terminal(hosted);
	close_fd(&hosted->input);
	close_fd(&hosted->output);
	close_fd(&hosted->errors);
	server_timer_destroy(hosted->hold_timer);
	server_timer_destroy(hosted->timeout_timer);
	server_timer_destroy(hosted->writer_timer);
	server_timer_destroy(hosted->kill_timer);
	spawner_cancel(hosted->spawner);
	signaller_destroy(hosted->signaller);
	job_finish(&hosted->job);
	free(hosted);
}
