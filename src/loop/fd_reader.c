#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "loop/descriptor.h"
#include "loop/fd_io.h"
#include "loop/file_piece.h"
#include "loop/loop.h"
#include "loop/work.h"

struct fd_reader {
	struct scope *scope;
	struct fd_reader_callbacks callbacks;
	void *context;
	int fd;
	bool paused, ended;
	struct loop_watch *watch; /* NULL for a file */

	/* A file is read on a thread, and a piece that returns during a pause has to wait. */
	struct loop_timer *step;
	struct file_piece *held;
	bool reading;
};

static void deliver(struct fd_reader *reader, struct span bytes, int failure)
{
	if (bytes.length > 0) {
		reader->callbacks.data(reader->context, bytes);
		return;
	}
	reader->ended = true;
	fd_reader_pause(reader);
	struct error error;
	/* EIO is how a terminal says that it hung up. */
	bool failed = failure != 0 && !(failure == EIO && reader->watch);
	if (failed)
		error_set_errno(&error, failure, "cannot read the input");
	if (reader->callbacks.ended)
		reader->callbacks.ended(reader->context, failed ? &error : NULL);
}

static void on_readable(void *context, unsigned events)
{
	struct fd_reader *reader = context;
	char bytes[FILE_PIECE_SIZE];
	ssize_t count = read(reader->fd, bytes, sizeof(bytes));
	if (count >= 0)
		deliver(reader, (struct span){bytes, (size_t)count}, 0);
	else if (errno != EAGAIN && errno != EINTR)
		deliver(reader, (struct span){0}, errno);
}

static void read_piece(void *data, const struct work *work)
{
	struct file_piece *job = data;
	ssize_t count;
	do
		count = read(job->fd, job->bytes, sizeof(job->bytes));
	while (count < 0 && errno == EINTR);
	job->length = count < 0 ? 0 : (size_t)count;
	job->failure = count < 0 ? errno : 0;
}

static void on_piece(void *context, void *job)
{
	struct fd_reader *reader = context;
	if (!reader->held)
		reader->held = scope_alloc(reader->scope, sizeof(*reader->held));
	memcpy(reader->held, job, sizeof(*reader->held));
	reader->reading = false;
	if (!reader->paused)
		loop_timer_start(reader->step, 0);
}

static void start_reading(struct fd_reader *reader)
{
	static const struct work_type type = {read_piece, on_piece, file_piece_destroy};
	reader->reading = true;
	work_start(reader->scope, &type, file_piece_create(reader->fd), reader);
}

static void on_step(void *context)
{
	struct fd_reader *reader = context;
	const struct file_piece *held = reader->held;
	struct scope_guard guard;
	scope_guard_begin(&guard, reader->scope);
	if (held)
		deliver(reader, (struct span){held->bytes, held->length}, held->failure);
	if (!scope_guard_end(&guard) || reader->ended)
		return;
	loop_timer_stop(reader->step);
	start_reading(reader);
}

struct fd_reader *fd_reader_create(struct scope *scope, int fd,
                                   const struct fd_reader_callbacks *callbacks, void *context)
{
	struct scope *own = scope_create(scope);
	struct fd_reader *reader = scope_alloc(own, sizeof(*reader));
	*reader = (struct fd_reader){.scope = own, .callbacks = *callbacks, .context = context};
	reader->fd = descriptor_reopen(own, fd, O_RDONLY);
	if (reader->fd < 0)
		reader->fd = descriptor_duplicate(own, fd);
	reader->watch = loop_watch_create(own, reader->fd, on_readable, reader);
	reader->step = loop_timer_create(own, on_step, reader);
	fd_reader_resume(reader);
	return reader;
}

void fd_reader_destroy(struct fd_reader *reader)
{
	if (reader)
		scope_destroy(reader->scope);
}

void fd_reader_pause(struct fd_reader *reader)
{
	reader->paused = true;
	loop_timer_stop(reader->step);
	if (reader->watch)
		loop_watch_set(reader->watch, 0);
}

void fd_reader_resume(struct fd_reader *reader)
{
	if (reader->ended)
		return;
	reader->paused = false;
	if (reader->watch)
		loop_watch_set(reader->watch, LOOP_READABLE);
	else if (!reader->reading)
		loop_timer_start(reader->step, 0);
}
