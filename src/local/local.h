/*
 * Sandboxes on this machine. Each is a dunemux-agent under bubblewrap, behind a unix socket that
 * needs no key. They outlive the client, and any number of clients may work on one at once.
 *
 * A name that is no sandbox is ERROR_NOT_FOUND, and an invalid one ERROR_USAGE.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "loop/scope.h"
#include "proto/settings_edit.h"

struct local_sandbox {
	const char *name;
	struct sandbox_settings settings;
	bool running;
	const char *socket_path; /* NULL unless it is running */
	const char *workspace;   /* its path on this machine */
	const char *records;     /* the folder of its jobs' records, which it can write */
	/* Only in a listing: its settings cannot be read. Stop and remove still work. */
	bool damaged;
	const char *notice; /* what the user is to be told of a new or changed one; or NULL */
	json_t *report;     /* only from local_report and local_list_traffic */
};

typedef void (*local_callback)(void *context, const struct error *error);
typedef void (*local_sandbox_callback)(void *context, const struct error *error,
                                       const struct local_sandbox *sandbox);
typedef void (*local_list_callback)(void *context, const struct error *error,
                                    const struct local_sandbox *sandboxes, size_t count);

/* Sorted by name. Neither of these starts anything. */
void local_list(struct scope *scope, local_list_callback done, void *context);
void local_find(struct scope *scope, const char *name, local_sandbox_callback done, void *context);
/*
 * Calls back, for as long as `scope` lasts, when any client has made, changed, started, stopped or
 * removed a sandbox. False if there has never been one, or their folder cannot be watched.
 */
bool local_watch(struct scope *scope, scope_callback changed, void *context);

/*
 * Starts a sandbox unless it is running, and ends when its agent answers.
 *
 * With `wanted` NULL the sandbox must exist. Otherwise it is created if need be; if it exists, what
 * `wanted` leaves at the default is taken as it is, and anything else that differs is
 * ERROR_CONFLICT. Where bubblewrap cannot run the error is ERROR_UNSUPPORTED and says why. A new
 * sandbox that fails to start, or is cancelled first, is not kept.
 */
void local_start(struct scope *scope, const char *name, const struct sandbox_settings *wanted,
                 local_sandbox_callback done, void *context);
/* The same. If the sandbox is new, `made` is called as soon as it exists, while it still starts. */
typedef void (*local_made_callback)(void *context, const struct sandbox_settings *settings);
void local_create(struct scope *scope, const char *name, const struct sandbox_settings *wanted,
                  local_made_callback made, local_sandbox_callback done, void *context);
/* As backend_change_sandbox and backend_report_sandbox. */
void local_change(struct scope *scope, const char *name, const struct settings_edit *edit,
                  local_sandbox_callback done, void *context);
void local_report(struct scope *scope, const char *name, local_sandbox_callback done,
                  void *context);
/* Its `report` is an array of what proto/network.h calls traffic. */
void local_list_traffic(struct scope *scope, const char *name, local_sandbox_callback done,
                        void *context);
/* Ends every process in it, and keeps its workspace and home. A stopped one is no error. */
void local_stop(struct scope *scope, const char *name, local_callback done, void *context);
/* Stops it and deletes its files, but never a `directory` of the user's. */
void local_remove(struct scope *scope, const char *name, local_callback done, void *context);

/* Whether a sandbox with these settings could start here; if not, why. It leaves nothing behind,
 * and passes on the `report` of the one that it tried. */
void local_check(struct scope *scope, const struct sandbox_settings *settings,
                 local_sandbox_callback done, void *context);
