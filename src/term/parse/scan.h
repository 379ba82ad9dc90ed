/* Reading text quickly, where it is known to be text. It is inline, since most runs are a word. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
	SCAN_STEP = 16
};

static inline bool is_plain(uint8_t byte)
{
	return byte >= ' ' && byte < 0x7f;
}

/* How many bytes at the start are printable ASCII, counted one at a time. */
static inline size_t scan_plain_portable(struct span bytes)
{
	size_t length = 0;
	while (length < bytes.length && is_plain(bytes.data[length]))
		length++;
	return length;
}

/* scan_step: the same of exactly SCAN_STEP bytes, all at once where the CPU can. */
#if defined(__SSE2__)
#include <emmintrin.h>

static inline size_t scan_step(const char *bytes)
{
	__m128i vector = _mm_loadu_si128((const __m128i *)bytes);
	/* Adding one makes DEL negative, like every byte above it. */
	__m128i plain = _mm_cmpgt_epi8(_mm_add_epi8(vector, _mm_set1_epi8(1)), _mm_set1_epi8(' '));
	return __builtin_ctz(~(unsigned)_mm_movemask_epi8(plain));
}
#elif defined(__aarch64__)
#include <arm_neon.h>

static inline size_t scan_step(const char *bytes)
{
	const uint8x16_t positions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	uint8x16_t vector = vld1q_u8((const uint8_t *)bytes);
	uint8x16_t plain = vcltq_u8(vsubq_u8(vector, vdupq_n_u8(' ')), vdupq_n_u8(0x7f - ' '));
	/* A plain byte counts as SCAN_STEP and any other as its position: the least is the first.
	 */
	return vminvq_u8(vbslq_u8(plain, vdupq_n_u8(SCAN_STEP), positions));
}
#else
static inline size_t scan_step(const char *bytes)
{
	return scan_plain_portable((struct span){bytes, SCAN_STEP});
}
#endif

/* The same of any number of bytes. */
static inline size_t scan_plain(struct span bytes)
{
	size_t length = 0;
	for (; bytes.length - length >= SCAN_STEP; length += SCAN_STEP) {
		size_t plain = scan_step(bytes.data + length);
		if (plain < SCAN_STEP)
			return length + plain;
	}
	return length +
	       scan_plain_portable((struct span){bytes.data + length, bytes.length - length});
}

/* Reads a whole, valid character of several bytes from a span that is not empty, or returns 0. */
static inline size_t scan_character(struct span bytes, uint32_t *codepoint)
{
	const uint8_t *in = (const uint8_t *)bytes.data;
	uint32_t word = 0; /* the next four bytes, the first of them lowest */
	if (bytes.length >= 4)
		word = in[0] | in[1] << 8 | in[2] << 16 | (uint32_t)in[3] << 24;
	else
		for (size_t i = 0; i < bytes.length; i++)
			word |= (uint32_t)in[i] << 8 * i;
	if ((word & 0xc0c0f0) == 0x8080e0) {
		*codepoint = (word & 0x0f) << 12 | (word >> 2 & 0xfc0) | (word >> 16 & 0x3f);
		return *codepoint >= 0x800 && (*codepoint & 0xf800) != 0xd800 ? 3 : 0;
	}
	if ((word & 0xc0e0) == 0x80c0) {
		*codepoint = (word & 0x1f) << 6 | (word >> 8 & 0x3f);
		return *codepoint >= 0x80 ? 2 : 0;
	}
	*codepoint = (word & 0x07) << 18 | (word << 4 & 0x3f000) | (word >> 10 & 0xfc0) |
	             (word >> 24 & 0x3f);
	bool in_range = *codepoint >= 0x10000 && *codepoint <= 0x10ffff;
	return (word & 0xc0c0c0f8) == 0x808080f0 && in_range ? 4 : 0;
}
