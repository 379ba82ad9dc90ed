#include "loop/folder_watch.h"

#include "loop/private.h"

struct folder_watcher {
	struct loop *loop;
	scope_callback changed;
	void *context;
};

static void on_event(uv_fs_event_t *handle, const char *name, int events, int status)
{
	struct folder_watcher *watcher = handle->data;
	watcher->loop->events++;
	watcher->changed(watcher->context);
}

bool folder_watch(struct scope *scope, const char *path, scope_callback changed, void *context)
{
	struct folder_watcher *watcher = scope_alloc(scope, sizeof(*watcher));
	*watcher = (struct folder_watcher){scope_loop(scope), changed, context};
	uv_fs_event_t *handle = xmalloc(sizeof(*handle));
	uv_fs_event_init(&watcher->loop->uv, handle);
	handle->data = watcher;
	scope_on_destroy(scope, loop_release_handle, handle);
	return uv_fs_event_start(handle, on_event, path, 0) == 0;
}
