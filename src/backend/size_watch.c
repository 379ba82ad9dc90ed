#include "backend/size_watch.h"

#include <string.h>

#include "base/units.h"
#include "loop/loop.h"
#include "proto/lines.h"

enum {
	FIRST_SIZE_TIMEOUT_MS = 2000,
	RESTART_MS = 5000,
	LINE_MAX_LENGTH = 32,
};

struct size_watch {
	struct scope *scope;
	struct backend *backend;
	struct job_address job;
	size_listener *listener;
	void *context;
	struct loop_timer *timeout;
	struct loop_timer *restart;
	struct line_reader lines;
};

static bool parse_size(struct span line, uint64_t *cols, uint64_t *rows)
{
	const char *space = line.length > 0 ? memchr(line.data, ' ', line.length) : NULL;
	size_t at = space ? (size_t)(space - line.data) : 0;
	return parse_number(span_first(line, at), JOB_MAX_SIZE, rows) &&
	       parse_number(span_after(line, at + 1), JOB_MAX_SIZE, cols) && *cols > 0 && *rows > 0;
}

static void on_lines(void *context, struct span bytes)
{
	struct size_watch *watch = context;
	struct span line;
	uint64_t cols = 0;
	uint64_t rows = 0;
	bool known = false;
	while (line_reader_next(&watch->lines, &bytes, LINE_MAX_LENGTH, &line) == STREAM_ITEM)
		known = parse_size(line, &cols, &rows);
	if (known) {
		loop_timer_stop(watch->timeout);
		watch->listener(watch->context, (int)cols, (int)rows);
	}
}

static void on_ended(void *context, const struct error *error)
{
	struct size_watch *watch = context;
	line_reader_finish(&watch->lines);
	if (!error || error_is_transient(error))
		loop_timer_start(watch->restart, RESTART_MS);
	if (loop_timer_running(watch->timeout))
		loop_timer_start(watch->timeout, 0);
}

static void ask(void *context)
{
	struct size_watch *watch = context;
	backend_watch_size(watch->backend, watch->scope, &watch->job, on_lines, on_ended, watch);
}

static void give_up_waiting(void *context)
{
	struct size_watch *watch = context;
	watch->listener(watch->context, 0, 0);
}

static void release(void *context)
{
	line_reader_finish(&((struct size_watch *)context)->lines);
}

void size_watch_start(struct scope *scope, struct backend *backend, struct job_address job,
                      size_listener *listener, void *context)
{
	struct size_watch *watch = scope_alloc(scope, sizeof(*watch));
	*watch = (struct size_watch){scope, backend, job, listener, context};
	scope_on_destroy(scope, release, watch);
	watch->timeout = loop_timer_create(scope, give_up_waiting, watch);
	watch->restart = loop_timer_create(scope, ask, watch);
	loop_timer_start(watch->timeout, FIRST_SIZE_TIMEOUT_MS);
	ask(watch);
}
