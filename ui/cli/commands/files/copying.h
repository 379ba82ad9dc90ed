/* What cp, backup and restore share: naming the two sides, and running transfers with progress. */
#pragma once

#include "cli/lookup.h"
#include "client/transfer/queue.h"

/* `text` is SANDBOX[@ENDPOINT], and `path` is in it. The place lasts as long as the invocation. */
bool copying_find_sandbox(struct invocation *invocation, const char *text, const char *path,
                          struct place *place, struct error *error);
/* A path on this machine, where "-" is standard input or output. */
struct place copying_local_place(const char *path);
/* Refuses to put a tar on a terminal, or to wait for one from it. */
bool copying_check_tar_stream(const struct place *place, int fd, struct error *error);

/* The options that --exclude and --gitignore ask for. They last as long as the invocation. */
struct transfer_options copying_filter_options(struct invocation *invocation);

/* Copies each source, whatever becomes of the others. A signal cancels them, and cleans up first.
 */
bool copying_run(struct invocation *invocation, const struct place *sources, size_t count,
                 const struct place *destination, const struct transfer_options *options,
                 struct error *error);
