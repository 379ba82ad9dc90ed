/*
 * The copy of a remote file that an editor works on: a private folder on this machine, watched for
 * saves. What is uploaded is a snapshot, which the editor cannot change half-way through.
 */
#pragma once

#include "base/digest.h"
#include "client/transfer/place.h"
#include "loop/scope.h"

enum {
	DRAFT_MAX_SIZE = 64 << 20
};

struct editor_draft {
	char *path;     /* for the editor; it has the remote file's name, made printable */
	char *snapshot; /* for the upload */
	bool keep;      /* the folder is to outlive the scope, since it holds the only copy */

	struct scope *scope;
	struct loop_timer *settling;
	uint64_t size; /* and the next: as last seen */
	int64_t modified_ms;
	backend_done *ready;
	scope_callback saved;
	void *context;
};

/* It has its paths once `ready` has run. `saved` runs after the file may have been written. */
NEVER_NULL struct editor_draft *draft_create(struct scope *scope, const char *name,
                                             backend_done *ready, scope_callback saved,
                                             void *context);

typedef void snapshot_done(void *context, const struct error *error, const char *checksum);

/* What the snapshot of a file with this mode gets, and so the file after an upload. */
unsigned draft_snapshot_mode(unsigned mode);
void draft_take_snapshot(struct editor_draft *draft, unsigned mode, snapshot_done *done,
                         void *context);
