#include "client/ports/peer.h"

enum peer_lookup peer_find_owner(int fd, uid_t *owner)
{
	*owner = (uid_t)-1;
	return PEER_UNKNOWN;
}
