/* The createTerminal bridge. What it has no route for is remembered here, or done by a script. */
#pragma once

#include "backend/driver.h"

extern const struct driver bridge_driver;
/* An application that serves the same routes, and one more that lists its sandboxes. */
extern const struct driver listing_bridge_driver;

extern const struct bucket_operations bridge_bucket_operations;
extern const struct inspect_operations bridge_inspect_operations;
extern const struct job_operations bridge_job_operations;
extern const struct file_operations bridge_file_operations;

typedef void sandboxes_handler(struct call *call, struct sandbox *sandboxes, size_t count);
/*
 * Goes on with the sandboxes that were used from here, sorted, and freed with the call. A call that
 * names a sandbox gets only that one, or ends with ERROR_NOT_FOUND. Uses the call's `state`.
 */
void bridge_load_sandboxes(struct call *call, sandboxes_handler *next);

/* `path` as a script's argument, which no command can take for an option. Freed with the call. */
const char *bridge_path(struct call *call, const char *path);
/* Ends the call with what a LISTING_FUNCTION printed. */
void bridge_return_listing(struct call *call, struct span output, bool nested);

/* Entries of bridge_file_operations. */
void bridge_list_tree(struct call *call, const struct selection *folders);
void bridge_checksum_files(struct call *call, const struct selection *files);
void bridge_pack_files(struct call *call, const struct selection *files);
void bridge_unpack_files(struct call *call, const char *path, struct span bundle);
void bridge_replace_files(struct call *call, const char *path, struct span replacements);

/*
 * Mounts the buckets that the sandbox has lost with a container, so that nothing is written to
 * their bare folders. Then it goes on with `proceed`, or ends the call.
 */
void bridge_restore_buckets(struct call *call, operation *proceed);
