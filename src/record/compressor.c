#include "record/compressor.h"

#include <lz4frame.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const LZ4F_preferences_t frame_preferences = {
	.frameInfo = {.blockSizeID = LZ4F_max64KB, .blockChecksumFlag = LZ4F_blockChecksumEnabled},
	.autoFlush = 1,
};

static size_t or_abort(size_t result)
{
	if (LZ4F_isError(result))
		abort();
	return result;
}

static void add_blocks(LZ4F_cctx *state, struct span bytes, struct buffer *packed)
{
	size_t room = LZ4F_compressBound(bytes.length, &frame_preferences);
	buffer_commit(packed, or_abort(LZ4F_compressUpdate(state, buffer_reserve(packed, room),
	                                                   room, bytes.data, bytes.length, NULL)));
}

static void make_state(struct record_compressor *compressor, struct buffer *packed)
{
	size_t length_before = packed->length;
	LZ4F_preferences_t preferences = frame_preferences;
	preferences.compressionLevel = compressor->level;
	or_abort(LZ4F_createCompressionContext(&compressor->state, LZ4F_VERSION));
	char *header = buffer_reserve(packed, LZ4F_HEADER_SIZE_MAX);
	buffer_commit(packed, or_abort(LZ4F_compressBegin(compressor->state, header,
	                                                  LZ4F_HEADER_SIZE_MAX, &preferences)));
	if (compressor->recent_length == 0)
		return;
	/* The frame has its header and these bytes already. Only the state has to see them. */
	add_blocks(compressor->state, (struct span){compressor->recent, compressor->recent_length},
	           packed);
	buffer_truncate(packed, length_before);
}

static void remember(struct record_compressor *compressor, struct span bytes)
{
	size_t added = MIN(bytes.length, COMPRESSOR_RECENT_SIZE);
	size_t kept = MIN(compressor->recent_length, COMPRESSOR_RECENT_SIZE - added);
	memmove(compressor->recent, compressor->recent + compressor->recent_length - kept, kept);
	memcpy(compressor->recent + kept, bytes.data + bytes.length - added, added);
	compressor->recent_length = kept + added;
}

void record_compress(struct record_compressor *compressor, struct span bytes, struct buffer *packed)
{
	if (!compressor->state)
		make_state(compressor, packed);
	add_blocks(compressor->state, bytes, packed);
	remember(compressor, bytes);
	if (bytes.length < COMPRESSOR_RECENT_SIZE)
		record_compressor_finish(compressor);
}

void record_compressor_finish(struct record_compressor *compressor)
{
	LZ4F_freeCompressionContext(compressor->state);
	compressor->state = NULL;
}
