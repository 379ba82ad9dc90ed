/*
 * The binary messages of a stream that was asked for with `lz4=1`. Besides sparing a slow link,
 * this spares the client: libwebsockets parses what it receives a byte at a time.
 */
#pragma once

#include "base/buffer.h"

enum {
	LZ4_PLAIN_MAX_LENGTH = 64 * 1024,
	LZ4_MESSAGE_MAX_LENGTH = LZ4_PLAIN_MAX_LENGTH + 1,
};

/* `bytes` has at most LZ4_PLAIN_MAX_LENGTH. The result lies in `room`. */
struct span lz4_encode(struct span bytes, char room[LZ4_MESSAGE_MAX_LENGTH]);
/* False if the message is damaged. `*bytes` lies in `room`. */
bool lz4_decode(struct span message, char room[LZ4_PLAIN_MAX_LENGTH], struct span *bytes);
