/* A bucket that a sandbox has as a folder, and how that is written in its settings. */
#pragma once

#include "base/error.h"

enum {
	BUCKET_MOUNT_LIMIT = 16 /* for one sandbox */
};

/* What the sandbox's table of mounts gives as the source of each. */
#define BUCKET_DEVICE "dunemux-bucket"
/* The variables, or the stored secrets, that hold the keys. */
#define BUCKET_KEY_ID "AWS_ACCESS_KEY_ID"
#define BUCKET_SECRET_KEY "AWS_SECRET_ACCESS_KEY"

struct bucket_mount {
	char path[256]; /* in the sandbox: absolute, with no space, "." or ".." */
	char bucket[256];
	char prefix[1024]; /* "", or "/a/b" */
	char url[512];     /* "" means AWS */
	bool read_only;
};

/* Each of these fails with ERROR_USAGE. `source` is s3://BUCKET[/PREFIX], and `url` may be NULL. */
bool bucket_mount_init(struct bucket_mount *mount, const char *source, const char *path,
                       const char *url, struct error *error);
/* Sets only the path. */
bool bucket_mount_set_path(struct bucket_mount *mount, const char *path, struct error *error);
/* From PATH=s3://BUCKET[/PREFIX][,url=URL][,read-only]. */
bool bucket_mount_parse(const char *text, struct bucket_mount *mount, struct error *error);
bool bucket_mount_check(const char *text, struct error *error);

/* What bucket_mount_parse reads, for the caller to free. */
NEVER_NULL char *bucket_mount_format(const struct bucket_mount *mount);
