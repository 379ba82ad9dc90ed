/* What the agent says about one file, in listings and manifests. */
#pragma once

#include <sys/stat.h>

#include "base/digest.h"
#include "proto/json.h"

enum entry_type {
	ENTRY_MISSING, /* only as what a dangling link leads to */
	ENTRY_FILE,
	ENTRY_DIRECTORY,
	ENTRY_LINK,
	ENTRY_OTHER,
	ENTRY_UNCHANGED, /* stands for all that its folder holds: see walk_skip_unchanged */
};

/* The strings are owned, and may hold any bytes: a name may even be ".." or have slashes. */
struct entry {
	char *name;
	enum entry_type type;
	uint64_t size;
	unsigned mode; /* permission bits */
	int64_t modified_ms;
	char *target; /* of a link; else NULL */
	enum entry_type target_type;
	char checksum[CHECKSUM_SIZE]; /* empty unless asked for */
	uint64_t stamp; /* of a listed file: differs after any write to it. 0 if that cannot be
	                   told. */
};

void entry_finish(struct entry *entry);
/* Fills in all but the target and the checksum. */
void entry_from_status(struct entry *entry, const char *name, const struct stat *status);
/* From its inode and its time of change (ctime), and the time on the same machine. */
void entry_set_stamp(struct entry *entry, uint64_t inode, struct timespec changed, time_t now);
enum entry_type entry_type_of(mode_t mode);
struct timespec entry_time(int64_t milliseconds);

/* False if it has no usable name, and then leaves nothing to finish. */
bool entry_from_json(const json_t *object, struct entry *entry);
json_t *entry_to_json(const struct entry *entry);

/* Paths are percent-encoded in JSON, which cannot hold every byte. */
json_t *json_path(const char *path);
/* A string to free; NULL unless `value` is such a path, without a NUL. */
char *json_path_value(const json_t *value);
/* The same for the bare text, as it comes in a header. */
char *path_decode(const char *encoded);
