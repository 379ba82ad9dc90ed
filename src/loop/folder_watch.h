/* Hearing of changes in a folder of this machine, without polling it. */
#pragma once

#include "loop/scope.h"

/*
 * Calls back, for as long as `scope` lasts, when an entry is made, removed or written. False if
 * the folder cannot be watched.
 */
bool folder_watch(struct scope *scope, const char *path, scope_callback changed, void *context);
