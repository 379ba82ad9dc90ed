/* The keys of a bucket, for an endpoint that signs a sandbox's requests with them. */
#pragma once

#include "backend/driver.h"

/*
 * Goes on with a new {"accessKeyId", "secretAccessKey"}, or ends the call. It asks for the key
 * store's passphrase if need be.
 */
void bucket_keys_find(struct call *call, void (*next)(struct call *call, json_t *keys));
