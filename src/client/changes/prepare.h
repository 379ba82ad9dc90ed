/* Giving a sandbox its copy, and forgetting that again. See client/changes/changes.h. */
#pragma once

#include "base/strv.h"
#include "client/core/ref.h"
#include "proto/settings.h"

struct checkpoint_ref {
	struct sandbox_ref sandbox;
	unsigned number; /* 0 is none */
};

/* Each `sandbox` here has the name of its endpoint. */
struct copy_request {
	struct sandbox_ref sandbox;
	const char *folder;          /* NULL if no copy is asked for */
	const char *const *includes; /* may be NULL */
	struct checkpoint_ref from; /* in place of those two: another copy's, with its files then */
};

/* In `checked`, any folder is a real path, and is set also if it comes from the checkpoint. */
typedef void copy_checked(void *context, const struct error *error,
                          const struct copy_request *checked, bool has_store);

/*
 * Quick, and contacts nothing. It finds a request that cannot work before a sandbox is made for it,
 * and tells whether this machine keeps anything about the sandbox's files.
 */
void client_check_copy(struct scope *scope, const struct copy_request *request, copy_checked *done,
                       void *context);

/* `notices` are printable lines for the user. */
typedef void copy_prepared(void *context, const struct error *error, const struct strv *notices);

/*
 * Makes the copy, finishes one that was cut off, or does nothing if it is there. A sandbox with
 * other files is ERROR_CONFLICT. With `is_stale`, what is kept about its name is of an earlier one.
 */
void client_prepare_copy(struct client *client, struct scope *scope,
                         const struct copy_request *checked, bool is_stale, copy_prepared *done,
                         void *context);
/* For a sandbox that has just started under --dir. If that cannot be done, `diff` says why. */
void client_record_shared_folder(struct client *client, struct scope *scope,
                                 const struct sandbox_ref *sandbox,
                                 const struct sandbox_settings *settings, copy_prepared *done,
                                 void *context);

/* Deletes the store of a sandbox that was removed. It never fails. */
void client_forget_copy(struct scope *scope, const struct sandbox_ref *sandbox, backend_done *done,
                        void *context);
