/* Makes one LZ4 frame, a write at a time. It is never ended, as after a crash. */
#pragma once

#include "base/buffer.h"

enum {
	/*
	 * LZ4's state takes 80 KiB, which a hundred quiet jobs should not hold. After a smaller
	 * write than this, only so many of the last bytes are kept, for the next to refer to.
	 */
	COMPRESSOR_RECENT_SIZE = 2048,
};

/* Zero-filled is ready for its first write. */
struct record_compressor {
	int level;                 /* LZ4's; set it before the first write */
	struct LZ4F_cctx_s *state; /* NULL after a small write */
	char recent[COMPRESSOR_RECENT_SIZE];
	size_t recent_length;
};

/* Adds to `packed` the frame's next bytes, which decode to all of `bytes`. Those are not empty. */
void record_compress(struct record_compressor *compressor, struct span bytes,
                     struct buffer *packed);
void record_compressor_finish(struct record_compressor *compressor);
