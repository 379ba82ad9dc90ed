#include "proto/lz4_message.h"
#include "support/unit.h"

static char plain[LZ4_PLAIN_MAX_LENGTH], packed[LZ4_MESSAGE_MAX_LENGTH],
	unpacked[LZ4_PLAIN_MAX_LENGTH];

static struct span random_bytes(uint64_t *seed, size_t length, size_t alphabet)
{
	for (size_t i = 0; i < length; i++)
		plain[i] = (char)rng_below(seed, alphabet);
	return (struct span){plain, length};
}

TEST(any_bytes_come_back_and_grow_by_one_at_most)
{
	static const size_t lengths[] = {0, 1, 511, 512, 5000, LZ4_PLAIN_MAX_LENGTH};
	uint64_t seed = 1;
	for (size_t i = 0; i < COUNT_OF(lengths); i++) {
		for (size_t alphabet = 1; alphabet <= 256; alphabet *= 16) {
			struct span message =
				lz4_encode(random_bytes(&seed, lengths[i], alphabet), packed);
			bool shrinks = alphabet == 1 && lengths[i] >= 512;
			assert_true(message.length <= (shrinks ? lengths[i] / 10 : lengths[i] + 1));
			struct span bytes;
			assert_true(lz4_decode(message, unpacked, &bytes));
			assert_int_equal(bytes.length, lengths[i]);
			assert_memory_equal(bytes.data, plain, lengths[i]);
		}
	}
}

TEST(a_damaged_message_is_refused_or_stays_within_bounds)
{
	struct span bytes;
	assert_false(lz4_decode(span_of(""), unpacked, &bytes));
	assert_false(lz4_decode(span_of("\2abc"), unpacked, &bytes));
	assert_false(lz4_decode(span_of("\1\377"), unpacked, &bytes));
	uint64_t seed = 2;
	for (int round = 0; round < 500; round++) {
		struct span message = lz4_encode(random_bytes(&seed, 2000, 2), packed);
		packed[1 + rng_below(&seed, message.length - 1)] = (char)rng_next(&seed);
		if (lz4_decode(message, unpacked, &bytes))
			assert_true(bytes.length <= LZ4_PLAIN_MAX_LENGTH);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_bytes_come_back_and_grow_by_one_at_most),
		cmocka_unit_test(a_damaged_message_is_refused_or_stays_within_bounds),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
