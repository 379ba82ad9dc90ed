#include "loop/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/host.h"
#include "base/log.h"
#include "base/paths.h"
#include "loop/fd_io.h"
#include "loop/private.h"

enum {
	DEFAULT_OUTPUT_LIMIT = 1024 * 1024,
	ERRORS_LIMIT = 4096,
	PIPE_READ_SIZE = 4096,
};

/* One of the program's outputs. */
struct child_capture {
	struct child *child;
	int fd; /* -1 if it is not collected */
	struct loop_watch *watch;
	struct buffer bytes;
	size_t limit;
	bool overflowed;
};

struct child {
	struct scope *scope;
	child_callback done;
	void *context;
	const char *program;
	uv_process_t *process; /* NULL once it has ended */
	struct fd_writer *input;
	struct child_capture output, errors;
	int exit_code;
	int failure; /* the errno of a start that failed */
};

static bool find_error(const struct child *child, struct error *error)
{
	if (child->failure)
		error_set_errno(error, child->failure, "cannot run %s", child->program);
	else if (child->output.overflowed)
		error_set(error, ERROR_LIMIT, "%s printed more than %zu bytes", child->program,
		          child->output.limit);
	return child->failure || child->output.overflowed;
}

static void finish(void *context)
{
	struct child *child = context;
	struct error error;
	struct child_result result = {
		.exit_code = child->exit_code,
		.output = buffer_span(&child->output.bytes),
		.errors = buffer_span(&child->errors.bytes),
	};
	bool failed = find_error(child, &error);
	scope_detach(child->scope);
	child->done(child->context, failed ? &error : NULL, failed ? NULL : &result);
	scope_destroy(child->scope);
}

/* Whether there may be more to read at once. */
static bool capture_read(struct child_capture *capture)
{
	if (!capture->watch)
		return false;
	char *room = buffer_reserve(&capture->bytes, PIPE_READ_SIZE);
	ssize_t count = read(capture->fd, room, PIPE_READ_SIZE);
	if (count == 0)
		loop_watch_set(capture->watch, 0);
	if (count <= 0)
		return false;
	buffer_commit(&capture->bytes, (size_t)count);
	if (capture->bytes.length > capture->limit) {
		capture->overflowed = true;
		buffer_truncate(&capture->bytes, capture->limit);
	}
	return !capture->overflowed;
}

static void on_readable(void *context, unsigned events)
{
	struct child_capture *capture = context;
	capture_read(capture);
	if (capture->child->output.overflowed)
		finish(capture->child);
}

/* Does not wait for the pipes to close: a daemon that the program started may hold them. */
static void on_process_exit(uv_process_t *process, int64_t status, int signal_number)
{
	struct child *child = process->data;
	loop_release_handle(process);
	if (!child)
		return;
	child->process = NULL;
	child->exit_code = signal_number ? 128 + signal_number : (int)status;
	while (capture_read(&child->output) || capture_read(&child->errors))
		continue;
	scope_loop(child->scope)->events++;
	finish(child);
}

static void capture_finish(struct child_capture *capture)
{
	if (capture->fd >= 0)
		close(capture->fd);
	if (capture->bytes.data)
		sodium_memzero(capture->bytes.data, capture->bytes.length);
	buffer_finish(&capture->bytes);
}

static void release(void *context)
{
	struct child *child = context;
	capture_finish(&child->output);
	capture_finish(&child->errors);
	if (!child->process)
		return;
	/* The handle stays to reap the program, but does not keep the loop from ending. */
	uv_process_kill(child->process, SIGTERM);
	child->process->data = NULL;
	uv_unref((uv_handle_t *)child->process);
}

/* Each of these returns the program's end of a pipe, or -1. */
static int open_capture(struct child *child, struct child_capture *capture)
{
	int ends[2];
	if (host_pipe(ends, 0) != 0) {
		child->failure = errno;
		return -1;
	}
	capture->fd = ends[0];
	fcntl(capture->fd, F_SETFL, O_NONBLOCK);
	capture->watch = loop_watch_create(child->scope, capture->fd, on_readable, capture);
	if (capture->watch)
		loop_watch_set(capture->watch, LOOP_READABLE);
	return ends[1];
}

static void end_input(void *context)
{
	struct child *child = context;
	fd_writer_destroy(child->input);
}

/* A program need not read all of its input. */
static void on_input_failed(void *context, const struct error *error)
{
	end_input(context);
}

static int open_input(struct child *child, struct span input)
{
	static const struct fd_writer_callbacks callbacks = {end_input, on_input_failed};
	int ends[2];
	if (host_pipe(ends, 0) != 0) {
		child->failure = errno;
		return -1;
	}
	/* The writer has a descriptor of its own, so its end is the end of the input. */
	child->input = fd_writer_create(child->scope, ends[1], &callbacks, child);
	close(ends[1]);
	fd_writer_write(child->input, input);
	if (fd_writer_queued(child->input) == 0)
		end_input(child);
	return ends[0];
}

static void spawn(struct child *child, const struct child_request *request, const int fds[3])
{
	uv_stdio_container_t stdio[3];
	for (size_t i = 0; i < COUNT_OF(stdio); i++)
		stdio[i] = (uv_stdio_container_t){.flags = fds[i] < 0 ? UV_IGNORE : UV_INHERIT_FD,
		                                  .data.fd = fds[i]};
	uv_process_options_t options = {
		.exit_cb = on_process_exit,
		.file = request->argv[0],
		.args = (char **)request->argv,
		.env = (char **)request->environment,
		.cwd = request->directory,
		.stdio_count = COUNT_OF(stdio),
		.stdio = stdio,
	};
	uv_process_t *process = xmalloc(sizeof(*process));
	child->failure = -uv_spawn(&scope_loop(child->scope)->uv, process, &options);
	process->data = child;
	if (child->failure)
		loop_release_handle(process);
	else
		child->process = process;
}

static void spawn_with_pipes(struct child *child, const struct child_request *request)
{
	int fds[3] = {request->input_fd ? *request->input_fd : open_input(child, request->input),
	              -1, -1};
	if (request->streams == CHILD_CAPTURED) {
		fds[1] = open_capture(child, &child->output);
		fds[2] = open_capture(child, &child->errors);
	}
	if (!child->failure)
		spawn(child, request, fds);
	for (size_t i = request->input_fd ? 1 : 0; i < COUNT_OF(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
}

void child_run(struct scope *scope, const struct child_request *request, child_callback done,
               void *context)
{
	struct scope *own = scope_create(scope);
	struct child *child = scope_alloc(own, sizeof(*child));
	size_t limit = request->output_limit ? request->output_limit : DEFAULT_OUTPUT_LIMIT;
	*child = (struct child){
		.scope = own,
		.done = done,
		.context = context,
		.program = scope_strdup(own, request->argv[0]),
		.output = {.child = child, .fd = -1, .limit = limit},
		.errors = {.child = child, .fd = -1, .limit = ERRORS_LIMIT},
	};
	scope_on_destroy(own, release, child);
	log_debug("running %s", child->program);

	if (request->streams == CHILD_INHERITED)
		spawn(child, request, (int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
	else
		spawn_with_pipes(child, request);
	if (child->failure)
		loop_defer(own, finish, child);
}

char *own_program(void)
{
	char path[PATH_MAX];
	size_t size = sizeof(path);
	return uv_exepath(path, &size) == 0 ? xstrdup(path) : NULL;
}

char *own_program_folder(void)
{
	char *program = own_program();
	char *folder = program ? path_dirname(program) : NULL;
	free(program);
	return folder;
}
