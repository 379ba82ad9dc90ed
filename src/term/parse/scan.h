/* Reading text quickly, where it is known to be text. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* How many bytes at the start are printable ASCII. It takes 16 at a step where the CPU can. */
size_t scan_plain(struct span bytes);
/* The same, a byte at a time. */
size_t scan_plain_portable(struct span bytes);

/* Reads a whole, valid character of several bytes from a span that is not empty, or returns 0. */
static inline size_t scan_character(struct span bytes, uint32_t *codepoint)
{
	const uint8_t *in = (const uint8_t *)bytes.data;
	if (in[0] < 0xc2 || bytes.length < 2 || (in[1] & 0xc0) != 0x80)
		return 0;
	*codepoint = (in[0] & 0x1f) << 6 | (in[1] & 0x3f);
	if (in[0] < 0xe0)
		return 2;
	if (bytes.length < 3 || (in[2] & 0xc0) != 0x80)
		return 0;
	*codepoint = (*codepoint << 6 | (in[2] & 0x3f)) & 0xffff;
	if (in[0] < 0xf0)
		return *codepoint >= 0x800 && (*codepoint & 0xf800) != 0xd800 ? 3 : 0;
	if (bytes.length < 4 || (in[3] & 0xc0) != 0x80)
		return 0;
	*codepoint = *codepoint << 6 | (in[3] & 0x3f);
	return *codepoint >= 0x10000 && *codepoint <= 0x10ffff ? 4 : 0;
}
