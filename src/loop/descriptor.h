/* File descriptors that belong to a scope. Each call passes a failure on as -1, with errno set. */
#pragma once

#include "loop/scope.h"

/* Closes `fd` with the scope, and returns it. */
int descriptor_own(struct scope *scope, int fd);
/* A duplicate, which can have a watch of its own. */
int descriptor_duplicate(struct scope *scope, int fd);
/*
 * The terminal or pipe behind `fd`, opened again so that it can be non-blocking for us alone. It
 * fails for other kinds, and where that is not allowed, as after `su` or by base/host.h.
 */
int descriptor_reopen(struct scope *scope, int fd, int access_mode);
