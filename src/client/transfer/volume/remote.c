#include "client/transfer/volume/remote.h"

#include <stdlib.h>
#include <string.h>

#include "backend/sandboxes.h"
#include "base/strv.h"

enum {
	FIRST_WAIT_MS = 125,
	LONGEST_WAIT_MS = 4000,
	/* The waits add up to about a minute. */
	MOST_FAILURES = 20,
};

struct remote *remote_of(struct volume *volume)
{
	return CONTAINER_OF(volume, struct remote, volume);
}

struct remote_errand *remote_errand_of(struct errand *errand)
{
	return CONTAINER_OF(errand, struct remote_errand, errand);
}

void remote_errand_keep_entry(void *errand, const struct error *error, const struct entry *entry)
{
	struct entry *kept = &remote_errand_of(errand)->entry;
	if (!error) {
		*kept = *entry;
		kept->name = kept->target = NULL;
	}
	errand_end(errand, error);
}

void remote_errand_note_progress(void *errand, uint64_t sent)
{
	const struct remote_errand *self = remote_errand_of(errand);
	self->remote->volume.progress->partial_bytes = self->number + sent;
}

static void on_sandbox(void *errand, const struct error *error, const struct sandbox *sandbox)
{
	struct error stopped;
	if (!error && sandbox->state == SANDBOX_STOPPED) {
		error_set(&stopped, ERROR_STOPPED, "sandbox \"%s\" stopped during the copy",
		          sandbox->name);
		error = &stopped;
	}
	errand_end(errand, error);
}

static void start_finding_sandbox(struct errand *errand)
{
	const struct remote *remote = remote_errand_of(errand)->remote;
	backend_find_sandbox(remote->backend, errand->scope, remote->volume.sandbox, on_sandbox,
	                     errand);
}

static int wait_after(unsigned failures)
{
	int wait_ms = failures == 0 ? 0 : FIRST_WAIT_MS;
	while (failures-- > 1 && wait_ms < LONGEST_WAIT_MS)
		wait_ms *= 2;
	return wait_ms;
}

bool remote_check_running(struct remote *remote, bool cleans_up, struct error *error)
{
	struct remote_errand errand = {{start_finding_sandbox, cleans_up}, remote};
	return errand_run(remote->volume.worker, &errand.errand, error);
}

bool remote_recover(struct remote *remote, struct error *error)
{
	struct worker *worker = remote->volume.worker;
	while (error_may_pass(error)) {
		if (remote->failures == MOST_FAILURES)
			return error_advise(
				error, "run the same copy again: it goes on from where it got to");
		remote->volume.progress->reconnecting = true;
		if (worker_sleep(worker, wait_after(remote->failures++), error) &&
		    remote_check_running(remote, false, error))
			return true;
	}
	return false;
}

void remote_note_success(struct remote *remote)
{
	remote->failures = 0;
	remote->volume.progress->reconnecting = false;
}

bool remote_persist(struct remote *remote, struct remote_errand *errand, struct error *error)
{
	errand->remote = remote;
	while (!errand_run(remote->volume.worker, &errand->errand, error)) {
		if (!remote_recover(remote, error))
			return false;
	}
	remote_note_success(remote);
	return true;
}

static void start_stat(struct errand *errand)
{
	const struct remote_errand *self = remote_errand_of(errand);
	backend_stat_file(self->remote->backend, errand->scope, self->remote->volume.sandbox,
	                  self->path, remote_errand_keep_entry, errand);
}

static bool stat_file(struct volume *volume, const char *path, struct entry *entry,
                      struct error *error)
{
	struct remote_errand errand = {.errand.start = start_stat, .path = path};
	bool found = remote_persist(remote_of(volume), &errand, error);
	*entry = errand.entry;
	return found;
}

static void keep_tree(void *errand, const struct error *error, const struct entry *files,
                      size_t count)
{
	for (size_t i = 0; i < count; i++)
		manifest_add(remote_errand_of(errand)->entries, &files[i])->checksum[0] = '\0';
	errand_end(errand, error);
}

static void start_listing(struct errand *errand)
{
	const struct remote_errand *self = remote_errand_of(errand);
	backend_list_tree(self->remote->backend, errand->scope, self->remote->volume.sandbox,
	                  self->path, keep_tree, errand);
}

static bool list_tree(struct volume *volume, const char *path, struct manifest *tree,
                      struct error *error)
{
	struct remote_errand errand = {
		.errand.start = start_listing, .path = path, .entries = tree};
	return remote_persist(remote_of(volume), &errand, error);
}

static struct selection selection_of(const struct remote_errand *errand)
{
	return (struct selection){errand->remote->volume.sandbox, errand->path, errand->names};
}

