#include <sodium.h>
#include <string.h>

#include "base/digest.h"
#include "base/encoding.h"
#include "support/unit.h"

static void percent_encode_all(struct buffer *out, struct span bytes)
{
	percent_encode(out, bytes, "");
}

static const struct {
	void (*encode)(struct buffer *, struct span);
	bool (*decode)(struct buffer *, struct span);
	const char *sample, *damaged;
} codings[] = {
	{base64_encode, base64_decode, "YSBi/w==", "YSBi/x=="},
	{percent_encode_all, percent_decode, "a%20b%FF", "a%20b%F"},
};

TEST(encodings_match_their_standards_and_refuse_damage)
{
	for (size_t i = 0; i < COUNT_OF(codings); i++) {
		struct buffer out = {0};
		codings[i].encode(&out, span_of("a b\xff"));
		assert_string_equal(buffer_text(&out), codings[i].sample);
		assert_false(codings[i].decode(&out, span_of(codings[i].damaged)));
		buffer_finish(&out);
	}
}

TEST(any_bytes_survive_a_round_trip)
{
	uint64_t seed = 2;
	for (size_t round = 0; round < 600; round++) {
		char bytes[40];
		size_t length = rng_below(&seed, sizeof(bytes));
		for (size_t i = 0; i < length; i++)
			bytes[i] = (char)rng_next(&seed);
		struct buffer text = {0};
		struct buffer back = {0};
		size_t which = round % COUNT_OF(codings);
		codings[which].encode(&text, (struct span){bytes, length});
		assert_true(codings[which].decode(&back, buffer_span(&text)));
		assert_int_equal(back.length, length);
		assert_memory_equal(buffer_text(&back), bytes, length);
		buffer_finish(&text);
		buffer_finish(&back);
	}
}

TEST(a_checksum_can_be_read_on_the_way)
{
	char checksum[CHECKSUM_SIZE];
	struct digest *digest = digest_create();
	digest_add(digest, span_of("a"));
	digest_read(digest, checksum);
	digest_add(digest, span_of("bc"));
	digest_read(digest, checksum);
	digest_destroy(digest);
	assert_string_equal(checksum,
	                    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(a_checksum_is_right_at_every_length)
{
	char bytes[1200], checksum[CHECKSUM_SIZE], expected[CHECKSUM_SIZE];
	struct digest *digest = digest_create();
	for (size_t length = 1; length <= sizeof(bytes); length++) {
		bytes[length - 1] = (char)(length * 7);
		unsigned char sum[crypto_hash_sha256_BYTES];
		crypto_hash_sha256(sum, (unsigned char *)bytes, length);
		sodium_bin2hex(expected, sizeof(expected), sum, sizeof(sum));
		digest_add(digest, (struct span){bytes + length - 1, 1});
		digest_read(digest, checksum);
		assert_string_equal(checksum, expected);
		digest_of((struct span){bytes, length}, checksum);
		assert_string_equal(checksum, expected);
	}
	digest_destroy(digest);
}

TEST(ids_are_distinct_uuids)
{
	char first[UUID_SIZE];
	char second[UUID_SIZE];
	random_uuid(first);
	random_uuid(second);
	assert_int_equal(strspn(first, "0123456789abcdef-"), UUID_SIZE - 1);
	assert_string_not_equal(first, second);
}

TEST(base32_is_in_lower_case_and_unpadded)
{
	struct buffer out = {0};
	base32_encode(&out, span_of("a b\xff"));
	assert_string_equal(buffer_text(&out), "meqgf7y");
	buffer_finish(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(encodings_match_their_standards_and_refuse_damage),
		cmocka_unit_test(any_bytes_survive_a_round_trip),
		cmocka_unit_test(a_checksum_can_be_read_on_the_way),
		cmocka_unit_test(a_checksum_is_right_at_every_length),
		cmocka_unit_test(ids_are_distinct_uuids),
		cmocka_unit_test(base32_is_in_lower_case_and_unpadded),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
