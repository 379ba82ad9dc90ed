/*
 * The binary messages of a stream that was asked for with `lz4=1`. Besides sparing a slow link,
 * this spares the client: libwebsockets parses what it receives a byte at a time.
 */
#pragma once

#include "base/buffer.h"

enum {
	PACKING_MAX_LENGTH = 64 * 1024,
	PACKED_MAX_LENGTH = PACKING_MAX_LENGTH + 1,
};

/* `bytes` has at most PACKING_MAX_LENGTH. The result lies in `room`. */
struct span packing_pack(struct span bytes, char room[PACKED_MAX_LENGTH]);
/* False if the message is damaged. `*bytes` lies in `room`. */
bool packing_unpack(struct span message, char room[PACKING_MAX_LENGTH], struct span *bytes);
