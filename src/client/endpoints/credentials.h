/*
 * Keys and secret headers, as people paste and save them. Results are for secret_free, or NULL
 * with an error, which never repeats the secret.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Takes the key out of quotes, an Authorization header, or a line that sets SANDBOX_API_KEY. */
char *credentials_clean_key(struct span pasted, struct error *error);

/* The same for a key that belongs in another variable. */
char *credentials_clean_secret(struct span pasted, const char *variable, struct error *error);

/*
 * One "Name: value" a line, each ending in "\n". The file may also have blank lines, quotes and #
 * comments, in any encoding of store/plain_text.h. A name with two values is an error.
 */
char *credentials_read_headers(const char *path, struct error *error);

/* Headers as the network layer takes them. Zero-filled is empty. */
struct header_list {
	char **items; /* ending with NULL, once there are any */
	size_t count;
};

/* Adds each of the parsed `headers`, which may be NULL, unless its name is there already. */
void header_list_merge(struct header_list *list, const char *headers);
void header_list_finish(struct header_list *list);
