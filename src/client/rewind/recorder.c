#include "client/rewind/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "loop/work.h"
#include "proto/asciicast.h"
#include "term/snapshot.h"

enum {
	PRIVATE_MODE = 0600
};

struct recorder {
	struct scope *scope; /* has no parent, so that the last writes outlast every caller */
	char *path, *title;
	bool replace;
	recorder_opened *opened;

	/* The thread's, while `busy`. */
	int fd;
	bool made_file, closing;
	struct buffer writing;
	int failure; /* an errno, or 0 */

	bool busy, begun, destroyed;
	int cols, rows;
	int64_t start_ms, last_ms;
	struct cast_writer writer;
	struct buffer unwritten;
	struct error error;

	struct scope *listening; /* NULL unless somebody is still to hear of a failure */
	recorder_done *failed, *flushed;
	void *failed_context, *flushed_context;
};

static int open_existing(const char *path)
{
	struct stat status;
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		fchmod(fd, PRIVATE_MODE);
	return fd;
}

static void open_file(void *job, const struct work *work)
{
	struct recorder *recorder = job;
	const char *path = recorder->path;
	bool to_stdout = strcmp(path, "-") == 0;
	int fd = to_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
	                   : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
	recorder->made_file = fd >= 0 && !to_stdout;
	if (fd < 0 && errno == EEXIST && recorder->replace)
		fd = open_existing(path);
	if (fd < 0 && errno == EEXIST)
		error_set(&recorder->error, ERROR_CONFLICT, "%s exists already", path);
	else if (fd < 0)
		error_set_errno(&recorder->error, errno, "cannot write %s", path);
	recorder->fd = fd;
}

static void on_opened(void *context, void *job)
{
	struct recorder *recorder = job;
	recorder_opened *opened = recorder->opened;
	if (recorder->fd >= 0) {
		recorder->opened = NULL;
		opened(context, NULL, recorder);
	} else {
		opened(context, &recorder->error, NULL);
	}
}

/* A recorder's memory goes only after a later job of its own, so this may follow its destroy. */
static void destroy_unless_taken(void *job)
{
	struct recorder *recorder = job;
	if (recorder->opened)
		recorder_destroy(recorder);
}

void recorder_open(struct scope *scope, const char *path, bool replace, const char *title,
                   recorder_opened *opened, void *context)
{
	static const struct work_type type = {open_file, on_opened, destroy_unless_taken};
	struct scope *own = scope_create(scope);
	scope_detach(own);
	struct recorder *recorder = scope_alloc(own, sizeof(*recorder));
	*recorder = (struct recorder){
		own, scope_strdup(own, path), scope_strdup(own, title), replace, opened, .fd = -1};
	work_start(scope, &type, recorder, context);
}

static void write_file(void *job, const struct work *work)
{
	struct recorder *recorder = job;
	if (!recorder->failure && !write_all(recorder->fd, buffer_span(&recorder->writing)))
		recorder->failure = errno;
	if (!recorder->closing || recorder->fd < 0)
		return;
	if (recorder->made_file && !recorder->begun)
		unlink(recorder->path);
	/* A network file system may tell of a failed write only now. */
	if (close(recorder->fd) != 0 && !recorder->failure)
		recorder->failure = errno;
}

static void start_writing(struct recorder *recorder);

static void fail(struct recorder *recorder, const char *cause)
{
	if (recorder_has_failed(recorder))
		return;
	error_set(&recorder->error, ERROR_SYSTEM, "cannot write %s: %s", recorder->path, cause);
	error_advise(&recorder->error, "what was recorded until now can be played");
}

static void on_written(void *context, void *job)
{
	struct recorder *recorder = job;
	buffer_finish(&recorder->writing);
	if (recorder->failure)
		fail(recorder, strerror(recorder->failure));
	const struct error *error = recorder_has_failed(recorder) ? &recorder->error : NULL;
	if (error && recorder->listening) {
		scope_destroy(recorder->listening);
		recorder->failed(recorder->failed_context, error);
	}
	recorder_done *flushed = recorder->flushed;
	if (flushed && recorder->unwritten.length == 0) {
		recorder->flushed = NULL;
		flushed(recorder->flushed_context, error);
	}
	recorder->busy = false;
	if (recorder->closing) {
		scope_destroy(recorder->listening);
		scope_destroy(recorder->scope);
	} else if (recorder->unwritten.length > 0 || recorder->flushed || recorder->destroyed) {
		start_writing(recorder);
	}
}

