#include "base/socket_memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"

/*
 * Each WebSocket gets a receive buffer that is large enough for a flood, and most fill a few bytes
 * of it. What malloc hands out has usually been written before, and so counts in full.
 */
void *socket_memory_realloc(void *memory, size_t size, const char *reason)
{
	if (size == 0) {
		free(memory);
		return NULL;
	}
	if (memory)
		return realloc(memory, size);
	/* The library's names for those buffers, in a server and in a client. */
	char *fresh = malloc(size);
	if (fresh && reason &&
	    (strcmp(reason, "rx_ubuf") == 0 || strcmp(reason, "client frame buffer") == 0))
		host_release_pages(fresh, size);
	return fresh;
}
