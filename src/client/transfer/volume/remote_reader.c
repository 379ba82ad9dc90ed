/* A download. It runs ahead on the loop, up to a bound, while the thread writes what has come. */
#include <stdlib.h>
#include <string.h>

#include "client/transfer/volume/remote.h"
#include "loop/loop.h"

enum {
	READ_AHEAD_LIMIT = 2 * 1024 * 1024,
	SYSFS_SIZE = 4096,
};

struct remote_reader {
	struct volume_reader reader;
	struct remote_volume *remote;
	char *path;
	uint64_t size;
	struct remote_call checksum; /* worked out in the sandbox while the bytes travel */
	struct loop_call take;
	struct buffer taken;

	/* The loop's. */
	struct scope *scope;
	struct file_reading *reading; /* NULL before it starts and after it ends */
	uint64_t position;
	struct buffer arrived;
	struct error failure;
	bool wanted; /* `take` waits for bytes */
};

static void hand_over(void *context)
{
	struct remote_reader *self = context;
	struct error failure = self->failure;
	struct buffer spent = self->taken;
	self->taken = self->arrived;
	self->arrived = spent;
	buffer_truncate(&self->arrived, 0);
	if (self->reading)
		reading_pause(self->reading, false);
	if (self->taken.length == 0)
		self->failure.kind = ERROR_NONE;
	loop_call_end(&self->take, self->taken.length == 0 ? &failure : NULL);
}

/* Not at once, so that all that comes in this turn of the loop goes over together. */
static void hand_over_if_wanted(struct remote_reader *self)
{
	if (self->wanted)
		loop_defer(self->take.scope, hand_over, self);
	self->wanted = false;
}

static void stop_reading(struct remote_reader *self)
{
	scope_destroy(self->scope);
	self->scope = NULL;
	self->reading = NULL;
}

static void on_ended(void *context, const struct error *error)
{
	struct remote_reader *self = context;
	if (error)
		self->failure = *error;
	else if (self->position != self->size)
		error_set(&self->failure, ERROR_CORRUPT, "it changed while it was being read");
	stop_reading(self);
	hand_over_if_wanted(self);
}

static void on_data(void *context, struct span bytes)
{
	struct remote_reader *self = context;
	if (bytes.length > self->size - self->position) {
		struct error error;
		error_set(&error, ERROR_PROTOCOL, "the sandbox sent more than was asked for");
		on_ended(self, &error);
		return;
	}
	buffer_append_span(&self->arrived, bytes);
	self->position += bytes.length;
	if (self->arrived.length >= READ_AHEAD_LIMIT)
		reading_pause(self->reading, true);
	if (bytes.length > 0)
		hand_over_if_wanted(self);
}

static void stop_wanting(void *context)
{
	((struct remote_reader *)context)->wanted = false;
}

static void start_taking(struct loop_call *call)
{
	struct remote_reader *self = CONTAINER_OF(call, struct remote_reader, take);
	bool idle = !self->reading && self->failure.kind == ERROR_NONE;
	if (idle && self->position < self->size) {
		struct file_range rest = {self->remote->volume.sandbox, self->path, self->position,
		                          self->size - self->position};
		self->scope = scope_create(copy_thread_scope(call->thread));
		self->reading = backend_read_file(self->remote->backend, self->scope, &rest,
		                                  on_data, on_ended, self);
	}
	if (self->arrived.length > 0 || !self->reading) {
		hand_over(self);
		return;
	}
	self->wanted = true;
	scope_on_destroy(call->scope, stop_wanting, self);
}

static bool read_remote(struct volume_reader *reader, struct span *bytes, struct error *error)
{
	struct remote_reader *self = CONTAINER_OF(reader, struct remote_reader, reader);
	while (!loop_call_run(self->remote->volume.thread, &self->take, error)) {
		if (!remote_recover(self->remote, error))
			return false;
	}
	remote_note_success(self->remote);
	*bytes = buffer_span(&self->taken);
	return true;
}

