/* Sockets that have a name in a folder, however long its path. */
#pragma once

#include <stdbool.h>

/* Binds or connects a new socket, which never blocks, and returns it; or -1, with errno set. */
int unix_socket_open(const char *folder, const char *name, int type, bool binds);
