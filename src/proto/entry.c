#include "proto/entry.h"

#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/host.h"
#include "base/text.h"

enum {
	PERMISSION_BITS = 07777,
	COARSEST_TIME_SECONDS = 2,
};

static const char *const type_names[] = {
	[ENTRY_MISSING] = "missing", [ENTRY_FILE] = "file",   [ENTRY_DIRECTORY] = "directory",
	[ENTRY_LINK] = "link",       [ENTRY_OTHER] = "other", [ENTRY_UNCHANGED] = "unchanged",
};

void entry_finish(struct entry *entry)
{
	free(entry->name);
	free(entry->target);
	*entry = (struct entry){0};
}

enum entry_type entry_type_of(mode_t mode)
{
	if (S_ISREG(mode))
		return ENTRY_FILE;
	if (S_ISDIR(mode))
		return ENTRY_DIRECTORY;
	return S_ISLNK(mode) ? ENTRY_LINK : ENTRY_OTHER;
}

struct timespec entry_time(int64_t milliseconds)
{
	int64_t fraction = milliseconds % 1000;
	if (fraction < 0)
		return (struct timespec){milliseconds / 1000 - 1, (fraction + 1000) * 1000000};
	return (struct timespec){milliseconds / 1000, fraction * 1000000};
}

void entry_from_status(struct entry *entry, const char *name, const struct stat *status)
{
	*entry = (struct entry){
		.name = xstrdup(name),
		.type = entry_type_of(status->st_mode),
		.size = (uint64_t)status->st_size,
		.mode = status->st_mode & PERMISSION_BITS,
	};
	/* Some file systems store any time that they are given. */
	if (status->st_mtim.tv_sec > INT64_MIN / 1000 && status->st_mtim.tv_sec < INT64_MAX / 1000)
		entry->modified_ms =
			status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000;
}

void entry_set_stamp(struct entry *entry, uint64_t inode, struct timespec changed, time_t now)
{
	/* File times are coarse: a write that follows soon after the last may leave them alone. */
	if (entry->type != ENTRY_FILE || changed.tv_sec >= now - COARSEST_TIME_SECONDS)
		return;
	uint64_t mixed = inode * UINT64_C(0x9e3779b97f4a7c15) +
	                 (uint64_t)changed.tv_sec * 1000000000 + (uint64_t)changed.tv_nsec;
	entry->stamp = mixed % (UINT64_C(1) << 53); /* exact in any reader of JSON */
}

char *path_decode(const char *encoded)
{
	struct buffer path = {0};
	if (encoded && percent_decode(&path, span_of(encoded)) &&
	    strlen(buffer_text(&path)) == path.length)
		return buffer_take(&path);
	buffer_finish(&path);
	return NULL;
}

char *json_path_value(const json_t *value)
{
	return path_decode(json_string_value(value));
}

json_t *json_path(const char *path)
{
	struct buffer encoded = {0};
	percent_encode(&encoded, span_of(path), "/");
	json_t *value = json_string(buffer_text(&encoded));
	buffer_finish(&encoded);
	return value;
}

static enum entry_type read_type(const json_t *object, const char *key, enum entry_type fallback)
{
	for (size_t type = 0; type < COUNT_OF(type_names); type++) {
		if (text_equals(json_get_string(object, key), type_names[type]))
			return (enum entry_type)type;
	}
	return fallback;
}

bool entry_from_json(const json_t *object, struct entry *entry)
{
	*entry = (struct entry){.name = json_path_value(json_object_get(object, "name"))};
	if (!entry->name)
		return false;
	entry->type = read_type(object, "type", ENTRY_OTHER);
	entry->size = (uint64_t)json_get_integer(object, "size", 0, INT64_MAX, 0);
	entry->mode = (unsigned)json_get_integer(object, "mode", 0, PERMISSION_BITS, 0);
	entry->modified_ms = json_get_integer(object, "mtime", INT64_MIN, INT64_MAX, 0);
	entry->stamp = (uint64_t)json_get_integer(object, "stamp", 0, INT64_MAX, 0);
	entry->target = json_path_value(json_object_get(object, "target"));
	entry->target_type = read_type(object, "targetType", ENTRY_MISSING);

	const char *checksum = json_get_string(object, "sha256");
	if (checksum && strlen(checksum) == CHECKSUM_SIZE - 1 &&
	    strspn(checksum, "0123456789abcdef") == CHECKSUM_SIZE - 1)
		memcpy(entry->checksum, checksum, CHECKSUM_SIZE);
	return true;
}

json_t *entry_to_json(const struct entry *entry)
{
	json_t *object = json_pack("{so ss sI si sI}", "name", json_path(entry->name), "type",
	                           type_names[entry->type], "size", (json_int_t)entry->size, "mode",
	                           (int)entry->mode, "mtime", (json_int_t)entry->modified_ms);
	if (entry->target) {
		json_object_set_new(object, "target", json_path(entry->target));
		json_object_set_new(object, "targetType",
		                    json_string(type_names[entry->target_type]));
	}
	if (entry->stamp)
		json_object_set_new(object, "stamp", json_integer((json_int_t)entry->stamp));
	if (entry->checksum[0])
		json_object_set_new(object, "sha256", json_string(entry->checksum));
	return object;
}
