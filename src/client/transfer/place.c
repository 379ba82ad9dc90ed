#include "client/transfer/place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/contents.h"
#include "loop/work.h"
#include "tree/file.h"
#include "tree/removal.h"
#include "tree/walk.h"

/* One of the callbacks is set. */
struct place_listener {
	backend_done *plain;
	file_done *file;
	files_done *files;
	preview_done *preview;
	checksum_done *checksum;
	void *context;
};

/* Something to do on this machine, off the loop: a folder may be large, or on a slow mount. */
struct local_task {
	bool (*run)(struct local_task *task, const struct work *work);
	struct place_listener listener;
	char *path;
	char *new_path;
	size_t limit;

	struct entry entry;
	struct manifest entries;
	struct buffer bytes;
	struct error error;
};

static void run_task(void *job, const struct work *work)
{
	struct local_task *task = job;
	if (task->run(task, work))
		task->error.kind = ERROR_NONE;
}

static void deliver_task(void *context, void *job)
{
	const struct local_task *task = job;
	const struct place_listener *to = &task->listener;
	const struct error *error = task->error.kind == ERROR_NONE ? NULL : &task->error;
	if (to->plain)
		to->plain(to->context, error);
	else if (to->file)
		to->file(to->context, error, error ? NULL : &task->entry);
	else if (to->files)
		to->files(to->context, error, task->entries.items, error ? 0 : task->entries.count);
	else if (to->preview)
		to->preview(to->context, error, buffer_span(&task->bytes));
	else
		to->checksum(to->context, error, error ? NULL : task->entry.checksum);
}

static void release_task(void *job)
{
	struct local_task *task = job;
	free(task->path);
	free(task->new_path);
	entry_finish(&task->entry);
	manifest_finish(&task->entries);
	buffer_finish(&task->bytes);
	free(task);
}

static void start_task(struct scope *scope, const struct place *place, struct local_task settings)
{
	static const struct work_type type = {run_task, deliver_task, release_task};
	struct local_task *task = xmalloc(sizeof(*task));
	*task = settings;
	task->path = xstrdup(*place->path ? place->path : ".");
	work_start(scope, &type, task, NULL);
}

static bool stat_local(struct local_task *task, const struct work *work)
{
	struct stat status;
	if (stat(task->path, &status) != 0)
		return errno == ENOENT || errno == ENOTDIR ||
		       error_set_errno(&task->error, errno, "cannot look at %s", task->path);
	entry_from_status(&task->entry, task->path, &status);
	return true;
}

void place_stat(struct scope *scope, const struct place *place, file_done *done, void *context)
{
	if (place->backend)
		backend_stat_file(place->backend, scope, place->sandbox, place->path, done,
		                  context);
	else
		start_task(scope, place,
		           (struct local_task){stat_local, {.file = done, .context = context}});
}

static bool list_local(struct local_task *task, const struct work *work)
{
	struct walk *walk = walk_open(task->path, false, &task->error);
	enum walk_result result = WALK_FAILED;
	struct entry entry;
	while (walk && (result = walk_next(walk, &entry, &task->error)) == WALK_ENTRY &&
	       manifest_take(&task->entries, &entry, &task->error) && !work_cancelled(work))
		continue;
	walk_close(walk);
	manifest_sort(&task->entries);
	return result == WALK_OVER;
}

void place_list(struct scope *scope, const struct place *folder, files_done *done, void *context)
{
	if (folder->backend)
		backend_list_directory(folder->backend, scope, folder->sandbox, folder->path, done,
		                       context);
	else
		start_task(scope, folder,
		           (struct local_task){list_local, {.files = done, .context = context}});
}

static bool make_local_directory(struct local_task *task, const struct work *work)
{
	return mkdir(task->path, ACCESSPERMS) == 0 ||
	       error_set_errno(&task->error, errno, "cannot create %s", task->path);
}

void place_make_directory(struct scope *scope, const struct place *place, backend_done *done,
                          void *context)
{
	if (place->backend)
		backend_make_directory(place->backend, scope, place->sandbox, place->path, done,
		                       context);
	else
		start_task(scope, place,
		           (struct local_task){make_local_directory, {done, .context = context}});
}

