/*
 * The copy of a remote file that an editor works on: a private folder on this machine, watched for
 * saves. What is uploaded is a snapshot, which the editor cannot change half-way through.
 */
#pragma once

#include <sys/stat.h>

#include "base/digest.h"
#include "base/error.h"
#include "loop/scope.h"

enum {
	DRAFT_MAX_SIZE = 64 << 20
};

struct editor_draft {
	const char *path;     /* for the editor; it has the remote file's name, made printable */
	const char *snapshot; /* for the upload */
	bool keep;            /* the folder is to outlive the scope, since it holds the only copy */

	struct scope *scope;
	const char *folder;
	struct loop_timer *settling;
	struct stat last_seen;
	scope_callback saved;
	void *context;
};

/* `saved` runs after the file may have been written. NULL on failure. */
struct editor_draft *draft_create(struct scope *scope, const char *name, scope_callback saved,
                                  void *context, struct error *error);

typedef void snapshot_done(void *context, const struct error *error, const char *checksum);

void draft_take_snapshot(struct editor_draft *draft, unsigned mode, snapshot_done *done,
                         void *context);
