#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loop/descriptor.h"
#include "loop/fd_io.h"
#include "loop/file_piece.h"
#include "loop/loop.h"
#include "loop/work.h"

struct fd_writer {
	struct scope *scope;
	struct fd_writer_callbacks callbacks;
	void *context;
	int fd;
	bool is_socket, failed;
	bool is_shared_pipe;      /* which cannot be made non-blocking for us alone */
	struct loop_watch *watch; /* NULL where only a thread can write without stalling us */
	struct buffer queue;
};

static void start_writing(struct fd_writer *writer);

static void fail(struct fd_writer *writer, int number)
{
	writer->failed = true;
	buffer_finish(&writer->queue);
	if (writer->watch)
		loop_watch_set(writer->watch, 0);
	struct error error;
	error_set_errno(&error, number, "cannot write the output");
	if (number == EPIPE)
		error.kind = ERROR_CANCELLED;
	if (writer->callbacks.failed)
		writer->callbacks.failed(writer->context, &error);
}

static void advance(struct fd_writer *writer, size_t written)
{
	buffer_consume(&writer->queue, written);
	if (writer->queue.length > 0) {
		start_writing(writer);
		return;
	}
	if (writer->watch)
		loop_watch_set(writer->watch, 0);
	if (writer->callbacks.drained)
		writer->callbacks.drained(writer->context);
}

/* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
static ssize_t write_what_fits(int fd, struct span bytes)
{
	size_t written = 0;
	while (written < bytes.length && written < FILE_PIECE_SIZE &&
	       poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, 0) > 0) {
		struct span piece = span_first(span_after(bytes, written), PIPE_BUF);
		ssize_t count = write(fd, piece.data, piece.length);
		if (count < 0)
			return written > 0 ? (ssize_t)written : -1;
		written += (size_t)count;
	}
	return (ssize_t)written;
}

static ssize_t write_now(const struct fd_writer *writer, struct span bytes)
{
	if (writer->is_shared_pipe)
		return write_what_fits(writer->fd, bytes);
	return writer->is_socket ? send(writer->fd, bytes.data, bytes.length, MSG_DONTWAIT)
	                         : write(writer->fd, bytes.data, bytes.length);
}

static void on_writable(void *context, unsigned events)
{
	struct fd_writer *writer = context;
	ssize_t count = write_now(writer, buffer_span(&writer->queue));
	if (count >= 0)
		advance(writer, (size_t)count);
	else if (errno != EAGAIN && errno != EINTR)
		fail(writer, errno);
}

static void write_piece(void *data, const struct work *work)
{
	struct file_piece *job = data;
	ssize_t count = write(job->fd, job->bytes, job->length);
	job->length = count < 0 ? 0 : (size_t)count;
	if (count < 0 && errno == EAGAIN)
		poll(&(struct pollfd){.fd = job->fd, .events = POLLOUT}, 1, 100);
	else if (count < 0 && errno != EINTR)
		job->failure = errno;
}

static void on_piece(void *context, void *data)
{
	const struct file_piece *job = data;
	if (job->failure)
		fail(context, job->failure);
	else
		advance(context, job->length);
}

static void start_writing(struct fd_writer *writer)
{
	if (writer->watch) {
		loop_watch_set(writer->watch, LOOP_WRITABLE);
		return;
	}
	static const struct work_type type = {write_piece, on_piece, file_piece_destroy};
	struct file_piece *job = file_piece_create(writer->fd);
	job->length = span_first(buffer_span(&writer->queue), sizeof(job->bytes)).length;
	memcpy(job->bytes, writer->queue.data, job->length);
	work_start(writer->scope, &type, job, writer);
}

static void release(void *context)
{
	struct fd_writer *writer = context;
	buffer_finish(&writer->queue);
}

struct fd_writer *fd_writer_create(struct scope *scope, int fd,
                                   const struct fd_writer_callbacks *callbacks, void *context)
{
	struct scope *own = scope_create(scope);
	struct fd_writer *writer = scope_alloc(own, sizeof(*writer));
	*writer = (struct fd_writer){.scope = own, .callbacks = *callbacks, .context = context};
	scope_on_destroy(own, release, writer);

	struct stat status;
	mode_t type = fstat(fd, &status) == 0 ? status.st_mode : 0;
	writer->is_socket = S_ISSOCK(type);
	int reopened = descriptor_reopen(own, fd, O_WRONLY);
	writer->fd = reopened >= 0 ? reopened : descriptor_duplicate(own, fd);
	writer->is_shared_pipe = reopened < 0 && S_ISFIFO(type);
	if (reopened >= 0 || writer->is_socket || writer->is_shared_pipe)
		writer->watch = loop_watch_create(own, writer->fd, on_writable, writer);
	return writer;
}

void fd_writer_destroy(struct fd_writer *writer)
{
	if (writer)
		scope_destroy(writer->scope);
}

void fd_writer_write(struct fd_writer *writer, struct span bytes)
{
	if (writer->failed || bytes.length == 0)
		return;
	bool idle = writer->queue.length == 0;
	if (idle && writer->watch) {
		/* A failure comes again when the watch fires, outside this call. */
		ssize_t count = write_now(writer, bytes);
		bytes = span_after(bytes, count < 0 ? 0 : (size_t)count);
		if (bytes.length == 0)
			return;
	}
	buffer_append_span(&writer->queue, bytes);
	if (idle)
		start_writing(writer);
}

size_t fd_writer_queued(const struct fd_writer *writer)
{
	return writer->queue.length;
}