static void start_writing(struct recorder *recorder)
{
	static const struct work_type type = {write_file, on_written};
	if (recorder->busy)
		return;
	recorder->busy = true;
	recorder->closing = recorder->destroyed;
	recorder->writing = recorder->unwritten;
	recorder->unwritten = (struct buffer){0};
	work_start(recorder->scope, &type, recorder, NULL);
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	recorder->destroyed = true;
	start_writing(recorder);
}

const char *recorder_path(const struct recorder *recorder)
{
	return recorder->path;
}

static void stop_listening(void *context)
{
	((struct recorder *)context)->listening = NULL;
}

void recorder_on_failure(struct recorder *recorder, struct scope *scope, recorder_done *failed,
                         void *context)
{
	recorder->listening = scope_create(scope);
	scope_on_destroy(recorder->listening, stop_listening, recorder);
	recorder->failed = failed;
	recorder->failed_context = context;
}

bool recorder_is_behind(const struct recorder *recorder)
{
	return recorder->unwritten.length > RECORDER_UNWRITTEN_LIMIT / 16;
}

bool recorder_has_failed(const struct recorder *recorder)
{
	return recorder->error.kind != ERROR_NONE;
}

void recorder_flush(struct recorder *recorder, recorder_done *flushed, void *context)
{
	recorder->flushed = flushed;
	recorder->flushed_context = context;
	start_writing(recorder);
}

void recorder_begin(struct recorder *recorder, int cols, int rows, int64_t time_ms,
                    uint64_t wall_ms)
{
	recorder->begun = true;
	recorder->cols = cols;
	recorder->rows = rows;
	recorder->start_ms = recorder->last_ms = time_ms;
	cast_write_header(&recorder->unwritten,
	                  &(struct cast_header){cols, rows, wall_ms, .title = recorder->title});
	start_writing(recorder);
}

static void write_event(struct recorder *recorder, struct cast_event event, int64_t time_ms)
{
	if (recorder->unwritten.length > RECORDER_UNWRITTEN_LIMIT)
		fail(recorder, "output came faster than it was written");
	if (recorder_has_failed(recorder))
		return;
	recorder->last_ms = MAX(recorder->last_ms, time_ms);
	event.time_ms = recorder->last_ms - recorder->start_ms;
	cast_write_event(&recorder->writer, &recorder->unwritten, &event);
	start_writing(recorder);
}

void recorder_output(struct recorder *recorder, struct span bytes, int64_t time_ms)
{
	write_event(recorder, (struct cast_event){CAST_OUTPUT, .text = bytes}, time_ms);
}

void recorder_input(struct recorder *recorder, struct span bytes, int64_t time_ms)
{
	write_event(recorder, (struct cast_event){CAST_INPUT, .text = bytes}, time_ms);
}

void recorder_mark(struct recorder *recorder, struct span label, int64_t time_ms)
{
	write_event(recorder, (struct cast_event){CAST_MARKER, .text = label}, time_ms);
}

void recorder_resize(struct recorder *recorder, int cols, int rows, int64_t time_ms)
{
	if (cols == recorder->cols && rows == recorder->rows)
		return;
	recorder->cols = cols;
	recorder->rows = rows;
	write_event(recorder, (struct cast_event){CAST_RESIZE, .cols = cols, .rows = rows},
	            time_ms);
}

void recorder_reset(struct recorder *recorder, int64_t time_ms)
{
	recorder_output(recorder, span_of("\030\033c"), time_ms);
}

void recorder_paint(struct recorder *recorder, const struct terminal *terminal, int64_t time_ms)
{
	struct buffer snapshot = {0};
	terminal_snapshot(terminal, 0, &snapshot);
	recorder_resize(recorder, terminal_cols(terminal), terminal_rows(terminal), time_ms);
	recorder_output(recorder, buffer_span(&snapshot), time_ms);
	buffer_finish(&snapshot);
}
