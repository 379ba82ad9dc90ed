/* What the parts of a sandbox's volume share: errands that call the backend, and trying again. */
#pragma once

#include "backend/trees.h"
#include "client/transfer/volume/volume.h"

struct remote {
	struct volume volume;
	struct backend *backend;
	unsigned failures; /* since anything last got through */
};

/* An errand with room for any one call's arguments and results. */
struct remote_errand {
	struct errand errand;
	struct remote *remote;
	const char *path;
	const struct upload *upload;
	const char *const *names;
	uint64_t number;
	struct span bytes;

	struct entry entry; /* without strings */
	struct manifest *entries;
	struct buffer *output;
};

struct remote *remote_of(struct volume *volume);
struct remote_errand *remote_errand_of(struct errand *errand);
/* A file_done that keeps the entry and ends the errand. */
void remote_errand_keep_entry(void *errand, const struct error *error, const struct entry *entry);
/* A progress_listener for `bytes`, which start at the offset `number`. */
void remote_errand_note_progress(void *errand, uint64_t sent);

/* Any operation on files wakes a sandbox. After a failure this comes first, and does not. */
bool remote_check_running(struct remote *remote, bool cleans_up, struct error *error);
/*
 * After a failure: whether to try again, having waited a while. If not, `error` says why, which may
 * now be that the sandbox has stopped.
 */
bool remote_recover(struct remote *remote, struct error *error);
void remote_note_success(struct remote *remote);
/* Runs the errand until it succeeds or cannot. */
bool remote_persist(struct remote *remote, struct remote_errand *errand, struct error *error);

struct reader *remote_open_reader(struct volume *volume, struct location location, uint64_t offset,
                                  uint64_t size, struct error *error);
struct writer *remote_open_writer(struct volume *volume, const struct writing *writing,
                                  struct error *error);
/* Starts backend_checksum_file on `path` and `number`. */
void remote_start_checksum(struct errand *errand);