static bool rename_local(struct local_task *task, const struct work *work)
{
	return rename_to_free_path(task->path, task->new_path) ||
	       error_set_errno(&task->error, errno, "cannot rename %s to %s", task->path,
	                       task->new_path);
}

void place_rename(struct scope *scope, const struct place *place, const char *new_path,
                  backend_done *done, void *context)
{
	if (place->backend)
		backend_rename_file(place->backend, scope, place->sandbox, place->path, new_path,
		                    done, context);
	else
		start_task(scope, place,
		           (struct local_task){rename_local,
		                               {done, .context = context},
		                               .new_path = xstrdup(new_path)});
}

static bool is_cancelled(const void *context)
{
	return work_cancelled(context);
}

static bool remove_local(struct local_task *task, const struct work *work)
{
	return remove_recursively(task->path, is_cancelled, work, &task->error);
}

void place_remove(struct scope *scope, const struct place *place, backend_done *done, void *context)
{
	if (place->backend)
		backend_remove_file(place->backend, scope, place->sandbox, place->path, done,
		                    context);
	else
		start_task(scope, place,
		           (struct local_task){remove_local, {done, .context = context}});
}

static bool read_local(struct local_task *task, const struct work *work)
{
	struct stat status;
	int fd = open_regular(task->path, O_RDONLY, 0, &status);
	if (fd < 0 && (errno == EINVAL || errno == EISDIR))
		return error_set(&task->error, ERROR_UNSUPPORTED, "%s is not a regular file",
		                 task->path);
	bool read = (fd >= 0 &&
	             (task->listener.checksum ? checksum_range(fd, UINT64_MAX, is_cancelled, work,
	                                                       task->entry.checksum)
	                                      : read_range(fd, 0, task->limit, &task->bytes))) ||
	            error_set_errno(&task->error, errno, "cannot read %s", task->path);
	if (fd >= 0)
		close(fd);
	return read;
}

struct remote_read {
	struct scope *scope;
	struct place_listener listener;
	size_t limit;
	struct buffer bytes;
};

static void release_read(void *context)
{
	buffer_finish(&((struct remote_read *)context)->bytes);
}

static struct remote_read *begin_read(struct scope *parent, struct place_listener listener,
                                      size_t limit)
{
	struct scope *scope = scope_create(parent);
	struct remote_read *reading = scope_alloc(scope, sizeof(*reading));
	*reading = (struct remote_read){scope, listener, limit};
	scope_on_destroy(scope, release_read, reading);
	return reading;
}

static void on_preview_bytes(void *context, struct span bytes)
{
	struct remote_read *reading = context;
	buffer_append_span(&reading->bytes,
	                   span_first(bytes, reading->limit - reading->bytes.length));
}

static void on_previewed(void *context, const struct error *error)
{
	struct remote_read *reading = context;
	scope_detach(reading->scope);
	reading->listener.preview(reading->listener.context, error, buffer_span(&reading->bytes));
	scope_destroy(reading->scope);
}

void place_preview(struct scope *scope, const struct place *place, size_t limit, preview_done *done,
                   void *context)
{
	struct place_listener listener = {.preview = done, .context = context};
	if (!place->backend) {
		start_task(scope, place, (struct local_task){read_local, listener, .limit = limit});
		return;
	}
	struct remote_read *reading = begin_read(scope, listener, limit);
	struct file_range range = {place->sandbox, place->path, 0, limit};
	backend_read_file(place->backend, reading->scope, &range, on_preview_bytes, on_previewed,
	                  reading);
}

static void on_checksum(void *context, const struct error *error, const struct entry *file)
{
	struct remote_read *reading = context;
	scope_detach(reading->scope);
	reading->listener.checksum(reading->listener.context, error, error ? NULL : file->checksum);
	scope_destroy(reading->scope);
}

void place_checksum(struct scope *scope, const struct place *place, checksum_done *done,
                    void *context)
{
	static const uint64_t any_length = (uint64_t)1 << 50;
	struct place_listener listener = {.checksum = done, .context = context};
	if (!place->backend) {
		start_task(scope, place, (struct local_task){read_local, listener});
		return;
	}
	struct remote_read *reading = begin_read(scope, listener, 0);
	backend_checksum_file(place->backend, reading->scope, place->sandbox, place->path,
	                      any_length, on_checksum, reading);
}
