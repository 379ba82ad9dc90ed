/*
 * Listing, signalling, renaming, saving and ending what has been resolved. None of these wakes a
 * sandbox, and each that changes one makes the client's inventories look again.
 */
#pragma once

#include "backend/buckets.h"
#include "backend/sandboxes.h"
#include "backend/snapshots.h"
#include "client/core/ref.h"

/* `endpoint` is NULL for the default one. */
void client_list_sandboxes(struct client *client, struct scope *scope, const char *endpoint,
                           sandboxes_done *done, void *context);
void client_list_jobs(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                      jobs_done *done, void *context);

/* To a session's foreground job, or to a process. */
void client_signal_job(struct client *client, struct scope *scope, const struct job_ref *job,
                       int signal, backend_done *done, void *context);
void client_signal_pid(struct client *client, struct scope *scope,
                       const struct sandbox_ref *sandbox, int pid, int signal, backend_done *done,
                       void *context);
void client_end_job(struct client *client, struct scope *scope, const struct job_ref *job,
                    backend_done *done, void *context);
void client_rename_job(struct client *client, struct scope *scope, const struct job_ref *job,
                       const char *name, backend_done *done, void *context);

/* As in backend/snapshots.h. A bad name is ERROR_USAGE. */
void client_save_snapshot(struct client *client, struct scope *scope,
                          const struct sandbox_ref *sandbox, const char *name, backend_done *done,
                          void *context);
void client_list_snapshots(struct client *client, struct scope *scope, const char *endpoint,
                           snapshots_done *done, void *context);
void client_remove_snapshot(struct client *client, struct scope *scope, const char *endpoint,
                            const char *name, backend_done *done, void *context);

/* As backend_change_sandbox. */
void client_change_sandbox(struct client *client, struct scope *scope,
                           const struct sandbox_ref *sandbox, const struct settings_edit *edit,
                           sandbox_done *done, void *context);

/* As in backend/buckets.h. */
void client_mount_bucket(struct client *client, struct scope *scope,
                         const struct sandbox_ref *sandbox, const struct bucket_mount *mount,
                         backend_done *done, void *context);
void client_unmount_bucket(struct client *client, struct scope *scope,
                           const struct sandbox_ref *sandbox, const char *path, backend_done *done,
                           void *context);
void client_list_buckets(struct client *client, struct scope *scope,
                         const struct sandbox_ref *sandbox, sandbox_done *done, void *context);

enum sandbox_action {
	SANDBOX_STOP,
	SANDBOX_REMOVE,
};

/* What stopping or removing a sandbox would take with it. */
struct data_loss {
	bool files;          /* ask the user before going on */
	size_t running_jobs; /* as far as is known */
	char text[512];      /* a sentence that says so, safe to print; empty if nothing is lost */
};

typedef void data_loss_done(void *context, const struct error *error, const struct data_loss *loss);

/* ERROR_UNSUPPORTED if the endpoint cannot do that at all. */
void client_assess_data_loss(struct client *client, struct scope *scope,
                             const struct sandbox_ref *sandbox, enum sandbox_action action,
                             data_loss_done *done, void *context);
/* Asks nobody: see client_assess_data_loss. */
void client_end_sandbox(struct client *client, struct scope *scope,
                        const struct sandbox_ref *sandbox, enum sandbox_action action,
                        backend_done *done, void *context);
