#include "client/transfer/queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "client/transfer/copy.h"
#include "loop/loop.h"

enum {
	RUNNING_AT_ONCE = 4,
	FINISHED_KEPT = 200,
	PROGRESS_INTERVAL_MS = 100,
};

struct transfer {
	struct transfer_queue *queue;
	struct strv texts; /* copies of its arguments, since its thread may outlive the queue */
	struct transfer_status status;
	struct copy copy;
	struct strv excludes;
	struct copy_thread *thread; /* while it is running */
	struct meter meter;
	bool unannounced; /* its state has changed since the listener last heard */
};

static const struct strv none;

struct transfer_queue {
	struct scope *scope;
	transfer_listener *listener;
	void *context;
	struct transfer **transfers;
	size_t count;
	size_t capacity;
	unsigned last_id;
	struct loop_timer *next_turn;
	struct loop_timer *next_sample;
};

static bool is_over(const struct transfer *transfer)
{
	return transfer->status.state != TRANSFER_WAITING &&
	       transfer->status.state != TRANSFER_RUNNING;
}

static void set_state(struct transfer *transfer, enum transfer_state state)
{
	transfer->status.state = state;
	transfer->unannounced = true;
	loop_timer_start(transfer->queue->next_turn, 0);
}

static void read_progress(struct transfer *transfer)
{
	const struct transfer_progress *progress = &transfer->copy.progress;
	struct transfer_status *status = &transfer->status;
	status->destination = progress->destination;
	status->total_known = progress->total_known;
	status->total_bytes = progress->total_bytes;
	status->done_bytes = progress->done_bytes + progress->partial_bytes;
	if (status->total_known && status->done_bytes > status->total_bytes)
		status->done_bytes = status->total_bytes;
	status->done_files = progress->done_files;
	status->total_files = progress->total_files;
	status->unchanged_files = progress->unchanged_files;
	status->reconnecting = transfer->thread && progress->reconnecting;
}

static void measure(struct transfer *transfer, uint64_t now_ms)
{
	struct transfer_status *status = &transfer->status;
	uint64_t resumed = transfer->copy.progress.resumed_bytes;
	status->bytes_per_second =
		meter_sample(&transfer->meter, now_ms,
	                     status->done_bytes > resumed ? status->done_bytes - resumed : 0);
	bool can_tell = status->total_known && status->bytes_per_second > 0;
	status->remaining_ms = can_tell ? (status->total_bytes - status->done_bytes) /
	                                                  status->bytes_per_second * 1000 +
	                                          1000
	                                : 0;
}

static void reset(struct transfer *transfer)
{
	struct copy *copy = &transfer->copy;
	free(copy->progress.destination);
	strv_finish(&copy->omissions);
	*copy = (struct copy){copy->source,          copy->destination,          copy->options,
	                      copy->source_endpoint, copy->destination_endpoint, copy->umask};
	transfer->meter = (struct meter){0};
	struct transfer_status *status = &transfer->status;
	*status = (struct transfer_status){status->id, status->state, status->direction,
	                                   status->name, .omissions = &none};
}

static void run_copy(struct copy_thread *thread, void *context)
{
	copy_run(&((struct transfer *)context)->copy, thread);
}

static void on_copy_ended(void *context)
{
	struct transfer *transfer = context;
	transfer->thread = NULL;
	read_progress(transfer);
	transfer->status.remaining_ms = 0;
	transfer->status.error = transfer->copy.error;
	transfer->status.omissions = &transfer->copy.omissions;
	enum error_kind kind = transfer->copy.error.kind;
	set_state(transfer, kind == ERROR_NONE        ? TRANSFER_DONE
	                    : kind == ERROR_CANCELLED ? TRANSFER_CANCELLED
	                                              : TRANSFER_FAILED);
}

static void destroy_transfer(void *context)
{
	struct transfer *transfer = context;
	reset(transfer);
	strv_finish(&transfer->excludes);
	strv_finish(&transfer->texts);
	free(transfer);
}

