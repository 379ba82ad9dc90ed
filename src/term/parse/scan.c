#include "term/parse/scan.h"

#include <stdint.h>

enum {
	VECTOR_SIZE = 16
};

#if defined(__SSE2__)
#include <emmintrin.h>

static size_t plain_in_vector(const char *bytes)
{
	__m128i vector = _mm_loadu_si128((const __m128i *)bytes);
	/* Adding one makes DEL negative, like every byte above it. */
	__m128i plain = _mm_cmpgt_epi8(_mm_add_epi8(vector, _mm_set1_epi8(1)), _mm_set1_epi8(' '));
	return __builtin_ctz(~(unsigned)_mm_movemask_epi8(plain));
}
#elif defined(__aarch64__)
#include <arm_neon.h>

static size_t plain_in_vector(const char *bytes)
{
	const uint8x16_t positions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	uint8x16_t vector = vld1q_u8((const uint8_t *)bytes);
	uint8x16_t plain = vcltq_u8(vsubq_u8(vector, vdupq_n_u8(' ')), vdupq_n_u8(0x7f - ' '));
	/* A plain byte counts as VECTOR_SIZE and any other as its position: the least is the first.
	 */
	return vminvq_u8(vbslq_u8(plain, vdupq_n_u8(VECTOR_SIZE), positions));
}
#else
static size_t plain_in_vector(const char *bytes)
{
	return scan_plain_portable((struct span){bytes, VECTOR_SIZE});
}
#endif

size_t scan_plain_portable(struct span bytes)
{
	size_t length = 0;
	while (length < bytes.length && (uint8_t)(bytes.data[length] - ' ') < 0x7f - ' ')
		length++;
	return length;
}

size_t scan_plain(struct span bytes)
{
	size_t length = 0;
	for (; bytes.length - length >= VECTOR_SIZE; length += VECTOR_SIZE) {
		size_t plain = plain_in_vector(bytes.data + length);
		if (plain < VECTOR_SIZE)
			return length + plain;
	}
	return length + scan_plain_portable(span_after(bytes, length));
}
