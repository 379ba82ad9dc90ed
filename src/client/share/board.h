/*
 * Where relays post how many viewers they have, so that every dunemux of this user can show it.
 * A post is a file among the sockets, which counts only while its relay holds a lock on it.
 */
#pragma once

#include "client/core/ref.h"
#include "loop/scope.h"

struct board_post;

/* NULL if it cannot be posted, which the other two accept: sharing works without it. */
struct board_post *board_post_create(const struct job_ref *job);
void board_post_destroy(struct board_post *post);
void board_post_set(struct board_post *post, size_t viewers);

/* Whether a relay shares `job`. It reads a small folder, so do not ask for each frame. */
bool board_viewers(const struct job_ref *job, size_t *viewers);
/* Calls back, while `scope` lasts, when that may have changed. A killed relay goes unnoticed. */
void board_watch(struct scope *scope, scope_callback changed, void *context);
