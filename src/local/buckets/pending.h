/* The files that a sandbox has written, and that rclone has yet to put in their bucket. */
#pragma once

#include "local/buckets/rclone.h"

/* Blocks for as long as uploads go on. If any file is then left, the error names it. */
bool pending_await(const struct rclone *rclone, const struct work *work, struct error *error);
