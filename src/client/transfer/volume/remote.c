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

struct remote_volume *remote_of(struct volume *volume)
{
	return CONTAINER_OF(volume, struct remote_volume, volume);
}

struct remote_call *remote_call_of(struct loop_call *call)
{
	return CONTAINER_OF(call, struct remote_call, call);
}

void remote_call_keep_entry(void *call, const struct error *error, const struct entry *entry)
{
	struct entry *kept = &remote_call_of(call)->entry;
	if (!error) {
		*kept = *entry;
		kept->name = kept->target = NULL;
	}
	loop_call_end(call, error);
}

void remote_call_note_progress(void *call, uint64_t sent)
{
	const struct remote_call *self = remote_call_of(call);
	self->remote->volume.progress->partial_bytes = self->number + sent;
}

static void on_sandbox(void *call, const struct error *error, const struct sandbox *sandbox)
{
	struct error stopped;
	if (!error && sandbox->state == SANDBOX_STOPPED) {
		error_set(&stopped, ERROR_STOPPED, "sandbox \"%s\" stopped during the copy",
		          sandbox->name);
		error = &stopped;
	}
	loop_call_end(call, error);
}

static void start_finding_sandbox(struct loop_call *call)
{
	const struct remote_volume *remote = remote_call_of(call)->remote;
	backend_find_sandbox(remote->backend, call->scope, remote->volume.sandbox, on_sandbox,
	                     call);
}

static int wait_after(unsigned failures)
{
	int wait_ms = failures == 0 ? 0 : FIRST_WAIT_MS;
	while (failures-- > 1 && wait_ms < LONGEST_WAIT_MS)
		wait_ms *= 2;
	return wait_ms;
}

bool remote_check_running(struct remote_volume *remote, bool cleans_up, struct error *error)
{
	struct remote_call call = {{start_finding_sandbox, cleans_up}, remote};
	return loop_call_run(remote->volume.thread, &call.call, error);
}

bool remote_recover(struct remote_volume *remote, struct error *error)
{
	struct copy_thread *thread = remote->volume.thread;
	while (error_is_transient(error)) {
		if (remote->failures == MOST_FAILURES)
			return error_advise(
				error, "run the same copy again: it goes on from where it got to");
		remote->volume.progress->reconnecting = true;
		if (copy_thread_sleep(thread, wait_after(remote->failures++), error) &&
		    remote_check_running(remote, false, error))
			return true;
	}
	return false;
}

void remote_note_success(struct remote_volume *remote)
{
	remote->failures = 0;
	remote->volume.progress->reconnecting = false;
}

bool remote_run_with_retries(struct remote_volume *remote, struct remote_call *call,
                             struct error *error)
{
	call->remote = remote;
	while (!loop_call_run(remote->volume.thread, &call->call, error)) {
		if (!remote_recover(remote, error))
			return false;
	}
	remote_note_success(remote);
	return true;
}

static void start_stat(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_stat_file(self->remote->backend, call->scope, self->remote->volume.sandbox,
	                  self->path, remote_call_keep_entry, call);
}

static bool stat_file(struct volume *volume, const char *path, struct entry *entry,
                      struct error *error)
{
	struct remote_call call = {.call.start = start_stat, .path = path};
	bool found = remote_run_with_retries(remote_of(volume), &call, error);
	*entry = call.entry;
	return found;
}

static char *resolve(const char *path)
{
	return path_normalize("/workspace", path);
}

static void keep_home(void *call, const struct error *error, const struct entry *home)
{
	if (!error)
		buffer_append_text(remote_call_of(call)->output, home->name);
	loop_call_end(call, error);
}

static void start_finding_home(struct loop_call *call)
{
	const struct remote_volume *remote = remote_call_of(call)->remote;
	backend_find_home(remote->backend, call->scope, remote->volume.sandbox, keep_home, call);
}

static char *find_home(struct volume *volume, struct error *error)
{
	struct buffer home = {0};
	struct remote_call call = {.call.start = start_finding_home, .output = &home};
	return remote_run_with_retries(remote_of(volume), &call, error) ? buffer_take(&home) : NULL;
}

static struct selection selection_of(const struct remote_call *call)
{
	return (struct selection){call->remote->volume.sandbox, call->path, call->names,
	                          call->digests};
}

/* Runs the call on the names of `files`, in as many requests as they need. */
static bool run_on_names(struct volume *volume, struct remote_call call,
                         const struct manifest *files, struct error *error)
{
	bool succeeded = true;
	uint64_t *digests = volume_digests_of(files);
	for (size_t next = 0; succeeded && next < files->count;) {
		struct strv names = {0};
		call.digests = digests + next;
		for (uint64_t cost = 0; next < files->count && cost < SELECTION_TARGET_LENGTH;
		     next++) {
			cost += selection_cost(files->items[next].name);
			strv_push(&names, files->items[next].name);
		}
		call.names = strv_items(&names);
		succeeded = remote_run_with_retries(remote_of(volume), &call, error);
		strv_finish(&names);
	}
	free(digests);
	return succeeded;
}

static void keep_listing(void *call, const struct error *error, struct manifest *files)
{
	for (size_t i = 0; !error && i < files->count; i++)
		files->items[i].checksum[0] = '\0';
	struct error too_many;
	if (!error && !manifest_take_all(remote_call_of(call)->entries, files, &too_many))
		error = &too_many;
	loop_call_end(call, error);
}

static void start_listing(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	struct selection folders = selection_of(self);
	backend_list_tree(self->remote->backend, call->scope, &folders, keep_listing, call);
}

