/* Events from outside the process: descriptors and signals. */
#include <fcntl.h>
#include <stdlib.h>

#include "loop/private.h"

struct loop_watch {
	struct scope *scope;
	uv_poll_t *handle;
	unsigned events;
	loop_watch_callback callback;
	void *context;
};

struct loop_signal {
	struct scope *scope;
	loop_signal_callback callback;
	void *context;
};

static void start_polling(struct loop_watch *watch);

static void on_poll(uv_poll_t *handle, int status, int ready)
{
	struct loop_watch *watch = handle->data;
	unsigned events = (ready & UV_READABLE ? LOOP_READABLE : 0) |
	                  (ready & UV_WRITABLE ? LOOP_WRITABLE : 0);
	if (status < 0) {
		/* libuv stops the handle on an error, though bytes may be left to read. */
		events = watch->events;
		start_polling(watch);
	}
	scope_loop(watch->scope)->events++;
	watch->callback(watch->context, events);
}

static void start_polling(struct loop_watch *watch)
{
	int events = (watch->events & LOOP_READABLE ? UV_READABLE : 0) |
	             (watch->events & LOOP_WRITABLE ? UV_WRITABLE : 0);
	uv_poll_start(watch->handle, events, on_poll);
}

struct loop_watch *loop_watch_create(struct scope *scope, int fd, loop_watch_callback callback,
                                     void *context)
{
	uv_poll_t *handle = xmalloc(sizeof(*handle));
	int flags = fcntl(fd, F_GETFL);
	if (flags < 0 || uv_poll_init(&scope_loop(scope)->uv, handle, fd) != 0) {
		free(handle);
		return NULL;
	}
	/* libuv made it non-blocking, for every process that shares it. */
	if (!(flags & O_NONBLOCK))
		fcntl(fd, F_SETFL, flags);

	struct loop_watch *watch = scope_alloc(scope, sizeof(*watch));
	*watch = (struct loop_watch){
		.scope = scope, .handle = handle, .callback = callback, .context = context};
	handle->data = watch;
	scope_on_destroy(scope, loop_release_handle, handle);
	return watch;
}

void loop_watch_set(struct loop_watch *watch, unsigned events)
{
	if (events == watch->events)
		return;
	watch->events = events;
	start_polling(watch);
}

static void on_signal(uv_signal_t *handle, int number)
{
	struct loop_signal *receiver = handle->data;
	scope_loop(receiver->scope)->events++;
	receiver->callback(receiver->context, number);
}

void loop_signal_create(struct scope *scope, int number, loop_signal_callback callback,
                        void *context)
{
	struct loop_signal *receiver = scope_alloc(scope, sizeof(*receiver));
	*receiver = (struct loop_signal){.scope = scope, .callback = callback, .context = context};

	uv_signal_t *handle = xmalloc(sizeof(*handle));
	uv_signal_init(&scope_loop(scope)->uv, handle);
	handle->data = receiver;
	uv_signal_start(handle, on_signal, number);
	scope_on_destroy(scope, loop_release_handle, handle);
}
