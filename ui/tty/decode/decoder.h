/*
 * Splits what the outer terminal sends into keys, mouse reports, pastes and replies. Every byte
 * comes out again in exactly one item, in order. It does no I/O and reads no clock.
 */
#pragma once

#include "tty/input.h"

/* Zero-filled is ready. It holds no more than what was last fed, and one unfinished sequence. */
struct decoder {
	struct buffer pending;
	size_t delivered; /* the length of the last item, which is still at the front */
	bool pasting;
	bool expired;
	/* The terminal uses the kitty protocol, so a bare ESC is never a key. The owner sets this.
	 */
	bool escape_is_no_key;
	size_t given_up; /* how much of "ESC [" the last item was, if it was read as a key */
};

struct decoded {
	bool is_reply; /* the terminal's own answer to a query: only `event.bytes` is set */
	struct input_event event;
};

void decoder_finish(struct decoder *decoder);
void decoder_feed(struct decoder *decoder, struct span bytes);
/* False when there is no whole item. The item's bytes are borrowed until the next call. */
bool decoder_next(struct decoder *decoder, struct decoded *item);

/*
 * Once `decoder_next` has returned false: for how many milliseconds to wait for the rest of a
 * sequence, or 0 if there is no deadline. After that, expire it, and it is read as typed keys.
 */
unsigned decoder_timeout_ms(const struct decoder *decoder);
void decoder_expire(struct decoder *decoder);
