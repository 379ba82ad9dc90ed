/*
 * Moving changes between a copy and the user's folder, by three-way merges. Each file is replaced
 * whole, and what was cut off is finished by the next of these. See client/changes/changes.h.
 */
#pragma once

#include "client/changes/changes.h"

/* A conflict is a result, not an error. Without markers nothing was written then. */
struct merge_result {
	size_t written; /* files that were written or deleted */
	struct strv conflicts;
};

typedef void merge_done(void *context, const struct error *error,
                        const struct merge_result *result);

/*
 * Into the user's folder, without contacting the sandbox. Ask first if any file `runs_unasked`.
 * ERROR_BUSY if `from` is no longer the base: list the changes again.
 */
void client_apply_changes(struct client *client, struct scope *scope,
                          const struct change_selection *selection, bool with_markers,
                          merge_done *done, void *context);
/* Undoes them in the sandbox, which it wakes, after taking a checkpoint. */
void client_revert_changes(struct client *client, struct scope *scope,
                           const struct change_selection *selection, merge_done *done,
                           void *context);

/* Brings the user's newer edits into the sandbox, which it wakes. */
void client_sync(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                 bool with_markers, merge_done *done, void *context);
/* The same now and after every edit, until the scope is destroyed. `synced` hears of each. */
void client_keep_in_sync(struct client *client, struct scope *scope,
                         const struct sandbox_ref *sandbox, merge_done *synced, void *context);

struct branch_result {
	size_t commits;       /* that the user's repository did not have */
	bool has_uncommitted; /* the last of them is the work that was not committed */
	/* Paths from the sandbox: make them printable. */
	struct strv submodules; /* that got a branch of the same name */
	struct strv left_out;   /* changed files in a repository that the user does not have */
};

typedef void branch_done(void *context, const struct error *error,
                         const struct branch_result *result);

/* Makes the branch `name` in the user's repository from the sandbox's HEAD and files. */
void client_apply_to_branch(struct client *client, struct scope *scope,
                            const struct sandbox_ref *sandbox, const char *name, branch_done *done,
                            void *context);
