#include "backend/link.h"

#include "backend/dispatch.h"
#include "loop/loop.h"

enum {
	/* A bridge does not say when another client resizes, and ignores a size that it has. */
	REPEAT_SIZE_AFTER_MS = 1000,
	/* Long enough for the program to see the other size, or it would see no change. */
	REPAINT_MS = 200,
};

struct managed_link {
	struct link link;
	struct link_operations operations; /* zero-filled until the driver has opened it */
	link_listener *listener;
	void *context;
	struct scope *lifetime; /* ends with link_destroy */
	bool ready;
	struct link_abilities can;

	int cols, rows;         /* to return to, while `repainting` */
	uint64_t resized_at_ms; /* 0 for never */
	bool repainting;
	struct loop_timer *repaint_timer;
};

static struct managed_link *managed(const struct link *link)
{
	return CONTAINER_OF(link, struct managed_link, link);
}

static void shut(struct managed_link *self)
{
	struct link_operations operations = self->operations;
	self->operations = (struct link_operations){0};
	self->ready = false;
	if (operations.close)
		operations.close(&self->link);
	scope_destroy(self->link.scope);
	self->link.scope = NULL;
}

void link_change_operations(struct link *link, const struct link_operations *operations)
{
	if (managed(link)->operations.close)
		managed(link)->operations.close(link);
	managed(link)->operations = *operations;
}

static void emit_closed(struct managed_link *self, const struct link_event *event)
{
	/* The event may point into what the driver is about to free. */
	struct link_event copy = *event;
	struct error error;
	if (event->error) {
		error = *event->error;
		copy.error = &error;
	}
	copy.resume = scope_strdup(self->lifetime, event->resume);
	shut(self);
	self->listener(self->context, &copy);
}

bool link_emit(struct link *link, const struct link_event *event)
{
	struct managed_link *self = managed(link);
	if (event->kind == LINK_CLOSED) {
		emit_closed(self, event);
		return false;
	}
	if (event->kind == LINK_READY) {
		self->ready = true;
		self->can = event->can;
	}
	struct scope_guard guard;
	scope_guard_begin(&guard, link->scope);
	self->listener(self->context, event);
	return scope_guard_end(&guard);
}

void link_end(struct link *link, enum link_ending ending, const struct error *error)
{
	link_emit(link,
	          &(struct link_event){.kind = LINK_CLOSED, .ending = ending, .error = error});
}

static enum link_ending ending_for(const struct link *link, enum error_kind kind)
{
	switch (kind) {
	case ERROR_NETWORK:
	case ERROR_TIMEOUT:
	case ERROR_BUSY:
	case ERROR_REMOTE:
		return LINK_DROPPED;
	case ERROR_TLS:
	case ERROR_PROTOCOL:
		/* Where it worked before, this is a hotel's login page more often than not. */
		return link->options.resume ? LINK_DROPPED : LINK_FAILED;
	default:
		return LINK_FAILED;
	}
}

static void on_call_ended(void *context, const struct error *error)
{
	struct link *link = context;
	link_emit(link, &(struct link_event){
				.kind = LINK_CLOSED,
				.ending = error ? ending_for(link, error->kind) : LINK_FINISHED,
				.error = error,
				.retry_after_ms = link->call->retry_after_ms,
			});
}

static void open_with_driver(struct call *call, const void *arguments)
{
	struct managed_link *self = managed(call->link);
	const struct driver *driver = call->backend->driver;
	const struct link_operations *operations =
		call->job.kind == JOB_PROCESS && driver->process_links ? driver->process_links
								       : driver->links;
	if (!operations) {
		call_fail_lacking(call, "links");
		return;
	}
	self->operations = *operations;
	self->operations.open(&self->link);
}

static void ignore_outcome(void *context, const struct error *error)
{
}

static void prepare_with_driver(struct call *call, const void *arguments)
{
	if (call->backend->driver->prepare_link)
		call->backend->driver->prepare_link(call);
	else
		call_end(call, NULL);
}

