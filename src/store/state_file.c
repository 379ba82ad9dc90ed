#include "store/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/paths.h"

enum {
	MAX_FILE_SIZE = 16 << 20,
	LOCK_TIMEOUT_MS = 10000,
	LOCK_RETRY_NS = 2000000,
};

static char *path_of(const struct state_file *file)
{
	char *directory = path_user_directory(USER_STATE);
	char *path = path_join(directory, file->name);
	free(directory);
	return path;
}

bool state_file_damaged(const struct state_file *file, const char *reason, struct error *error)
{
	char *path = path_of(file);
	error_set(error, ERROR_CORRUPT, "%s is damaged (%s)", path, reason);
	free(path);
	return error_advise(error,
	                    "it was left as it is: mend it, or move it away to start afresh");
}

static bool check_version(const struct state_file *file, const char *path, const json_t *root,
                          struct error *error)
{
	json_int_t version = json_integer_value(json_object_get(root, "version"));
	if (version < 1)
		return state_file_damaged(file, "it has no version", error);
	if (version <= file->version)
		return true;
	error_set(error, ERROR_UNSUPPORTED, "%s is from a newer dunemux (format %lld; ours is %d)",
	          path, (long long)version, file->version);
	return error_advise(error, "upgrade dunemux, or move the file away to start afresh");
}

static json_t *parse(const struct state_file *file, const char *path, struct span contents,
                     struct error *error)
{
	json_error_t problem;
	json_t *root = json_loadb(contents.data, contents.length, 0, &problem);
	if (!root) {
		char *reason = xasprintf("line %d is not JSON", problem.line);
		state_file_damaged(file, reason, error);
		free(reason);
		return NULL;
	}
	if (check_version(file, path, root, error))
		return root;
	json_decref(root);
	return NULL;
}

json_t *state_file_read(const struct state_file *file, struct error *error)
{
	char *path = path_of(file);
	struct buffer contents = {0};
	json_t *root = NULL;
	if (file_read(path, MAX_FILE_SIZE, &contents, error))
		root = parse(file, path, buffer_span(&contents), error);
	else if (error->kind == ERROR_NOT_FOUND)
		root = json_object();
	buffer_finish(&contents);
	free(path);
	return root;
}

/* A client that was suspended while it held the lock must not hang the others for good. */
static bool wait_for_lock(int fd, const char *path, const atomic_bool *give_up, struct error *error)
{
	uint64_t deadline = clock_monotonic_ms() + LOCK_TIMEOUT_MS;
	while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
		if (errno != EWOULDBLOCK && errno != EINTR)
			return error_set_errno(error, errno, "cannot lock %s", path);
		if (clock_monotonic_ms() > deadline || (give_up && *give_up)) {
			error_set(error, ERROR_BUSY, "another dunemux keeps %s locked", path);
			return error_advise(error, "resume or end it, then try again");
		}
		nanosleep(&(struct timespec){.tv_nsec = LOCK_RETRY_NS}, NULL);
	}
	return true;
}

/* The lock is a file of its own, since the state file is replaced. It dies with its holder. */
static int take_lock(const char *path, const atomic_bool *give_up, struct error *error)
{
	char *lock_path = xasprintf("%s.lock", path);
	int fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0) {
		error_set_errno(error, errno, "cannot open %s", lock_path);
	} else if (!wait_for_lock(fd, path, give_up, error)) {
		close(fd);
		fd = -1;
	}
	free(lock_path);
	return fd;
}

bool state_file_lock(const struct state_file *file, const atomic_bool *give_up, int *lock,
                     struct error *error)
{
	char *path = path_of(file);
	char *directory = path_dirname(path);
	bool exists = path_check_home(error) && directory_create(directory, 0700, error);
	*lock = exists && !file->unlocked ? take_lock(path, give_up, error) : -1;
	free(directory);
	free(path);
	return exists && (file->unlocked || *lock >= 0);
}

bool state_file_save(const struct state_file *file, json_t *root, struct error *error)
{
	json_object_set_new(root, "version", json_integer(file->version));
	char *json = json_dumps(root, JSON_INDENT(1));
	if (!json)
		return error_set(error, ERROR_SYSTEM, "cannot encode %s", file->name);
	char *path = path_of(file);
	char *text = xasprintf("%s\n", json);
	struct span contents = span_of(text);
	bool saved = contents.length <= MAX_FILE_SIZE
	                     ? file_replace(path, contents, 0600, error)
	                     : error_set(error, ERROR_LIMIT, "%s would grow too large", path);
	free(text);
	free(path);
	free(json);
	return saved;
}

bool state_file_update(const struct state_file *file, state_edit_fn *edit, void *context,
                       struct error *error)
{
	int lock;
	json_t *before =
		state_file_lock(file, NULL, &lock, error) ? state_file_read(file, error) : NULL;
	json_t *root = json_deep_copy(before);
	bool updated = root && edit(context, root, error) &&
	               (json_equal(root, before) || state_file_save(file, root, error));
	json_decref(root);
	json_decref(before);
	if (lock >= 0)
		close(lock);
	return updated;
}
