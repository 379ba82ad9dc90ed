/* What a feed's backlog holds, as an asciicast recording with its times and sizes. */
#pragma once

#include "feed/feed.h"

struct past;

/*
 * Leaves out what is younger than `before_ms`. It takes a copy, so the feed may run on or go. Once
 * a session's first output is gone, the recording begins with the screen of a later moment.
 */
NEVER_NULL struct past *past_create(const struct feed *feed, uint64_t before_ms);
void past_destroy(struct past *past);
/* Adds the next lines, and never nothing until it returns false: then they were the last. */
bool past_write(struct past *past, struct buffer *out);
