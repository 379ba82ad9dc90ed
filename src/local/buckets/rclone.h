/*
 * The rclone that serves one bucket through FUSE, outside the sandbox. These calls block.
 * Its folder holds:
 *
 *	process  its id and start time; locked for as long as it runs
 *	log      what it has printed
 *	cache/   the files that were written, until they are in the bucket
 */
#pragma once

#include <stdint.h>

#include "loop/work.h"
#include "proto/bucket.h"

struct rclone {
	char *folder, *process, *log, *cache;
	/* Not in its folder, where a user who deletes dunemux's data would delete the bucket's. */
	char *mount_point;
};

/* Touches nothing but the runtime folder. It is to be finished even after a failure. */
bool rclone_init(struct rclone *rclone, const char *folder, struct error *error);
void rclone_finish(struct rclone *rclone);

bool rclone_is_running(const struct rclone *rclone);
/* Checks the keys and the bucket, and mounts it, unless it runs already. */
bool rclone_start(const struct rclone *rclone, const struct bucket_mount *mount,
                  const struct work *work, struct error *error);
/* Ends it at once, and unmounts. What it has not sent stays in its cache for the next start. */
void rclone_end(const struct rclone *rclone);
/* A measure of the work that it has done, in bytes written. */
uint64_t rclone_bytes_written(const struct rclone *rclone);
