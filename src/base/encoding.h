/* Bytes as text, and back. Encoders add to `out`; so do decoders, which return false on bad text.
 */
#pragma once

#include "base/buffer.h"

void base64_encode(struct buffer *out, struct span bytes);
/* Padding is optional. */
bool base64_decode(struct buffer *out, struct span text);

/* Lower case, without padding. */
void base32_encode(struct buffer *out, struct span bytes);
bool base32_decode(struct buffer *out, struct span text);

/* Leaves letters, digits, `-._~` and the characters of `keep` as they are. */
void percent_encode(struct buffer *out, struct span bytes, const char *keep);
bool percent_decode(struct buffer *out, struct span text);

/* 0 to 15, or -1. */
int hex_value(char digit);
