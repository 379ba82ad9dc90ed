/* Who is at the other end of a TCP connection over this machine's loopback. */
#pragma once

#include <sys/types.h>

enum peer_lookup {
	PEER_FOUND,
	/* It has closed already, or the system does not tell: only Linux does. */
	PEER_UNKNOWN,
	PEER_LOOKUP_FAILED, /* with errno set */
};

/* `fd` is an accepted IPv4 socket. Never blocks. */
enum peer_lookup peer_find_owner(int fd, uid_t *owner);
