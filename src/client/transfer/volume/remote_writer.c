/* An upload. One piece travels while the thread fills the next. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "client/transfer/volume/remote.h"

enum {
	PIECE_MIN_LENGTH = 32 * 1024
};

struct remote_writer {
	struct volume_writer writer;
	struct remote_volume *remote;
	char *path;
	struct upload upload;
	struct remote_call piece;
	struct buffer travelling; /* from `piece.number` on */
	struct buffer filling;
	size_t piece_length; /* less on a link that keeps breaking, so that some get through */
	bool awaited;        /* `piece` is under way */
	bool has_part;       /* there may be a temporary file in the sandbox */
};

static void start_piece(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_upload_piece(self->remote->backend, call->scope, self->upload, self->number,
	                     self->bytes, remote_call_note_progress, loop_call_end, call);
}

static void send_piece(struct remote_writer *self)
{
	self->piece.bytes = span_first(buffer_span(&self->travelling), self->piece_length);
	self->awaited = self->has_part = true;
	loop_call_send(self->remote->volume.thread, &self->piece.call);
}

/* Until all of `travelling` has arrived. */
static bool await_pieces(struct remote_writer *self, struct error *error)
{
	while (self->awaited) {
		self->awaited = false;
		if (loop_call_await(&self->piece.call, error)) {
			remote_note_success(self->remote);
			self->piece.number += self->piece.bytes.length;
			buffer_consume(&self->travelling, self->piece.bytes.length);
			self->piece_length = MIN(2 * self->piece_length, PIECE_MAX_LENGTH);
			if (self->travelling.length == 0)
				break;
		} else if (remote_recover(self->remote, error)) {
			self->piece_length = MAX(self->piece.bytes.length / 2, PIECE_MIN_LENGTH);
		} else {
			return false;
		}
		send_piece(self);
	}
	return true;
}

static bool send_filled(struct remote_writer *self, struct error *error)
{
	if (!await_pieces(self, error))
		return false;
	struct buffer spent = self->travelling;
	self->travelling = self->filling;
	self->filling = spent;
	send_piece(self);
	return true;
}

static bool write_remote(struct volume_writer *writer, struct span bytes, struct error *error)
{
	struct remote_writer *self = CONTAINER_OF(writer, struct remote_writer, writer);
	while (bytes.length > 0) {
		struct span part = span_first(bytes, PIECE_MAX_LENGTH - self->filling.length);
		buffer_append_span(&self->filling, part);
		bytes = span_after(bytes, part.length);
		if (self->filling.length == PIECE_MAX_LENGTH && !send_filled(self, error))
			return false;
	}
	return true;
}

static void start_commit(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_commit_upload(self->remote->backend, call->scope, self->upload, &self->entry,
	                      loop_call_end, call);
}

/* When only the answer was lost, a second commit finds nothing to do. */
static bool is_in_place(struct remote_writer *self, const struct entry *whole)
{
	struct remote_call call = {
		{remote_start_checksum}, .path = self->path, .number = whole->size + 1};
	struct error ignored;
	return remote_run_with_retries(self->remote, &call, &ignored) &&
	       strcmp(call.entry.checksum, whole->checksum) == 0;
}

static bool commit_remote(struct volume_writer *writer, const struct entry *whole,
                          struct error *error)
{
	struct remote_writer *self = CONTAINER_OF(writer, struct remote_writer, writer);
	bool more = self->filling.length > 0 || whole->size == 0;
	if ((more && !send_filled(self, error)) || !await_pieces(self, error))
		return false;

	struct remote_call call = {
		{start_commit}, self->remote, .upload = &self->upload, .entry = *whole};
	bool committed = loop_call_run(self->remote->volume.thread, &call.call, error);
	if (!committed && remote_recover(self->remote, error))
		committed = remote_run_with_retries(self->remote, &call, error) ||
		            (!error_is_transient(error) && is_in_place(self, whole));
	self->has_part = !committed;
	return committed;
}

static void start_discarding(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_discard_upload(self->remote->backend, call->scope, self->upload, loop_call_end,
	                       call);
}

static void close_remote(struct volume_writer *writer, bool keep)
{
	struct remote_writer *self = CONTAINER_OF(writer, struct remote_writer, writer);
	loop_call_recall(&self->piece.call);
	struct remote_call call = {
		{start_discarding, .cleans_up = true}, self->remote, .upload = &self->upload};
	struct error ignored;
	if (self->has_part && !keep && remote_check_running(self->remote, true, &ignored))
		loop_call_run(self->remote->volume.thread, &call.call, &ignored);
	buffer_finish(&self->travelling);
	buffer_finish(&self->filling);
	free(self->path);
	free(self);
}

static void start_measuring(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_measure_upload(self->remote->backend, call->scope, self->upload,
	                       remote_call_keep_entry, call);
}

static bool find_earlier_part(struct remote_writer *self, uint64_t size, struct error *error)
{
	struct remote_call call = {{start_measuring}, .upload = &self->upload};
	if (!remote_run_with_retries(self->remote, &call, error))
		return false;
	self->has_part = call.entry.size > 0;
	if (call.entry.size <= size)
		self->writer.held = self->piece.number = call.entry.size;
	return true;
}

struct volume_writer *remote_open_writer(struct volume *volume, const struct write_options *options,
                                         struct error *error)
{
	struct remote_writer *self = xmalloc(sizeof(*self));
	*self = (struct remote_writer){
		.writer = {.counts_progress = true,
	                   .write = write_remote,
	                   .commit = commit_remote,
	                   .close = close_remote},
		.remote = remote_of(volume),
		.path = location_join(options->location),
		.piece_length = PIECE_MAX_LENGTH,
	};
	self->upload = (struct upload){volume->sandbox, self->path, .durable = options->durable,
	                               .replaces = options->replaces};
	random_hex(self->upload.token, UPLOAD_TOKEN_SIZE);
	memcpy(self->upload.token, options->token, UPLOAD_TOKEN_SHARED_LENGTH);
	self->piece = (struct remote_call){{start_piece}, self->remote, .upload = &self->upload};

	/* Asking takes longer than sending one piece again. */
	if (options->resume && options->size > PIECE_MAX_LENGTH &&
	    !find_earlier_part(self, options->size, error)) {
		close_remote(&self->writer, true);
		return NULL;
	}
	return &self->writer;
}
