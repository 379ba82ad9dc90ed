#include "agent/jobs/task.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"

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

static bool is_session(const struct task *task)
{
	return task->job.kind == JOB_SESSION;
}

static void close_port(struct task_port *port)
{
	if (port->fd < 0)
		return;
	server_watch_destroy(port->watch);
	close(port->fd);
	port->fd = -1;
}

static void watch_port(struct task_port *port, unsigned wanted)
{
	if (port->fd >= 0)
		server_watch_set(port->watch, wanted);
}

static void write_input(struct task *task)
{
	const struct task_port *port = is_session(task) ? &task->output : &task->input;
	struct span input = feed_input(task->feed);
	if (input.length > 0) {
		ssize_t written = port->fd < 0 ? -1 : write(port->fd, input.data, input.length);
		task->input_ms = task->busy_ms = clock_monotonic_ms();
		if (is_session(task) && input.length <= KEY_MAX_LENGTH)
			task->host->latest_key_ms = task->input_ms;
		task->traffic += written > 0 ? (size_t)written : 0;
		/* Input that nothing can read any more is dropped, so that the client can go on. */
		if (written > 0 || port->fd < 0 || errno != EAGAIN)
			feed_input_consume(task->feed,
			                   written > 0 ? (size_t)written : input.length);
	}
	if (feed_input_ended(task->feed) && feed_input(task->feed).length == 0)
		close_port(&task->input);
}

/* A flood fills every core, and the echo of a key in another session would queue for one. */
static bool can_wait(const struct task *task)
{
	uint64_t now = clock_monotonic_ms();
	bool has_input_to_answer = now - task->input_ms < TYPING_FOR_MS;
	bool gives_way = is_session(task) && !has_input_to_answer &&
	                 now - task->host->latest_key_ms < TYPING_FOR_MS;
	return gives_way || now - task->busy_ms > BUSY_FOR_MS;
}

static void regulate(void *context)
{
	struct task *task = context;
	if (task->spawner)
		return;
	if (task->job.exited)
		task->host->changed(task->host->context, task);
	uint64_t hold_ms = task->job.exited ? 0 : feed_hold_ms(task->feed);
	if (hold_ms > 0)
		server_timer_start(task->hold_timer, hold_ms);
	else
		server_timer_stop(task->hold_timer);

	write_input(task);
	unsigned pace = can_wait(task) ? SERVER_UNHURRIED : 0;
	unsigned reading = hold_ms > 0 ? 0 : SERVER_READABLE | pace;
	unsigned writing = feed_input(task->feed).length > 0 ? SERVER_WRITABLE : 0;
	watch_port(&task->input, writing);
	watch_port(&task->output, reading | (is_session(task) ? writing : 0));
	watch_port(&task->errors, reading);
}

/* Returns how much it read. */
static size_t read_output(struct task_port *port)
{
	struct task *task = port->task;
	char bytes[FEED_MAX_WRITE];
	size_t length = 0;
	ssize_t count;
	do {
		count = read(port->fd, bytes + length, sizeof(bytes) - length);
		length += count > 0 ? (size_t)count : 0;
	} while (count >= FLOOD_READ_SIZE && length < sizeof(bytes));
	if (count == 0 || (count < 0 && errno != EAGAIN))
		close_port(port);
	task->traffic += length;
	if (length >= FLOOD_READ_SIZE)
		task->busy_ms = clock_monotonic_ms();
	/* A writer that we could not kill is still read, to spare it SIGPIPE. */
	if (length > 0 && !task->job.exited)
		feed_write(task->feed, port == &task->errors ? BACKLOG_STDERR : BACKLOG_OUTPUT,
		           (struct span){bytes, length});
	return length;
}

/* Takes what is there now, whoever holds back, and not all that a background job may add. */
static void drain(struct task_port *port)
{
	int waiting = 0;
	if (port->fd >= 0)
		ioctl(port->fd, FIONREAD, &waiting);
	for (size_t total = 0, length = 1;
	     port->fd >= 0 && length > 0 && total < (size_t)waiting + HIDDEN_OUTPUT;
	     total += length)
		length = read_output(port);
}

static void close_terminal(struct task *task)
{
	if (task->slave < 0)
		return;
	close_port(&task->output);
	close(task->slave);
	task->slave = -1;
}

static void conclude(struct task *task)
{
	server_timer_stop(task->timeout_timer);
	server_timer_stop(task->writer_timer);
	task->end_order = ++task->host->ended_count;
	task->job.exited = true;
	task->job.ended_ms = clock_wall_ms();
	close_terminal(task);
	close_port(&task->input);
	feed_end(task->feed, task->job.exit);
	regulate(task);
	LIST_FOR_EACH (struct task_waiter, waiter, &task->waiters, link) {
		list_remove(&waiter->link);
		if (waiter->exited)
			waiter->exited(waiter);
	}
}

