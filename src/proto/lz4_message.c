#include "proto/lz4_message.h"

#include <lz4.h>
#include <string.h>

enum message_mark {
	MARK_PLAIN,
	MARK_LZ4,
};

enum {
	/* An echo or a line of a log would gain less than setting up the compressor costs. */
	WORTH_COMPRESSING_FROM = 512,
};

struct span lz4_encode(struct span bytes, char room[LZ4_MESSAGE_MAX_LENGTH])
{
	int length = (int)bytes.length;
	int packed = length < WORTH_COMPRESSING_FROM
	                     ? 0
	                     : LZ4_compress_default(bytes.data, room + 1, length, length - 1);
	room[0] = packed > 0 ? MARK_LZ4 : MARK_PLAIN;
	if (packed <= 0)
		memcpy(room + 1, bytes.data, bytes.length);
	return (struct span){room, 1 + (packed > 0 ? (size_t)packed : bytes.length)};
}

bool lz4_decode(struct span message, char room[LZ4_PLAIN_MAX_LENGTH], struct span *bytes)
{
	if (message.length == 0 || message.length > LZ4_MESSAGE_MAX_LENGTH)
		return false;
	int length = (int)message.length - 1;
	if (message.data[0] == MARK_PLAIN)
		memcpy(room, message.data + 1, (size_t)length);
	else if (message.data[0] == MARK_LZ4)
		length = LZ4_decompress_safe(message.data + 1, room, length, LZ4_PLAIN_MAX_LENGTH);
	else
		return false;
	*bytes = (struct span){room, length < 0 ? 0 : (size_t)length};
	return length >= 0;
}
