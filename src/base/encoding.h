/* Bytes as text, and back. Each call adds to `out`. A decoder returns false on bad text. */
#pragma once

#include "base/buffer.h"

void base64_encode(struct buffer *out, struct span bytes);
/* Padding is optional. */
bool base64_decode(struct buffer *out, struct span text);

/* Lower case, without padding. */
void base32_encode(struct buffer *out, struct span bytes);

/* Leaves letters, digits, `-._~` and the characters of `keep` as they are. */
void percent_encode(struct buffer *out, struct span bytes, const char *keep);
bool percent_decode(struct buffer *out, struct span text);
