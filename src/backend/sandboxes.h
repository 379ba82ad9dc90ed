/* An endpoint's sandboxes, by the names that users give them. Looking never wakes one. */
#pragma once

#include <stdint.h>

#include "backend/backend.h"
#include "proto/settings_edit.h"

enum sandbox_state {
	SANDBOX_UNKNOWN,
	SANDBOX_STOPPED,
	SANDBOX_RUNNING,
};

struct sandbox {
	const char *name;
	enum sandbox_state state;
	struct sandbox_settings settings;
	uint64_t started_ms; /* since 1970; 0 if unknown */
	/* These two are printable, or NULL. */
	const char *progress; /* the step that it is at, while it starts or stops */
	const char *notice;   /* what the user must be told, such as that a snapshot failed */
	/* From backend_report_sandbox, and in no copy: an object of further facts, or NULL. */
	json_t *report;
	/* Where its workspace is on this machine; or NULL. Follow no link in there. */
	const char *host_path;
};

/* What MACHINE_SANDBOX is, wherever there is one. */
extern const struct sandbox machine_itself;

/* The strings of a copy are freed with `scope`. */
struct sandbox_settings sandbox_settings_copy(struct scope *scope,
                                              const struct sandbox_settings *settings);
struct sandbox sandbox_copy(struct scope *scope, const struct sandbox *sandbox);
bool sandbox_equals(const struct sandbox *left, const struct sandbox *right);

/* "running", "stopped" or "unknown". */
const char *sandbox_state_name(enum sandbox_state state);
/* What the screen must say of it: "no network", "host network", "not isolated"; or NULL. */
const char *sandbox_label(const struct sandbox_settings *settings);

typedef void sandboxes_done(void *context, const struct error *error,
                            const struct sandbox *sandboxes, size_t count);
typedef void sandbox_done(void *context, const struct error *error, const struct sandbox *sandbox);
typedef void made_listener(void *context, const struct sandbox_settings *settings);

/* Sorted by name. A bridge cannot list them, so there these are the ones used from here. */
void backend_list_sandboxes(struct backend *backend, struct scope *scope, sandboxes_done *done,
                            void *context);
/*
 * As backend_follow_jobs, for that list. Needs IS_NEARBY. It tells only of what dunemux does, and
 * so not of a sandbox whose agent is killed.
 */
void backend_follow_sandboxes(struct backend *backend, struct scope *scope,
                              void (*changed)(void *context, struct span bytes), backend_done *done,
                              void *context);
/*
 * ERROR_NOT_FOUND if there is none of that name. Ask this before acting on a name that a user
 * typed: a bridge cannot refuse one, and would start an empty container for a typo.
 */
void backend_find_sandbox(struct backend *backend, struct scope *scope, const char *name,
                          sandbox_done *done, void *context);
/*
 * The only operation that makes a sandbox; one that exists is no error, unless `settings` (which
 * may be NULL) contradict it: ERROR_CONFLICT. It is running at the latest once a job is started.
 *
 * `made` may be NULL. It hears of a new sandbox on this machine while that still starts: nothing
 * has run in it yet, and if the start fails it is removed again.
 */
void backend_create_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            const struct sandbox_settings *settings, made_listener *made,
                            sandbox_done *done, void *context);
/* Whether the endpoint takes that setting. Like backend_can, it needs the kind to be known. */
bool backend_honours(const struct backend *backend, const struct setting *setting);
/* The same, but false too where its machine is known to have no means to put that in force. */
bool backend_enforces(const struct backend *backend, const struct setting *setting);
/*
 * Changes its settings, and loses no file. If that takes a restart which the edit does not allow,
 * nothing changes and the error is ERROR_BUSY.
 */
void backend_change_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            const struct settings_edit *edit, sandbox_done *done, void *context);
/* Like backend_find_sandbox, but it may take a while to give a `report` too. */
void backend_report_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            sandbox_done *done, void *context);
/*
 * Operations on its files wake a sandbox in silence. Before them, this tells whether it has lost
 * its files: the result then has a `notice`, which is to follow the sandbox's name.
 */
void backend_wake_sandbox(struct backend *backend, struct scope *scope, const char *name,
                          sandbox_done *done, void *context);
/* Ends all that runs in it. Without CAN_KEEP_FILES its files go too. It stays listed. */
void backend_stop_sandbox(struct backend *backend, struct scope *scope, const char *name,
                          backend_done *done, void *context);
void backend_remove_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            backend_done *done, void *context);
