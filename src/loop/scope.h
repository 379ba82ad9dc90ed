/*
 * Scopes own everything that waits on the loop: calls under way, timers, watches, sockets.
 * Destroying a scope cancels all of it, and none of its callbacks runs afterwards.
 *
 * An operation of several steps makes a child of its caller's scope and keeps its state there. It
 * is then freed by one path, whether it ends or is cancelled:
 *
 *	struct scope *scope = scope_create(parent);
 *	struct upload *upload = scope_alloc(scope, sizeof(*upload));
 *	scope_on_destroy(scope, upload_release, upload);
 *
 * The caller's callback may destroy `parent`. So the last step calls scope_detach, then the
 * callback, then scope_destroy.
 */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

struct loop;
struct scope;

typedef void (*scope_callback)(void *context);

/* The first parent is loop_scope(). */
NEVER_NULL struct scope *scope_create(struct scope *parent);
/*
 * Releases what the scope owns, newest first, child scopes included. Safe from inside any callback,
 * and harmless on NULL or on a scope that is in the middle of being destroyed.
 */
void scope_destroy(struct scope *scope);
/* Takes the scope from its parent: from now on only scope_destroy ends it. */
void scope_detach(struct scope *scope);

NEVER_NULL struct loop *scope_loop(const struct scope *scope);

/* Runs after everything that is added to the scope later has been released. */
void scope_on_destroy(struct scope *scope, scope_callback cleanup, void *context);
/* Zero-filled memory, and a copy of a string (NULL gives NULL). Both are freed with the scope. */
NEVER_NULL void *scope_alloc(struct scope *scope, size_t size);
char *scope_strdup(struct scope *scope, const char *text);

/*
 * Tells a function that runs several callbacks in a row whether one of them destroyed the scope:
 *
 *	struct scope_guard guard;
 *	scope_guard_begin(&guard, scope);
 *	callback(context);
 *	if (!scope_guard_end(&guard))
 *		return;
 */
struct scope_guard {
	struct scope *scope; /* NULL once it is destroyed */
	struct scope_guard *outer;
};

void scope_guard_begin(struct scope_guard *guard, struct scope *scope);
/* Whether the scope is still there. */
bool scope_guard_end(struct scope_guard *guard);
