#include "client/rewind/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "proto/asciicast.h"
#include "term/snapshot.h"

enum {
	PRIVATE_MODE = 0600
};

struct recorder {
	int fd;
	char *path, *title;
	bool made_file, begun;
	int cols, rows;
	int64_t start_ms, last_ms;
	struct cast_writer writer;
	struct buffer line;
	struct error error;
};

static int open_existing(const char *path)
{
	struct stat status;
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		fchmod(fd, PRIVATE_MODE);
	return fd;
}

struct recorder *recorder_create(const char *path, bool replace, const char *title,
                                 struct error *error)
{
	bool to_stdout = strcmp(path, "-") == 0;
	int fd = to_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
	                   : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
	bool made_file = fd >= 0 && !to_stdout;
	if (fd < 0 && errno == EEXIST && replace)
		fd = open_existing(path);
	if (fd < 0) {
		if (errno == EEXIST)
			error_set(error, ERROR_CONFLICT, "%s exists already", path);
		else
			error_set_errno(error, errno, "cannot write %s", path);
		return NULL;
	}
	struct recorder *recorder = xmalloc(sizeof(*recorder));
	*recorder = (struct recorder){fd, xstrdup(path), xstrdup(title), made_file};
	return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->made_file && !recorder->begun)
		unlink(recorder->path);
	close(recorder->fd);
	buffer_finish(&recorder->line);
	free(recorder->path);
	free(recorder->title);
	free(recorder);
}

bool recorder_check(const struct recorder *recorder, struct error *error)
{
	if (recorder->error.kind != ERROR_NONE)
		*error = recorder->error;
	return recorder->error.kind == ERROR_NONE;
}

const char *recorder_path(const struct recorder *recorder)
{
	return recorder->path;
}

static void write_line(struct recorder *recorder)
{
	if (recorder->error.kind == ERROR_NONE &&
	    !write_all(recorder->fd, buffer_span(&recorder->line))) {
		error_set_errno(&recorder->error, errno, "cannot write %s", recorder->path);
		error_advise(&recorder->error, "what was recorded until now can be played");
	}
	buffer_truncate(&recorder->line, 0);
}

void recorder_begin(struct recorder *recorder, int cols, int rows, int64_t time_ms,
                    uint64_t wall_ms)
{
	recorder->begun = true;
	recorder->cols = cols;
	recorder->rows = rows;
	recorder->start_ms = recorder->last_ms = time_ms;
	cast_write_header(&recorder->line,
	                  &(struct cast_header){cols, rows, wall_ms, .title = recorder->title});
	write_line(recorder);
}

static void write_event(struct recorder *recorder, struct cast_event event, int64_t time_ms)
{
	recorder->last_ms = MAX(recorder->last_ms, time_ms);
	event.time_ms = recorder->last_ms - recorder->start_ms;
	cast_write_event(&recorder->writer, &recorder->line, &event);
	write_line(recorder);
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
