/*
 * How many viewers each relay has, for every dunemux of this user to show. A count is a file in the
 * runtime folder, and is valid only while its relay holds a lock on it.
 */
#pragma once

#include "client/core/ref.h"
#include "loop/scope.h"

struct viewer_count;

/* NULL if the file cannot be made, which the other two accept: sharing works without it. */
struct viewer_count *viewer_count_create(const struct job_ref *job);
void viewer_count_destroy(struct viewer_count *count);
void viewer_count_set(struct viewer_count *count, size_t viewers);

/* Whether a relay shares `job`. It reads a small folder, so do not ask for each frame. */
bool viewer_counts_read(const struct job_ref *job, size_t *viewers);
/* Calls back, while `scope` lasts, when that may have changed. A killed relay goes unnoticed. */
void viewer_counts_watch(struct scope *scope, scope_callback changed, void *context);
