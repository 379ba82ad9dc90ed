/* One transfer, from start to end, as its thread runs it. */
#pragma once

#include "client/transfer/queue.h"
#include "client/transfer/volume/volume.h"
#include "tree/entry_refs.h"

/* Whoever runs it keeps all that it points to, and reads nothing but `progress` until it ends. */
struct copy {
	struct place source;
	struct place destination;
	struct transfer_options options;
	const char *source_endpoint, *destination_endpoint; /* names, of those that are sandboxes */
	mode_t umask;

	struct transfer_progress progress;
	struct strv omissions;
	size_t failures; /* omissions that make the copy fail */
	struct error error;

	struct copy_thread *thread;
	struct volume *from;
	struct volume *to;
};

/* Applies cp's rules, and copies. Afterwards `error` is ERROR_NONE if all went well. */
void copy_run(struct copy *copy, struct copy_thread *thread);

/* Whether its options leave any files out. */
bool copy_has_rules(const struct copy *copy);
/* Notes that `name` is left out. With `fails`, the copy goes on but ends in failure. */
void copy_omit(struct copy *copy, const char *name, const char *reason, bool fails);

/* Copies one file, as `file` describes it, through a reader and a writer. `durable` syncs it. */
bool copy_file(struct copy *copy, struct location from, struct location to,
               const struct entry *file, bool durable, struct error *error);

struct tree_copy {
	const char *from;
	const char *to;
	const struct entry *top; /* to give its mode and time to the folder at `to`; or NULL */
	bool exists;             /* there is a folder at `to` */
	const struct entry_refs *chosen; /* sorted, to copy in place of all there is; or NULL */
};

/* Makes the folder at `to` hold what the one at `from` does, and sends only what differs. */
bool copy_tree(struct copy *copy, const struct tree_copy *tree, struct error *error);
