/*
 * Numbered states of a copy's files, kept on this machine. See client/changes/changes.h. To start a
 * new sandbox from one, see `from_checkpoint` in client/start/start.h.
 */
#pragma once

#include <stdint.h>

#include "client/core/ref.h"

struct checkpoint {
	unsigned number;     /* from 1 up, and never used again */
	uint64_t created_ms; /* since 1970 */
	/* The session that had come to rest. Both are empty if it was taken for another reason. */
	char session[REF_NAME_SIZE], session_id[REF_NAME_SIZE];
};

struct checkpoint_request {
	struct sandbox_ref sandbox;
	const char *session, *session_id; /* may be NULL */
	/* Nobody asked for it: it wakes no sandbox, and is not taken if no file has changed. */
	bool is_automatic;
};

/* `checkpoint` is NULL, with no error, if an automatic one was not taken. */
typedef void checkpoint_done(void *context, const struct error *error,
                             const struct checkpoint *checkpoint);
typedef void checkpoints_done(void *context, const struct error *error,
                              const struct checkpoint *checkpoints, size_t count);

/* The oldest ones go when the copy's budget is used up. */
void client_save_checkpoint(struct client *client, struct scope *scope,
                            const struct checkpoint_request *request, checkpoint_done *done,
                            void *context);
/* Oldest first. It does not contact the sandbox, and waits for no other operation. */
void client_list_checkpoints(struct client *client, struct scope *scope,
                             const struct sandbox_ref *sandbox, checkpoints_done *done,
                             void *context);
/* Wakes the sandbox. Gives the checkpoint that it took first, which undoes the restore. */
void client_restore_checkpoint(struct client *client, struct scope *scope,
                               const struct sandbox_ref *sandbox, unsigned number,
                               checkpoint_done *done, void *context);
