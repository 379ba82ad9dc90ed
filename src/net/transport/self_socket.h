/*
 * A listening unix socket by which this process reaches itself, and which no other user can use.
 * self_socket_linux.c leaves nothing on the disk; self_socket_posix.c needs a private folder while
 * it is open.
 */
#pragma once

#include "loop/scope.h"

/*
 * Returns the listener, which does not block and goes with the scope, as does `*address`: a path,
 * or an abstract name with "@" for its leading NUL. Returns -1 with errno set.
 */
int self_socket_open(struct scope *scope, const char **address);
/* The next caller, which does not block; or -1 if there was none that may come in. */
int self_socket_accept(int listener);