static void start(struct transfer *transfer)
{
	struct transfer_queue *queue = transfer->queue;
	static const struct copy_thread_callbacks callbacks = {run_copy, on_copy_ended,
	                                                       destroy_transfer};
	transfer->thread =
		copy_thread_start(queue->scope, &callbacks, transfer, &transfer->status.error);
	set_state(transfer, transfer->thread ? TRANSFER_RUNNING : TRANSFER_FAILED);
	if (!loop_timer_running(queue->next_sample))
		loop_timer_start(queue->next_sample, PROGRESS_INTERVAL_MS);
}

/* Two that may write the same thing go in the order in which they were asked for. */
static bool may_collide(const struct transfer *left, const struct transfer *right)
{
	const struct place *first = &left->copy.destination, *second = &right->copy.destination;
	if (first->backend != second->backend || !text_equals(first->sandbox, second->sandbox) ||
	    !text_equals(first->path, second->path))
		return false;
	return !first->path || text_equals(left->status.name, right->status.name) ||
	       left->copy.options.recursive || right->copy.options.recursive;
}

static void start_waiting(struct transfer_queue *queue)
{
	struct transfer *running[RUNNING_AT_ONCE];
	size_t count = 0;
	for (size_t i = 0; i < queue->count; i++) {
		if (queue->transfers[i]->thread)
			running[count++] = queue->transfers[i];
	}
	for (size_t i = 0; i < queue->count && count < RUNNING_AT_ONCE; i++) {
		struct transfer *transfer = queue->transfers[i];
		bool may_start = transfer->status.state == TRANSFER_WAITING;
		for (size_t other = 0; may_start && other < count; other++)
			may_start = !may_collide(transfer, running[other]);
		if (may_start) {
			start(transfer);
			running[count++] = transfer;
		}
	}
}

static void drop_finished(struct transfer_queue *queue, size_t kept_at_most)
{
	size_t finished = queue->count - transfer_queue_unfinished(queue), kept = 0;
	for (size_t i = 0; i < queue->count; i++) {
		struct transfer *transfer = queue->transfers[i];
		if (finished > kept_at_most && is_over(transfer) && !transfer->unannounced) {
			destroy_transfer(transfer);
			finished--;
		} else {
			queue->transfers[kept++] = transfer;
		}
	}
	queue->count = kept;
}

/* The listener may change the list, so each search starts afresh. */
static void announce(struct transfer_queue *queue)
{
	for (size_t i = 0; i < queue->count;) {
		struct transfer *transfer = queue->transfers[i++];
		if (!transfer->unannounced)
			continue;
		transfer->unannounced = false;
		size_t count = queue->count;
		queue->listener(queue->context, &transfer->status);
		if (queue->count != count)
			i = 0;
	}
}

static void on_next_turn(void *context)
{
	struct transfer_queue *queue = context;
	start_waiting(queue);
	announce(queue);
	drop_finished(queue, FINISHED_KEPT);
}

static void on_next_sample(void *context)
{
	struct transfer_queue *queue = context;
	for (size_t i = 0; i < queue->count; i++) {
		struct transfer *transfer = queue->transfers[i];
		if (!transfer->thread)
			continue;
		read_progress(transfer);
		measure(transfer, loop_now(scope_loop(queue->scope)));
		transfer->unannounced = true;
		loop_timer_start(queue->next_sample, PROGRESS_INTERVAL_MS);
	}
	announce(queue);
}

struct transfer_queue *transfer_queue_create(struct loop *loop, transfer_listener *listener,
                                             void *context)
{
	struct scope *scope = scope_create(loop_scope(loop));
	struct transfer_queue *queue = scope_alloc(scope, sizeof(*queue));
	queue->scope = scope;
	queue->listener = listener;
	queue->context = context;
	queue->next_turn = loop_timer_create(scope, on_next_turn, queue);
	queue->next_sample = loop_timer_create(scope, on_next_sample, queue);
	return queue;
}

void transfer_queue_destroy(struct transfer_queue *queue)
{
	if (!queue)
		return;
	for (size_t i = 0; i < queue->count; i++) {
		if (!queue->transfers[i]->thread)
			destroy_transfer(queue->transfers[i]);
	}
	free(queue->transfers);
	scope_destroy(queue->scope);
}

