/* Opening files on a client's behalf. Each returns -1 or NULL with errno set. */
#pragma once

#include <sys/stat.h>

/* Only a regular file: a FIFO or a device could block for ever. A folder is EISDIR. */
int open_regular(const char *path, int flags, mode_t mode, struct stat *status);
/* Where writing to `path` would go: the end of its links, which need not exist. To be freed. */
char *follow_links(const char *path);
/* A link's target, to be freed. */
char *read_link_at(int folder, const char *name);