void remote_start_checksum(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_checksum_file(self->remote->backend, call->scope, self->remote->volume.sandbox,
	                      self->path, self->number, remote_call_keep_entry, call);
}

static bool checksum_remote(struct volume_reader *reader, char checksum[CHECKSUM_SIZE],
                            struct error *error)
{
	struct remote_reader *self = CONTAINER_OF(reader, struct remote_reader, reader);
	if (!loop_call_await(&self->checksum.call, error) &&
	    !(remote_recover(self->remote, error) &&
	      remote_run_with_retries(self->remote, &self->checksum, error)))
		return false;
	memcpy(checksum, self->checksum.entry.checksum, CHECKSUM_SIZE);
	return true;
}

static void start_reading_whole(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	struct file_range all = {self->remote->volume.sandbox, self->path, 0, self->number};
	buffer_truncate(self->output, 0);
	backend_read_file(self->remote->backend, call->scope, &all, remote_call_keep_bytes,
	                  loop_call_end, call);
}

/* For a file whose size is unsure. After a cut it starts again, since it may differ by then. */
static bool read_whole(struct volume_reader *reader, struct span *bytes, struct error *error)
{
	struct remote_reader *self = CONTAINER_OF(reader, struct remote_reader, reader);
	*bytes = span_of("");
	if (self->taken.length > 0)
		return true;
	struct remote_call call = {{start_reading_whole},
	                           .path = self->path,
	                           .number = UNSURE_CONTENTS_MAX + 1,
	                           .output = &self->taken};
	if (!remote_run_with_retries(self->remote, &call, error))
		return false;
	*bytes = buffer_span(&self->taken);
	return bytes->length <= UNSURE_CONTENTS_MAX ||
	       error_set(error, ERROR_LIMIT, "it gives no size, and holds more than %d MiB",
	                 UNSURE_CONTENTS_MAX >> 20);
}

static bool checksum_whole(struct volume_reader *reader, char checksum[CHECKSUM_SIZE],
                           struct error *error)
{
	struct remote_reader *self = CONTAINER_OF(reader, struct remote_reader, reader);
	uint64_t length = self->taken.length;
	/* The kernel makes up such a file for each reader, so there is nothing to compare it with.
	 */
	if (length != self->size && (self->size == 0 || self->size == SYSFS_SIZE)) {
		digest_of(buffer_span(&self->taken), checksum);
		return true;
	}
	if (length > self->size) {
		loop_call_recall(&self->checksum.call);
		self->checksum.number = length;
		loop_call_send(self->remote->volume.thread, &self->checksum.call);
	}
	return checksum_remote(reader, checksum, error);
}

static void start_closing(struct loop_call *call)
{
	stop_reading(CONTAINER_OF(call, struct remote_reader, take));
	loop_call_end(call, NULL);
}

static void close_remote(struct volume_reader *reader)
{
	struct remote_reader *self = CONTAINER_OF(reader, struct remote_reader, reader);
	loop_call_recall(&self->checksum.call);
	self->take.start = start_closing;
	self->take.cleans_up = true;
	struct error ignored;
	loop_call_run(self->remote->volume.thread, &self->take, &ignored);
	buffer_finish(&self->taken);
	buffer_finish(&self->arrived);
	free(self->path);
	free(self);
}

struct volume_reader *remote_open_reader(struct volume *volume, struct location location,
                                         uint64_t offset, uint64_t size, struct error *error)
{
	struct remote_reader *self = xmalloc(sizeof(*self));
	*self = (struct remote_reader){
		.reader = {read_remote, checksum_remote, close_remote},
		.remote = remote_of(volume),
		.path = location_join(location),
		.size = size,
		.take.start = start_taking,
		.position = offset,
	};
	if (size <= UNSURE_SIZE_MAX)
		self->reader = (struct volume_reader){read_whole, checksum_whole, close_remote};
	self->checksum = (struct remote_call){
		{remote_start_checksum}, self->remote, self->path, .number = size};
	loop_call_send(volume->thread, &self->checksum.call);
	return &self->reader;
}
