#include "client/transfer/volume/volume.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "tree/checksum_cache.h"
#include "tree/entry_refs.h"

enum {
	CHECKSUMS_AT_ONCE = 16 * 1024
};

/* The number is the version of its format. */
static const char cache_name[] = "checksums-1";

char *location_join(struct location location)
{
	if (!location.name)
		return xstrdup(location.path ? location.path : "-");
	return strcmp(location.path, ".") == 0 ? xstrdup(location.name)
	                                       : path_join(location.path, location.name);
}

char *path_normalize(const char *folder, const char *path)
{
	char *whole = path_join(folder, path), *plain = path_absolute(whole);
	free(whole);
	return plain;
}

bool volume_reader_drain(struct volume_reader *reader, size_t limit, struct buffer *out,
                         struct error *error)
{
	if (!reader)
		return false;
	bool read = true;
	for (struct span bytes;
	     read && (read = reader->read(reader, &bytes, error)) && bytes.length > 0;) {
		buffer_append_span(out, bytes);
		read = out->length <= limit ||
		       error_set(error, ERROR_LIMIT, "it has more than %zu bytes", limit);
	}
	reader->close(reader);
	return read;
}

bool volume_list(struct volume *volume, const char *path, const struct manifest *folders,
                 struct manifest *listing, struct error *error)
{
	bool listed = volume->operations->list(volume, path, folders, listing, error);
	manifest_sort(listing);
	return listed;
}

uint64_t *volume_digests_of(const struct manifest *folders)
{
	uint64_t *digests = xcalloc(folders->count + 1, sizeof(*digests));
	for (size_t i = 0; i < folders->count; i++)
		digests[i] = folders->items[i].stamp;
	return digests;
}

static int open_cache(void)
{
	char *folder = path_user_directory(USER_STATE), *path = path_join(folder, cache_name);
	directory_create(folder, S_IRWXU, &(struct error){0});
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
	free(path);
	free(folder);
	return fd;
}

/* Has the volume read `files`, and empties that list. */
static bool read_checksums(struct volume *volume, const char *path, struct checksum_cache cache,
                           struct entry_refs *files, struct error *error)
{
	struct manifest asked = {0};
	for (size_t i = 0; i < files->count; i++)
		manifest_add(&asked, files->items[i]);
	bool found =
		asked.count == 0 || volume->operations->checksum_files(volume, path, &asked, error);
	for (size_t i = 0; found && i < asked.count; i++) {
		memcpy(files->items[i]->checksum, asked.items[i].checksum, CHECKSUM_SIZE);
		checksum_cache_keep(cache, files->items[i]);
	}
	manifest_finish(&asked);
	entry_refs_finish(files);
	return found;
}

bool volume_checksum(struct volume *volume, const char *path, struct entry *const *files,
                     size_t count, struct error *error)
{
	if (count == 0)
		return true;
	char *folder = volume->operations->resolve(path);
	char *place = volume->sandbox
	                      ? xasprintf("%s@%s:%s", volume->sandbox, volume->endpoint, folder)
	                      : xstrdup(folder);
	struct checksum_cache cache = {open_cache(), place};
	struct entry_refs unknown = {0};
	bool found = true;
	for (size_t i = 0; found && i < count; i++) {
		if (!files[i]->checksum[0] && !checksum_cache_find(cache, files[i]))
			entry_refs_add(&unknown, files[i]);
		if (unknown.count == CHECKSUMS_AT_ONCE || i + 1 == count)
			found = read_checksums(volume, path, cache, &unknown, error);
	}
	if (cache.fd >= 0)
		close(cache.fd);
	free(place);
	free(folder);
	return found;
}
