#include <string.h>

#include "gateway/inside/dns.h"
#include "support/unit.h"

static const char sample[] = "\x12\x34\1\0\0\1\0\0\0\0\0\1"
			     "\3Api\7example\0\0\1\0\1"
			     "an option";

static struct dns_message sample_message(void)
{
	struct dns_message message = {.length = sizeof(sample) - 1};
	memcpy(message.bytes, sample, message.length);
	return message;
}

TEST(a_question_is_answered_in_its_own_spelling)
{
	static const char wanted[] = "\x12\x34\x81\x80\0\1\0\1\0\0\0\0"
				     "\3Api\7example\0\0\1\0\1"
				     "\xc0\x0c\0\1\0\1\0\0\0\x0a\0\4\1\2\3\4";
	struct dns_message message = sample_message();
	struct dns_question question;
	assert_true(dns_read_question(&message, &question));
	assert_string_equal(question.name, "api.example");
	assert_true(question.wants_ipv4);
	dns_answer(&message, ns_r_noerror, &(struct in_addr){htonl(0x01020304)});
	assert_int_equal(message.length, sizeof(wanted) - 1);
	assert_memory_equal(message.bytes, wanted, message.length);
}

/* The user may allow a name with one key, so it must never read as a pattern or a list. */
TEST(a_damaged_question_gives_a_plain_name_or_none)
{
	uint64_t seed = 1;
	int named = 0;
	for (int round = 0; round < 50000; round++) {
		struct dns_message message = sample_message();
		struct dns_question question;
		message.bytes[rng_below(&seed, message.length)] = (unsigned char)rng_next(&seed);
		message.length -= rng_below(&seed, 12);
		size_t asked = message.length;
		if (!dns_read_question(&message, &question))
			continue;
		assert_true(message.length <= asked);
		assert_null(strpbrk(question.name, "*,:@/\\ \033"));
		named += question.name[0] != '\0';
	}
	assert_in_range(named, 1000, 49000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_question_is_answered_in_its_own_spelling),
		cmocka_unit_test(a_damaged_question_gives_a_plain_name_or_none),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
