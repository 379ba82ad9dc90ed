/*
 * How many viewers each relay has, for every dunemux of this user to show. A count is a file in the
 * runtime folder, and is valid only while its relay holds a lock on it.
 */
#pragma once

#include "client/core/ref.h"
#include "loop/scope.h"

struct viewer_count;

/* It goes with the scope. If the file cannot be made, sharing works without it. */
NEVER_NULL struct viewer_count *viewer_count_create(struct scope *scope, const struct job_ref *job);
void viewer_count_set(struct viewer_count *count, size_t viewers);

/* Follows the counts while `scope` lasts, and calls back when one may have changed. One at a time.
 */
void viewer_counts_watch(struct scope *scope, scope_callback changed, void *context);
/* Whether a relay shares `job`, as the watch last found. */
bool viewer_counts_read(const struct job_ref *job, size_t *viewers);
