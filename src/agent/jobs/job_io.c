/* A hosted job's input and output: between its PTY or pipes and its feed. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "agent/jobs/hosted_job_internal.h"
#include "base/clock.h"
#include "term/snapshot.h"

enum {
	/* A shorter read means a program that is not flooding, and whose output should not wait. */
	FLOOD_READ_SIZE = 1024,
	/* A PTY may take 10 ms to yield a buffer of short lines, and a key would wait that long. */
	GATHER_MS = 2,
	/* After this long with no input and no flood, nobody is waiting on its next line to the
	 * millisecond. */
	BUSY_FOR_MS = 2000,
	TYPING_FOR_MS = 300,
	KEY_MAX_LENGTH = 32,
	/* What a PTY can hold beyond what it admits to. */
	HIDDEN_OUTPUT = 2 * FEED_MAX_WRITE,
};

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

void job_io_regulate(void *context)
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
	uint64_t last_ms = clock_monotonic_ms() + GATHER_MS;
	do {
		count = read(end->fd, bytes + length, sizeof(bytes) - length);
		length += count > 0 ? (size_t)count : 0;
	} while (count >= FLOOD_READ_SIZE && length < sizeof(bytes) &&
	         clock_monotonic_ms() < last_ms);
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

bool job_io_output_has_ended(const struct hosted_job *hosted)
{
	return hosted->output.fd < 0 && hosted->errors.fd < 0;
}

static void on_fd_ready(void *context, unsigned ready)
{
	struct job_fd *end = context;
	struct hosted_job *hosted = end->hosted;
	if (ready & SERVER_READABLE)
		read_output(end);
	if (hosted->reaped && !hosted->job.exited && job_io_output_has_ended(hosted))
		hosted_job_conclude(hosted);
	else if (ready & SERVER_WRITABLE)
		job_io_regulate(hosted);
}

static void open_fd(struct hosted_job *hosted, struct job_fd *end, int fd)
{
	*end = (struct job_fd){hosted, fd};
	if (fd >= 0)
		end->watch = server_watch_create(hosted->host->server, fd, on_fd_ready, end);
}

void job_io_open(struct hosted_job *hosted, const struct spawned *child)
{
	hosted->slave = child->slave;
	open_fd(hosted, &hosted->input, child->input);
	open_fd(hosted, &hosted->output, child->output);
	open_fd(hosted, &hosted->errors, child->errors);
}

void job_io_drain(struct hosted_job *hosted)
{
	drain(&hosted->output);
	drain(&hosted->errors);
}

void job_io_hang_up(struct hosted_job *hosted)
{
	close_terminal(hosted);
	close_fd(&hosted->input);
}

void job_io_close(struct hosted_job *hosted)
{
	job_io_hang_up(hosted);
	close_fd(&hosted->output);
	close_fd(&hosted->errors);
}
