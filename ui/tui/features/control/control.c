/* Taking commands from `dunemux do`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/host.h"
#include "base/paths.h"
#include "base/unix_socket.h"
#include "command/control.h"
#include "loop/descriptor.h"
#include "loop/fd_io.h"
#include "loop/loop.h"
#include "tui/core/run.h"

enum {
	MAX_CALLERS = 64
};

extern const struct feature control_feature;

struct control {
	struct app *app;
	char *path;
	int listener;
	int callers;
	uint64_t used_ms;
};

struct control_caller {
	struct control *control;
	struct scope *scope;
	struct fd_writer *writer;
	struct buffer request, output;
	struct run_origin origin;
	bool running;
};

static void send_object(struct control_caller *caller, json_t *object)
{
	char *text = json_dumps(object, JSON_COMPACT);
	char *line = xasprintf("%s\n", text);
	fd_writer_write(caller->writer, span_of(line));
	free(line);
	free(text);
	json_decref(object);
}

static void answer(void *context, const struct error *error)
{
	struct control_caller *caller = context;
	json_t *object =
		json_pack("{so}", "output", json_lossy_string(buffer_text(&caller->output)));
	if (error) {
		json_object_set_new(object, "kind", json_integer(error->kind));
		json_object_set_new(object, "cause", json_lossy_string(error->cause));
		json_object_set_new(object, "next", json_lossy_string(error->next_step));
	}
	send_object(caller, object);
}

static void hang_up(void *context, const struct error *error)
{
	scope_destroy(((struct control_caller *)context)->scope);
}

static void on_data(void *context, struct span bytes)
{
	struct control_caller *caller = context;
	if (caller->running || caller->request.length + bytes.length > CONTROL_MESSAGE_LIMIT) {
		hang_up(caller, NULL);
		return;
	}
	buffer_append_span(&caller->request, bytes);
	if (!memchr(bytes.data, '\n', bytes.length))
		return;
	json_t *request = json_loads(buffer_text(&caller->request), 0, NULL);
	const char *line = json_get_string(request, "line");
	caller->origin.folder = scope_strdup(caller->scope, json_get_string(request, "folder"));
	caller->origin.output = &caller->output;
	caller->running = true;
	run_line_from(caller->control->app, caller->scope, line ? line : "", &caller->origin,
	              answer, caller);
	json_decref(request);
}

static void release_caller(void *context)
{
	struct control_caller *caller = context;
	caller->control->callers--;
	buffer_finish(&caller->request);
	buffer_finish(&caller->output);
}

static void on_call(void *context, unsigned events)
{
	static const struct fd_reader_callbacks reading = {on_data, hang_up};
	static const struct fd_writer_callbacks writing = {.failed = hang_up};
	struct control *control = context;
	int fd = host_accept(control->listener);
	if (fd < 0)
		return;
	if (control->callers == MAX_CALLERS) {
		close(fd);
		return;
	}
	struct scope *scope = scope_create(app_scope(control->app));
	struct control_caller *caller = scope_alloc(scope, sizeof(*caller));
	*caller = (struct control_caller){control, scope};
	control->callers++;
	scope_on_destroy(scope, release_caller, caller);
	descriptor_own(scope, fd);
	caller->writer = fd_writer_create(scope, fd, &writing, caller);
	fd_reader_create(scope, fd, &reading, caller);
	send_object(caller, json_pack("{sI}", "used", (json_int_t)control->used_ms));
}

static void release(void *context)
{
	struct control *control = context;
	unlink(control->path);
	free(control->path);
}

static void note_key(struct app *app, struct key key, bool is_command)
{
	((struct control *)app_state(app, &control_feature))->used_ms = clock_monotonic_ms();
}

/* Without a socket the TUI is as useful as ever, and `do` says that it finds none. */
static void start(struct app *app)
{
	struct control *control = app_state(app, &control_feature);
	char *folder = app_options(app)->takes_commands ? path_runtime_directory(&(struct error){0})
	                                                : NULL;
	if (!folder)
		return;
	char id[13];
	random_hex(id, sizeof(id));
	/* `do` removes a socket that refuses it, so this one is hidden until it listens. */
	char *hidden = xasprintf("." CONTROL_SOCKET_PREFIX "%s", id);
	char *hidden_path = path_join(folder, hidden);
	int fd =
		descriptor_own(app_scope(app), unix_socket_open(folder, hidden, SOCK_STREAM, true));
	*control = (struct control){app, path_join(folder, hidden + 1), fd,
	                            .used_ms = clock_monotonic_ms()};
	scope_on_destroy(app_scope(app), release, control);
	if (fd >= 0 && listen(fd, MAX_CALLERS) == 0 && rename(hidden_path, control->path) == 0)
		loop_watch_set(loop_watch_create(app_scope(app), fd, on_call, control),
		               LOOP_READABLE);
	else
		unlink(hidden_path);
	free(hidden_path);
	free(hidden);
	free(folder);
}

static void wake(void *context)
{
}

/* The result of `do detach` is still to be sent, on one more turn of the loop. */
static void leaving(struct app *app)
{
	struct control *control = app_state(app, &control_feature);
	if (control->callers == 0)
		return;
	loop_defer(app_scope(app), wake, NULL);
	loop_run_once(scope_loop(app_scope(app)));
}

const struct feature control_feature = {.state_size = sizeof(struct control),
                                        .start = start,
                                        .key_pressed = note_key,
                                        .leaving = leaving};
