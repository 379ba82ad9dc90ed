/* Saves what a timeline holds as a recording, a chapter at a time. */
#pragma once

#include "client/rewind/recorder.h"
#include "client/rewind/timeline.h"
#include "loop/scope.h"

/*
 * Takes over `recorder`, and holds the timeline, which must not be empty. Adding `wall_offset_ms`
 * to one of its times gives the time since 1970. Destroying the scope only cancels `done`, so
 * that quitting cuts no file short.
 */
void timeline_export(struct scope *scope, struct timeline *timeline, struct recorder *recorder,
                     int64_t wall_offset_ms,
                     void (*done)(void *context, const struct error *error, const char *path),
                     void *context);