static bool output_has_ended(const struct task *task)
{
	return task->output.fd < 0 && task->errors.fd < 0;
}

static void on_port_ready(void *context, unsigned ready)
{
	struct task_port *port = context;
	struct task *task = port->task;
	if (ready & SERVER_READABLE)
		read_output(port);
	if (task->reaped && !task->job.exited && output_has_ended(task))
		conclude(task);
	else if (ready & SERVER_WRITABLE)
		regulate(task);
}

void task_reap(struct task *task, int wait_status)
{
	struct exit_status *exit = &task->job.exit;
	exit->signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
	exit->code = exit->signal ? 128 + exit->signal : WEXITSTATUS(wait_status);
	task->reaped = true;
	drain(&task->output);
	drain(&task->errors);
	if (is_session(task) || output_has_ended(task) || task->killed)
		conclude(task);
	else
		server_timer_start(task->writer_timer, NAME_WRITER_AFTER_MS);
}

static void look_for_writer(void *context)
{
	struct task *task = context;
	signaller_send(task->signaller, 0, task->reaped);
}

static void name_writer(struct task *task, const struct process_info *writer)
{
	/* The pipes may be open only because a slow client keeps us from reading to their end. */
	if (!writer->pid && server_timer_running(task->hold_timer)) {
		server_timer_start(task->writer_timer, NAME_WRITER_AFTER_MS);
		return;
	}
	char text[WRITER_TEXT_SIZE] = "another process";
	if (writer->pid)
		snprintf(text, sizeof(text), "%s (pid %d)", writer->name, writer->pid);
	feed_name_writer(task->feed, text);
}

static void on_signalled(void *context, const struct family *found)
{
	struct task *task = context;
	if (task->job.exited) {
		if (found->members.process_count == 0)
			server_timer_stop(task->kill_timer);
		task->host->changed(task->host->context, task);
	} else if (task->reaped && task->killed) {
		/* Whatever still holds the output is out of our reach. */
		drain(&task->output);
		drain(&task->errors);
		conclude(task);
	} else if (task->reaped && !server_timer_running(task->writer_timer) &&
	           !server_timer_running(task->kill_timer)) {
		name_writer(task, &found->writer);
	}
}

static void on_timeout(void *context)
{
	struct task *task = context;
	task->job.exit.timed_out = true;
	task_terminate(task, false);
}

void task_signal(struct task *task, int signal)
{
	if (task->spawner || task->job.exited)
		return;
	if (task->reaped)
		signaller_send(task->signaller, SIGNAL_BIT(signal), true);
	else
		kill(-task->job.pid, signal);
}

static int foreground_group(const struct task *task)
{
	int group = task->output.fd < 0 ? -1 : tcgetpgrp(task->output.fd);
	return group > 0 ? group : task->job.pid;
}

void task_signal_foreground(struct task *task, int signal)
{
	if (!task->reaped)
		kill(-foreground_group(task), signal);
}

int task_foreground(const struct task *task)
{
	/* The first command of a pipeline names the group, and is often the first to end. */
	int group = foreground_group(task);
	return kill(group, 0) == 0 || errno != ESRCH ? group : task->job.pid;
}

static void kill_survivors(void *context)
{
	struct task *task = context;
	task->killed = true;
	signaller_send(task->signaller, SIGNAL_BIT(SIGKILL), task->reaped);
}

static void tell_of_start(struct task *task, const struct error *failure)
{
	LIST_FOR_EACH (struct task_waiter, waiter, &task->waiters, link) {
		if (waiter->started) {
			list_remove(&waiter->link);
			waiter->started(waiter, failure);
		}
	}
}

static void fail_to_start(struct task *task, const struct error *error)
{
	task->spawner = NULL;
	task->reaped = true;
	task->job.exit.code = STATUS_NOT_STARTED;
	tell_of_start(task, error);
	feed_write(task->feed, is_session(task) ? BACKLOG_OUTPUT : BACKLOG_STDERR,
	           span_of(error->cause));
	conclude(task);
}

void task_terminate(struct task *task, bool hang_up)
{
	if (task->spawner) {
		struct error error;
		error_set(&error, ERROR_CANCELLED, "it was ended before it had started");
		spawner_cancel(task->spawner);
		fail_to_start(task, &error);
	}
	if (!task->signaller)
		return;
	signaller_send(task->signaller,
	               (hang_up ? SIGNAL_BIT(SIGHUP) : 0) | SIGNAL_BIT(SIGTERM) |
	                       SIGNAL_BIT(SIGCONT),
	               task->reaped);
	if (!server_timer_running(task->kill_timer))
		server_timer_start(task->kill_timer, TASK_GRACE_MS);
}

