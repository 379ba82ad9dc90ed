/* The TCP sockets that listen in our network namespace. */
#pragma once

#include "proto/proc_text.h"

void sockets_find_listening(struct listening_sockets *sockets);
/*
 * A number that changes when they do. It is quick enough for the event loop, and false on a kernel
 * that has no quick way to list them.
 */
bool sockets_digest_listening(uint64_t *digest);
