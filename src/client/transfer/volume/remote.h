/* What the parts of a sandbox's volume share: calls that call the backend, and trying again. */
#pragma once

#include "backend/trees.h"
#include "client/transfer/volume/volume.h"

struct remote_volume {
	struct volume volume;
	struct backend *backend;
	unsigned failures; /* since anything last got through */
};

/* A call with room for any one call's arguments and results. */
struct remote_call {
	struct loop_call call;
	struct remote_volume *remote;
	const char *path;
	const struct upload *upload;
	const char *const *names;
	const uint64_t *digests;
	uint64_t number;
	struct span bytes;

	struct entry entry; /* without strings */
	struct manifest *entries;
	struct buffer *output;
};

struct remote_volume *remote_of(struct volume *volume);
struct remote_call *remote_call_of(struct loop_call *call);
/* A file_done that keeps the entry and ends the call. */
void remote_call_keep_entry(void *call, const struct error *error, const struct entry *entry);
/* A data_listener that adds to `output`, and ends the call past `number` bytes. */
void remote_call_keep_bytes(void *call, struct span bytes);
/* A progress_listener for `bytes`, which start at the offset `number`. */
void remote_call_note_progress(void *call, uint64_t sent);

/* Any operation on files wakes a sandbox. After a failure this comes first, and does not. */
bool remote_check_running(struct remote_volume *remote, bool cleans_up, struct error *error);
/*
 * After a failure: whether to try again, having waited a while. If not, `error` says why, which may
 * now be that the sandbox has stopped.
 */
bool remote_recover(struct remote_volume *remote, struct error *error);
void remote_note_success(struct remote_volume *remote);
/* Runs the call until it succeeds or cannot. */
bool remote_run_with_retries(struct remote_volume *remote, struct remote_call *call,
                             struct error *error);

struct volume_reader *remote_open_reader(struct volume *volume, struct location location,
                                         uint64_t offset, uint64_t size, struct error *error);
struct volume_writer *remote_open_writer(struct volume *volume, const struct write_options *options,
                                         struct error *error);
/* Starts backend_checksum_file on `path` and `number`. */
void remote_start_checksum(struct loop_call *call);