void backend_prepare_link(struct backend *backend, struct scope *scope)
{
	struct call *call = call_begin(backend, scope, NULL, ignore_outcome, NULL);
	call->only_looks = true;
	call_start(call, prepare_with_driver, NULL);
}

static void end_repaint(void *context)
{
	struct managed_link *self = context;
	link_resize(&self->link, self->cols, self->rows);
}

struct link *link_open(struct backend *backend, const struct link_options *options,
                       link_listener *listener, void *context)
{
	struct scope *lifetime = scope_create(backend->scope);
	struct managed_link *self = scope_alloc(lifetime, sizeof(*self));
	self->lifetime = lifetime;
	self->listener = listener;
	self->context = context;
	self->repaint_timer = loop_timer_create(lifetime, end_repaint, self);

	struct link *link = &self->link;
	link->backend = backend;
	link->scope = scope_create(lifetime);
	link->options = *options;
	job_address_copy(lifetime, &link->options.job, &options->job);
	link->options.resume = scope_strdup(lifetime, options->resume);
	link->options.writer = scope_strdup(lifetime, options->writer);

	link->call = call_begin(backend, link->scope, options->job.sandbox, on_call_ended, link);
	link->call->inside = link->call->only_looks = true;
	link->call->job = link->options.job;
	link->call->link = link;
	call_start(link->call, open_with_driver, NULL);
	return link;
}

void link_destroy(struct link *link)
{
	if (!link)
		return;
	shut(managed(link));
	scope_destroy(managed(link)->lifetime);
}

bool link_is_read_only(const struct link *link)
{
	return link->options.read_only;
}

static bool takes_input(const struct link *link)
{
	return managed(link)->ready && !link->options.read_only;
}

static bool has_terminal(const struct link *link)
{
	return takes_input(link) && link->options.job.kind == JOB_SESSION;
}

void link_send(struct link *link, struct span bytes)
{
	if (takes_input(link) && bytes.length > 0 && managed(link)->operations.send)
		managed(link)->operations.send(link, bytes);
}

void link_end_input(struct link *link)
{
	if (takes_input(link) && !has_terminal(link) && managed(link)->operations.end_input)
		managed(link)->operations.end_input(link);
}

static bool can_resize(const struct link *link, int cols, int rows)
{
	return has_terminal(link) && cols > 0 && rows > 0 && managed(link)->operations.resize;
}

void link_resize(struct link *link, int cols, int rows)
{
	struct managed_link *self = managed(link);
	if (!can_resize(link, cols, rows))
		return;
	self->repainting = false;
	self->resized_at_ms = loop_now(backend_loop(link->backend));
	loop_timer_stop(self->repaint_timer);
	self->operations.resize(link, cols, rows);
}

void link_claim_size(struct link *link, int cols, int rows)
{
	const struct managed_link *self = managed(link);
	uint64_t age_ms = loop_now(backend_loop(link->backend)) - self->resized_at_ms;
	if (self->resized_at_ms == 0 || (!self->can.keep_size && age_ms >= REPEAT_SIZE_AFTER_MS))
		link_resize(link, cols, rows);
}

/* Changes the size and changes it back. */
void link_repaint(struct link *link, int cols, int rows)
{
	struct managed_link *self = managed(link);
	if (self->can.restore_screen || self->repainting || !can_resize(link, cols, rows))
		return;
	link_resize(link, cols, rows > 1 ? rows - 1 : 2);
	self->cols = cols;
	self->rows = rows;
	self->repainting = true;
	loop_timer_start(self->repaint_timer, REPAINT_MS);
}

bool link_is_repainting(const struct link *link)
{
	return managed(link)->repainting;
}

void link_set_colors(struct link *link, const struct terminal_colors *colors)
{
	if (has_terminal(link) && managed(link)->operations.set_colors)
		managed(link)->operations.set_colors(link, colors);
}

void link_pause(struct link *link, bool paused)
{
	if (managed(link)->ready && managed(link)->operations.pause)
		managed(link)->operations.pause(link, paused);
}
