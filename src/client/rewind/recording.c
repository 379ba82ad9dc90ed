#include "client/rewind/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/units.h"
#include "record/reader.h"

enum {
	FILE_LIMIT = 1 << 30,
	/* Below this, opening a file at once matters more than the memory. */
	COMPRESS_FROM = 64 << 20,
	SCROLLBACK = 1000, /* for a resize to draw on */
	PIECE_SIZE = 64 << 10,
};

static void play_output(struct recording *recording, struct span bytes, int64_t time_ms)
{
	for (; bytes.length > 0; bytes = span_after(bytes, TIMELINE_PIECE_SIZE)) {
		struct span piece = span_first(bytes, TIMELINE_PIECE_SIZE);
		timeline_prepare(recording->timeline, recording->terminal, time_ms);
		terminal_write(recording->terminal, piece);
		timeline_add_output(recording->timeline, recording->terminal, piece, time_ms);
	}
}

static void on_header(void *context, const struct cast_header *header)
{
	struct recording *recording = context;
	recording->title = xstrdup(header->title);
	recording->started_ms = header->started_ms;
	recording->duration_ms = header->duration_ms;
	recording->idle_limit_ms = header->idle_limit_ms;
	terminal_resize(recording->terminal, header->cols, header->rows);
	/* It starts at 0, also where its first output comes later, or never. */
	play_output(recording, span_of("\033[m"), 0);
}

static void on_event(void *context, const struct cast_event *event)
{
	struct recording *recording = context;
	struct timeline *timeline = recording->timeline;
	struct terminal *terminal = recording->terminal;
	int64_t time_ms = (int64_t)event->time_ms;
	if (event->kind == CAST_OUTPUT) {
		play_output(recording, event->text, time_ms);
	} else if (event->kind == CAST_MARKER) {
		char label[256];
		text_copy_printable(label, sizeof(label), span_first(event->text, sizeof(label)));
		timeline_mark(timeline, terminal, label, time_ms);
	} else if (event->kind == CAST_RESIZE) {
		terminal_resize(terminal, event->cols, event->rows);
		timeline_begin_chapter(timeline, terminal, CHAPTER_RESIZE, time_ms);
	}
	if (timeline_size(timeline) > COMPRESS_FROM)
		timeline_compress_some(timeline);
}

void recording_init(struct recording *recording, size_t limit)
{
	static const struct cast_callbacks callbacks = {on_header, on_event};
	*recording = (struct recording){
		.timeline = timeline_create(limit),
		.reader = {&callbacks, recording},
		.terminal = terminal_create(1, 1, SCROLLBACK, NULL, NULL),
	};
}

void recording_finish(struct recording *recording)
{
	timeline_release(recording->timeline);
	cast_reader_finish(&recording->reader);
	terminal_destroy(recording->terminal);
	free(recording->title);
	*recording = (struct recording){0};
}

static bool read_all(struct recording *recording, int fd, struct error *error)
{
	char piece[PIECE_SIZE];
	for (;;) {
		ssize_t length = read(fd, piece, sizeof(piece));
		if (length == 0)
			return cast_read_end(&recording->reader, error);
		if (length < 0 && errno != EINTR)
			return error_set_errno(error, errno, "cannot read it");
		if (length > 0 &&
		    !cast_read(&recording->reader, (struct span){piece, length}, error))
			return false;
		if (timeline_is_trimmed(recording->timeline))
			return error_set(error, ERROR_LIMIT, "it needs more than %s of memory",
			                 format_size(FILE_LIMIT).text);
	}
}

bool recording_load(struct recording *recording, const char *path, struct error *error)
{
	recording_init(recording, FILE_LIMIT);
	bool from_stdin = strcmp(path, "-") == 0;
	int fd = from_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_set_errno(error, errno, "cannot open %s", path);
	bool loaded = read_all(recording, fd, error);
	if (!from_stdin)
		close(fd);
	if (!loaded && error->kind == ERROR_CORRUPT && recording->reader.line_number > 1)
		error_advise(error, "a recording is text: mend or remove that line");
	return loaded || error_wrap(error, "%s", path);
}

static void play_record_event(struct recording *recording, const struct record_reader *reader,
                              const struct record_event *event)
{
	struct timeline *timeline = recording->timeline;
	struct terminal *terminal = recording->terminal;
	if (timeline_is_empty(timeline))
		recording->started_ms = event->time_ms;
	int64_t time_ms = (int64_t)(event->time_ms - recording->started_ms);
	if (event->kind == RECORD_OUTPUT) {
		play_output(recording, event->bytes, time_ms);
		return;
	}
	record_reader_show(reader, event, terminal);
	timeline_begin_chapter(timeline, terminal,
	                       event->kind == RECORD_START ? CHAPTER_BREAK : CHAPTER_RESIZE,
	                       time_ms);
	timeline_prepare(timeline, terminal, time_ms);
	if (event->missing > 0) {
		char label[sizeof(struct record_gap_text) + 8];
		snprintf(label, sizeof(label), "gap: %s", record_gap_text(event->missing).text);
		timeline_mark(timeline, terminal, label, time_ms);
	}
}

bool recording_read_record(struct recording *recording, struct span record, const struct work *work,
                           struct error *error)
{
	struct record_reader *reader = record_reader_create(record, error);
	if (!reader)
		return false;
	for (struct record_event event;
	     !work_cancelled(work) && record_reader_next(reader, &event);) {
		play_record_event(recording, reader, &event);
		timeline_compress_some(recording->timeline);
	}
	const struct job *job = record_reader_job(reader);
	if (timeline_is_empty(recording->timeline)) {
		recording->started_ms = job->started_ms;
		terminal_resize(recording->terminal, MAX(job->cols, 1), MAX(job->rows, 1));
		timeline_prepare(recording->timeline, recording->terminal, 0);
	}
	record_reader_destroy(reader);
	return true;
}