bool task_settled(const struct task *task)
{
	return task->job.exited && !server_timer_running(task->kill_timer) &&
	       !signaller_busy(task->signaller);
}

void task_wait(struct task *task, struct task_waiter *waiter)
{
	list_append(&task->waiters, &waiter->link);
}

static void on_resized(void *context, int cols, int rows)
{
	struct task *task = context;
	task->job.cols = cols;
	task->job.rows = rows;
	spawn_set_size(task->output.fd, cols, rows);
}

static void on_interrupt(void *context)
{
	task_signal(context, SIGINT);
}

static void on_terminate(void *context)
{
	task_terminate(context, false);
}

static void open_port(struct task *task, struct task_port *port, int fd)
{
	*port = (struct task_port){task, fd};
	if (fd >= 0)
		port->watch = server_watch_create(task->host->server, fd, on_port_ready, port);
}

static void create_feed(struct task *task, const struct task_options *options)
{
	static const struct feed_callbacks callbacks = {regulate, on_resized, on_interrupt,
	                                                on_terminate};
	const struct feed_options feed_options = {
		.kind = task->job.kind,
		.cols = is_session(task) ? task->job.cols : NOMINAL_COLS,
		.rows = is_session(task) ? task->job.rows : NOMINAL_ROWS,
		.scrollback = options->scrollback,
		.backlog_size = BACKLOG_SIZE,
		.clock_ms = clock_monotonic_ms,
	};
	task->feed = feed_create(&feed_options, &callbacks, task);
	if (options->expected_client)
		feed_expect(task->feed, options->expected_client);
}

static void claim_early_exit(struct task *task)
{
	const struct task_host *host = task->host;
	siginfo_t ignored;
	if (waitid(P_PID, (id_t)task->job.pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0)
		return;
	int status = W_EXITCODE(UINT8_MAX, 0);
	for (size_t i = 0; i < UNCLAIMED_EXITS; i++) {
		size_t oldest_first = (host->unclaimed_count + i) % UNCLAIMED_EXITS;
		if (host->unclaimed[oldest_first].pid == task->job.pid)
			status = host->unclaimed[oldest_first].status;
	}
	task_reap(task, status);
}

static void on_spawned(void *context, const struct spawned *child, const struct error *error)
{
	struct task *task = context;
	if (error) {
		fail_to_start(task, error);
		return;
	}
	task->spawner = NULL;
	task->signaller = signaller_create(task->host->server, child, on_signalled, task);
	task->job.pid = child->pid;
	task->slave = child->slave;
	open_port(task, &task->input, child->input);
	open_port(task, &task->output, child->output);
	open_port(task, &task->errors, child->errors);
	if (task->timeout_ms > 0)
		server_timer_start(task->timeout_timer, task->timeout_ms);
	regulate(task);
	task->host->changed(task->host->context, task);
	tell_of_start(task, NULL);
	claim_early_exit(task);
}

struct task *task_start(struct task_host *host, const struct task_options *options)
{
	struct task *task = xmalloc(sizeof(*task));
	*task = (struct task){
		.job.kind = options->spawn.cols > 0 ? JOB_SESSION : JOB_PROCESS,
		.job.cols = options->spawn.cols,
		.job.rows = options->spawn.rows,
		.job.started_ms = clock_wall_ms(),
		.host = host,
		.spawner = spawner_start(host->server, &options->spawn, on_spawned, task),
		.input.fd = -1,
		.output.fd = -1,
		.errors.fd = -1,
		.slave = -1,
		.timeout_ms = options->timeout_ms,
		.busy_ms = clock_monotonic_ms(),
		.hold_timer = server_timer_create(host->server, regulate, task),
		.timeout_timer = server_timer_create(host->server, on_timeout, task),
		.kill_timer = server_timer_create(host->server, kill_survivors, task),
		.writer_timer = server_timer_create(host->server, look_for_writer, task),
	};
	random_uuid(task->job.id);
	strv_extend(&task->job.command, options->spawn.argv);
	list_init(&task->waiters);
	create_feed(task, options);
	return task;
}

void task_destroy(struct task *task)
{
	while (!list_empty(&task->waiters))
		list_pop(&task->waiters);
	feed_release(task->feed);
	close_terminal(task);
	close_port(&task->input);
	close_port(&task->output);
	close_port(&task->errors);
	server_timer_destroy(task->hold_timer);
	server_timer_destroy(task->timeout_timer);
	server_timer_destroy(task->writer_timer);
	server_timer_destroy(task->kill_timer);
	spawner_cancel(task->spawner);
	signaller_destroy(task->signaller);
	job_finish(&task->job);
	free(task);
}
