/* A recording. Whatever is read from it can be written as one that reads again. */
#include "harness.h"
#include "proto/asciicast.h"
#include "proto/job.h"

struct rewriting {
	struct cast_writer writer;
	struct buffer out;
	uint64_t time_ms;
};

static void check_size(int cols, int rows)
{
	CHECK(cols >= 1 && cols <= JOB_MAX_SIZE && rows >= 1 && rows <= JOB_MAX_SIZE);
}

static void on_header(void *context, const struct cast_header *header)
{
	struct rewriting *rewriting = context;
	CHECK(rewriting->out.length == 0);
	check_size(header->cols, header->rows);
	cast_write_header(&rewriting->out, header);
}

static void on_event(void *context, const struct cast_event *event)
{
	struct rewriting *rewriting = context;
	CHECK(rewriting->out.length > 0 && event->time_ms >= rewriting->time_ms);
	rewriting->time_ms = event->time_ms;
	if (event->kind == CAST_RESIZE)
		check_size(event->cols, event->rows);
	cast_write_event(&rewriting->writer, &rewriting->out, event);
}

static bool rewrite(struct span file, struct rewriting *rewriting)
{
	static const struct cast_callbacks callbacks = {on_header, on_event};
	struct cast_reader reader = {&callbacks, rewriting};
	struct error error;
	bool read = cast_read(&reader, span_first(file, file.length / 2), &error) &&
	            cast_read(&reader, span_after(file, file.length / 2), &error) &&
	            cast_read_end(&reader, &error);
	if (!read)
		check_error(&error);
	cast_reader_finish(&reader);
	return read;
}

void fuzz_asciicast(struct span input)
{
	struct rewriting first = {0};
	struct rewriting second = {0};
	if (rewrite(input, &first))
		CHECK(rewrite(buffer_span(&first.out), &second));
	buffer_finish(&first.out);
	buffer_finish(&second.out);
}