static bool list(struct volume *volume, const char *path, const struct manifest *folders,
                 struct manifest *listing, struct error *error)
{
	struct remote_call call = {.call.start = start_listing, .path = path, .entries = listing};
	if (!folders)
		return remote_run_with_retries(remote_of(volume), &call, error);
	if (run_on_names(volume, call, folders, error))
		return true;
	/* An agent that an older release started can list only a whole tree. */
	struct manifest tree = {0};
	bool listed = error->kind == ERROR_UNSUPPORTED && list(volume, path, NULL, &tree, error);
	for (size_t i = 0; listed && i < tree.count; i++) {
		if (manifest_find_parent(folders, tree.items[i].name))
			manifest_add(listing, &tree.items[i]);
	}
	manifest_finish(&tree);
	return listed;
}

static void keep_checksums(void *call, const struct error *error, struct manifest *files)
{
	for (size_t i = 0; !error && i < files->count; i++) {
		const struct entry *file = &files->items[i];
		struct entry *asked = manifest_find(remote_call_of(call)->entries, file->name);
		if (asked)
			memcpy(asked->checksum, file->checksum, CHECKSUM_SIZE);
	}
	loop_call_end(call, error);
}

static void start_checksums(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	struct selection files = selection_of(self);
	backend_checksum_files(self->remote->backend, call->scope, &files, keep_checksums, call);
}

static bool checksum_files(struct volume *volume, const char *path, struct manifest *files,
                           struct error *error)
{
	struct remote_call call = {.call.start = start_checksums, .path = path, .entries = files};
	return run_on_names(volume, call, files, error);
}

void remote_call_keep_bytes(void *call, struct span bytes)
{
	const struct remote_call *self = remote_call_of(call);
	if (self->output->length + bytes.length <= self->number) {
		buffer_append_span(self->output, bytes);
		return;
	}
	struct error error;
	error_set(&error, ERROR_LIMIT, "the sandbox sent more than was asked for");
	loop_call_end(call, &error);
}

static void start_packing(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	struct selection files = selection_of(self);
	buffer_truncate(self->output, 0);
	backend_pack_files(self->remote->backend, call->scope, &files, remote_call_keep_bytes,
	                   loop_call_end, call);
}

static bool pack(struct volume *volume, const char *path, const struct manifest *files,
                 struct buffer *bundle, struct error *error)
{
	struct strv names = {0};
	for (size_t i = 0; i < files->count; i++)
		strv_push(&names, files->items[i].name);
	struct remote_call call = {.call.start = start_packing,
	                           .path = path,
	                           .names = strv_items(&names),
	                           .number = BUNDLE_MAX_LENGTH,
	                           .output = bundle};
	bool packed = remote_run_with_retries(remote_of(volume), &call, error);
	strv_finish(&names);
	return packed;
}

static void start_unpacking(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_unpack_files(self->remote->backend, call->scope, self->remote->volume.sandbox,
	                     self->path, self->bytes, remote_call_note_progress, loop_call_end,
	                     call);
}

static bool unpack(struct volume *volume, const char *path, struct span bundle, struct error *error)
{
	struct remote_call call = {.call.start = start_unpacking, .path = path, .bytes = bundle};
	return remote_run_with_retries(remote_of(volume), &call, error);
}

static void start_replacing(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_replace_files(self->remote->backend, call->scope, self->remote->volume.sandbox,
	                      self->path, self->bytes, loop_call_end, call);
}

static bool replace(struct volume *volume, const char *path, struct span list, struct error *error)
{
	struct remote_call call = {.call.start = start_replacing, .path = path, .bytes = list};
	return remote_run_with_retries(remote_of(volume), &call, error);
}

static void start_removing(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_remove_file(self->remote->backend, call->scope, self->remote->volume.sandbox,
	                    self->path, loop_call_end, call);
}

static bool remove_file(struct volume *volume, struct location location, struct error *error)
{
	char *path = location_join(location);
	struct remote_call call = {.call.start = start_removing, .path = path};
	bool removed = remote_run_with_retries(remote_of(volume), &call, error) ||
	               error->kind == ERROR_NOT_FOUND;
	free(path);
	return removed;
}

static void start_syncing(struct loop_call *call)
{
	const struct remote_call *self = remote_call_of(call);
	backend_sync_folder(self->remote->backend, call->scope, self->remote->volume.sandbox,
	                    self->path, loop_call_end, call);
}

static bool finish(struct volume *volume, const char *path, struct error *error)
{
	struct remote_call call = {.call.start = start_syncing, .path = path};
	return remote_run_with_retries(remote_of(volume), &call, error);
}

static void start_settling(struct loop_call *call)
{
	backend_settle(remote_call_of(call)->remote->backend, call->scope, loop_call_end, call);
}

static void destroy(struct volume *volume)
{
	struct remote_call call = {{start_settling, .cleans_up = true}, remote_of(volume)};
	struct error ignored;
	loop_call_run(volume->thread, &call.call, &ignored);
	free(remote_of(volume));
}

struct volume *remote_volume_create(struct copy_thread *thread, struct transfer_progress *progress,
                                    struct backend *backend, const char *endpoint,
                                    const char *sandbox)
{
	static const struct volume_operations operations = {
		.stat = stat_file,
		.open_reader = remote_open_reader,
		.open_writer = remote_open_writer,
		.resolve = resolve,
		.find_home = find_home,
		.list = list,
		.checksum_files = checksum_files,
		.pack = pack,
		.unpack = unpack,
		.replace = replace,
		.remove = remove_file,
		.finish = finish,
		.destroy = destroy,
	};
	struct remote_volume *remote = xmalloc(sizeof(*remote));
	*remote = (struct remote_volume){
		{&operations, thread, progress, COPIED_MODE_BITS, sandbox, endpoint}, backend};
	return &remote->volume;
}
