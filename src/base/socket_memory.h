/* An allocator for libwebsockets, with which a connection takes only the memory that it uses. */
#pragma once

#include <stddef.h>

/* For lws_set_allocator: realloc(3), except that a size of 0 always frees. */
void *socket_memory_realloc(void *memory, size_t size, const char *reason);