static const char *keep_text(struct transfer *transfer, const char *text)
{
	if (!text)
		return NULL;
	strv_push(&transfer->texts, text);
	return transfer->texts.items[transfer->texts.count - 1];
}

static struct place copy_place(struct transfer *transfer, const struct place *place)
{
	const char *path = place->backend && !(place->path && *place->path) ? "." : place->path;
	return (struct place){place->backend, keep_text(transfer, place->sandbox),
	                      keep_text(transfer, path)};
}

static const char *name_endpoint(struct transfer *transfer, const struct place *place)
{
	return place->backend ? keep_text(transfer, backend_name(place->backend)) : NULL;
}

static const char *name_transfer(struct transfer *transfer, const struct place *source)
{
	char *last = path_basename(source->path ? source->path : "-");
	char *printable =
		text_printable(source->backend && strcmp(last, ".") == 0 ? source->sandbox : last);
	const char *name = keep_text(transfer, printable);
	free(printable);
	free(last);
	return name;
}

unsigned transfer_queue_add(struct transfer_queue *queue, const struct place *source,
                            const struct place *destination, const struct transfer_options *options)
{
	struct transfer *transfer = xcalloc(1, sizeof(*transfer));
	transfer->queue = queue;
	transfer->copy.source = copy_place(transfer, source);
	transfer->copy.destination = copy_place(transfer, destination);
	transfer->copy.source_endpoint = name_endpoint(transfer, source);
	transfer->copy.destination_endpoint = name_endpoint(transfer, destination);
	transfer->copy.umask = process_umask();
	if (options) {
		transfer->copy.options = *options;
		strv_extend(&transfer->excludes, options->excludes);
		transfer->copy.options.excludes = strv_items(&transfer->excludes);
	}
	transfer->status.omissions = &none;
	transfer->status.id = ++queue->last_id;
	transfer->status.name = name_transfer(transfer, &transfer->copy.source);
	transfer->status.direction = !source->backend       ? TRANSFER_UPLOAD
	                             : destination->backend ? TRANSFER_BETWEEN
	                                                    : TRANSFER_DOWNLOAD;

	queue->transfers = xgrow(queue->transfers, &queue->capacity, queue->count + 1,
	                         sizeof(*queue->transfers));
	queue->transfers[queue->count++] = transfer;
	set_state(transfer, TRANSFER_WAITING);
	return transfer->status.id;
}

static struct transfer *find(const struct transfer_queue *queue, unsigned id)
{
	for (size_t i = 0; i < queue->count; i++) {
		if (queue->transfers[i]->status.id == id)
			return queue->transfers[i];
	}
	return NULL;
}

void transfer_queue_cancel(struct transfer_queue *queue, unsigned id)
{
	struct transfer *transfer = find(queue, id);
	if (transfer && transfer->thread) {
		copy_thread_cancel(transfer->thread);
	} else if (transfer && !is_over(transfer)) {
		error_set(&transfer->status.error, ERROR_CANCELLED, "the copy was cancelled");
		set_state(transfer, TRANSFER_CANCELLED);
	}
}

void transfer_queue_retry(struct transfer_queue *queue, unsigned id)
{
	struct transfer *transfer = find(queue, id);
	if (!transfer || !is_over(transfer) || transfer->status.state == TRANSFER_DONE)
		return;
	reset(transfer);
	set_state(transfer, TRANSFER_WAITING);
}

void transfer_queue_clear(struct transfer_queue *queue)
{
	drop_finished(queue, 0);
}

size_t transfer_queue_count(const struct transfer_queue *queue)
{
	return queue->count;
}

const struct transfer_status *transfer_queue_at(const struct transfer_queue *queue, size_t index)
{
	return &queue->transfers[index]->status;
}

size_t transfer_queue_unfinished(const struct transfer_queue *queue)
{
	size_t count = 0;
	for (size_t i = 0; i < queue->count; i++)
		count += !is_over(queue->transfers[i]);
	return count;
}
