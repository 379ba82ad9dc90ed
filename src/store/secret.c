#include "store/secret.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* Decoding text can treble its size, and a read reserves as much again. */
enum {
	BUFFER_SIZE = 4 * SECRET_MAX_SIZE
};

void *secret_allocate(size_t size)
{
	void *secret = sodium_init() >= 0 ? sodium_malloc(size) : NULL;
	if (!secret)
		abort();
	return memset(secret, 0, size);
}

char *secret_copy(struct span text)
{
	char *secret = secret_allocate(text.length + 1);
	if (text.length > 0)
		memcpy(secret, text.data, text.length);
	return secret;
}

void secret_free(void *secret)
{
	sodium_free(secret);
}

void secret_set(char **field, const char *text)
{
	char *copy = text ? secret_copy(span_of(text)) : NULL;
	secret_free(*field);
	*field = copy;
}

struct buffer secret_buffer(void)
{
	struct buffer buffer = {0};
	buffer_reserve(&buffer, BUFFER_SIZE);
	buffer_commit(&buffer, 0);
	return buffer;
}

void secret_buffer_finish(struct buffer *buffer)
{
	if (buffer->data)
		sodium_memzero(buffer->data, buffer->capacity);
	buffer_finish(buffer);
}