static void keep_checksums(void *errand, const struct error *error, const struct entry *files,
                           size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct entry *asked =
			manifest_find(remote_errand_of(errand)->entries, files[i].name);
		if (asked)
			memcpy(asked->checksum, files[i].checksum, CHECKSUM_SIZE);
	}
	errand_end(errand, error);
}

static void start_checksums(struct errand *errand)
{
	const struct remote_errand *self = remote_errand_of(errand);
	struct selection files = selection_of(self);
	backend_checksum_files(self->remote->backend, errand->scope, &files, keep_checksums,
	                       errand);
}

static bool checksum_files(struct volume *volume, const char *path, struct manifest *files,
                           struct error *error)
{
	bool succeeded = true;
	for (size_t next = 0; succeeded && next < files->count;) {
		struct strv names = {0};
		for (uint64_t cost = 0; next < files->count && cost < SELECTION_TARGET_LENGTH;
		     next++) {
			cost += selection_cost(files->items[next].name);
			strv_push(&names, files->items[next].name);
		}
		struct remote_errand errand = {.errand.start = start_checksums,
		                               .path = path,
		                               .names = strv_items(&names),
		                               .entries = files};
		succeeded = remote_persist(remote_of(volume), &errand, error);
		strv_finish(&names);
	}
	return succeeded;
}

static void keep_bundle_bytes(void *errand, struct span bytes)
{
	struct buffer *bundle = remote_errand_of(errand)->output;
	if (bundle->length + bytes.length <= BUNDLE_MAX_LENGTH) {
		buffer_append_span(bundle, bytes);
		return;
	}
	struct error error;
	error_set(&error, ERROR_LIMIT, "the sandbox sent more than was asked for");
	errand_end(errand, &error);
}

static void start_packing(struct errand *errand)
{
	const struct remote_errand *self = remote_errand_of(errand);
	struct selection files = selection_of(self);
	buffer_truncate(self->output, 0);
	backend_pack_files(self->remote->backend, errand->scope, &files, keep_bundle_bytes,
	                   errand_end, errand);
}

static bool pack(struct volume *volume, const char *path, const struct manifest *files,
                 struct buffer *bundle, struct error *error)
{
	struct strv names = {0};
	for (size_t i = 0; i < files->count; i++)
		strv_push(&names, files->items[i].name);
	struct remote_errand errand = {.errand.start = start_packing,
	                               .path = path,
	                               .names = strv_items(&names),
	                               .output = bundle};
	bool packed = remote_persist(remote_of(volume), &errand, error);
	strv_finish(&names);
	return packed;
}

static void start_unpacking(struct errand *errand)
{
	const struct remote_errand *self = remote_errand_of(errand);
	backend_unpack_files(self->remote->backend, errand->scope, self->remote->volume.sandbox,
	                     self->path, self->bytes, remote_errand_note_progress, errand_end,
	                     errand);
}

static bool unpack(struct volume *volume, const char *path, struct span bundle, struct error *error)
{
	struct remote_errand errand = {
		.errand.start = start_unpacking, .path = path, .bytes = bundle};
	return remote_persist(remote_of(volume), &errand, error);
}

static void start_removing(struct errand *errand)
{
	const struct remote_errand *self = remote_errand_of(errand);
	backend_remove_file(self->remote->backend, errand->scope, self->remote->volume.sandbox,
	                    self->path, errand_end, errand);
}

static bool remove_link(struct volume *volume, struct location location, struct error *error)
{
	char *path = location_join(location);
	struct remote_errand errand = {.errand.start = start_removing, .path = path};
	bool removed =
		remote_persist(remote_of(volume), &errand, error) || error->kind == ERROR_NOT_FOUND;
	free(path);
	return removed;
}

static void start_settling(struct errand *errand)
{
	backend_settle(remote_errand_of(errand)->remote->backend, errand->scope, errand_end,
	               errand);
}

static void destroy(struct volume *volume)
{
	struct remote_errand errand = {{start_settling, .cleans_up = true}, remote_of(volume)};
	struct error ignored;
	errand_run(volume->worker, &errand.errand, &ignored);
	free(remote_of(volume));
}

struct volume *remote_volume_create(struct worker *worker, struct progress *progress,
                                    const struct place *place)
{
	static const struct volume_operations operations = {
		.stat = stat_file,
		.open_reader = remote_open_reader,
		.open_writer = remote_open_writer,
		.list_tree = list_tree,
		.checksum_files = checksum_files,
		.pack = pack,
		.unpack = unpack,
		.remove_link = remove_link,
		.destroy = destroy,
	};
	struct remote *remote = xmalloc(sizeof(*remote));
	*remote = (struct remote){{&operations, worker, progress, place->sandbox}, place->backend};
	return &remote->volume;
}
