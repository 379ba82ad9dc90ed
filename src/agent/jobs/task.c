#include "agent/jobs/task.h"

#include <errno.h>
#include <signal.h>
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
	/* For the children of a process that has exited, such as a `tee`, to finish its output. */
	STRAGGLER_MS = 250,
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
			*task->latest_key_ms = task->input_ms;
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
	                 now - *task->latest_key_ms < TYPING_FOR_MS;
	return gives_way || now - task->busy_ms > BUSY_FOR_MS;
}

static void regulate(void *context)
{
	struct task *task = context;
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
	/* A daemon that outlives its process is still read, to spare it SIGPIPE. */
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
	server_timer_stop(task->deadline_timer);
	task->job.exited = true;
	task->job.ended_ms = clock_wall_ms();
	close_terminal(task);
	close_port(&task->input);
	feed_end(task->feed, task->job.exit);
	regulate(task);
	for (struct list *link; (link = list_pop(&task->waiters));) {
		struct task_waiter *waiter = CONTAINER_OF(link, struct task_waiter, link);
		waiter->exited(waiter);
	}
	task->settled(task->context);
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
	if (is_session(task) || output_has_ended(task))
		conclude(task);
	else
		server_timer_start(task->deadline_timer, STRAGGLER_MS);
}

static void on_deadline(void *context)
{
	struct task *task = context;
	if (task->reaped) {
		drain(&task->output);
		drain(&task->errors);
		conclude(task);
	} else {
		task->job.exit.timed_out = true;
		task_terminate(task, false);
	}
}

void task_signal(struct task *task, int signal)
{
	if (!task->reaped)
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

static size_t gather_family(struct task *task)
{
	/* A pid is not reused while its session has members, so what has it now is a stranger. */
	if (task->reaped && (kill(task->job.pid, 0) == 0 || errno != ESRCH))
		task->family.leader = 0;
	return family_gather(&task->family);
}

static void kill_survivors(void *context)
{
	struct task *task = context;
	gather_family(task);
	family_signal(&task->family, SIGKILL);
	task->settled(task->context);
}

void task_terminate(struct task *task, bool hang_up)
{
	if (gather_family(task) == 0 && task->reaped)
		return;
	if (hang_up)
		family_signal(&task->family, SIGHUP);
	family_signal(&task->family, SIGTERM);
	family_signal(&task->family, SIGCONT);
	if (!server_timer_running(task->kill_timer))
		server_timer_start(task->kill_timer, TASK_GRACE_MS);
}

bool task_settled(const struct task *task)
{
	return task->job.exited && !server_timer_running(task->kill_timer);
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

static void open_port(struct task *task, struct task_port *port, struct server *server, int fd)
{
	*port = (struct task_port){task, fd};
	if (fd >= 0)
		port->watch = server_watch_create(server, fd, on_port_ready, port);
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

struct task *task_start(struct server *server, const struct task_options *options,
                        uint64_t *latest_key_ms, void (*settled)(void *context), void *context,
                        struct error *error)
{
	struct spawned child;
	if (!spawn(&options->spawn, &child, error))
		return NULL;

	struct task *task = xmalloc(sizeof(*task));
	*task = (struct task){
		.job.kind = options->spawn.cols > 0 ? JOB_SESSION : JOB_PROCESS,
		.job.pid = child.pid,
		.job.cols = options->spawn.cols,
		.job.rows = options->spawn.rows,
		.job.started_ms = clock_wall_ms(),
		.settled = settled,
		.context = context,
		.slave = child.slave,
		.latest_key_ms = latest_key_ms,
		.busy_ms = clock_monotonic_ms(),
		.family.leader = child.pid,
		.hold_timer = server_timer_create(server, regulate, task),
		.deadline_timer = server_timer_create(server, on_deadline, task),
		.kill_timer = server_timer_create(server, kill_survivors, task),
	};
	random_uuid(task->job.id);
	strv_extend(&task->job.command, options->spawn.argv);
	list_init(&task->waiters);
	open_port(task, &task->input, server, child.input);
	open_port(task, &task->output, server, child.output);
	open_port(task, &task->errors, server, child.errors);
	create_feed(task, options);
	if (options->timeout_ms > 0)
		server_timer_start(task->deadline_timer, options->timeout_ms);
	regulate(task);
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
	server_timer_destroy(task->deadline_timer);
	server_timer_destroy(task->kill_timer);
	family_finish(&task->family);
	job_finish(&task->job);
	free(task);
}
