#include "base/units.h"
#include "support/unit.h"

TEST(numbers_stop_at_their_bound)
{
	uint64_t number = 0;
	assert_true(parse_number(span_of("18446744073709551615"), UINT64_MAX, &number));
	assert_true(number == UINT64_MAX);
	const char *const wrong[] = {"18446744073709551616", "", "-1", "1 ", "0x1"};
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		assert_false(parse_number(span_of(wrong[i]), UINT64_MAX, &number));
	assert_false(parse_number(span_of("6"), 5, &number));
}

TEST(durations_take_units_and_fractions)
{
	const struct {
		const char *text;
		uint64_t milliseconds;
	} right[] = {
		{"2", 2000}, {".25s", 250}, {"1.5m", 90000}, {"2H", 7200000}, {"1d", 86400000}};
	uint64_t milliseconds = 0;
	for (size_t i = 0; i < COUNT_OF(right); i++) {
		assert_true(parse_duration(right[i].text, &milliseconds));
		assert_int_equal(milliseconds, right[i].milliseconds);
	}
	const char *const wrong[] = {"", "s", ".", "-1", "1e3", "5ms", "1,5", "99999999999d"};
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		assert_false(parse_duration(wrong[i], &milliseconds));
}

TEST(signals_are_read_as_people_write_them)
{
	assert_int_equal(parse_signal("INT"), 2);
	assert_int_equal(parse_signal("sigterm"), 15);
	assert_int_equal(parse_signal("9"), 9);
	assert_int_equal(parse_signal("SIGRTMIN+1"), 35);
	assert_int_equal(parse_signal("rtmax-1"), 63);
	assert_int_equal(parse_signal("65") + parse_signal("SIG") + parse_signal("RTMIN-1"), 0);
	assert_string_equal(signal_name(28), "WINCH");
}

TEST(sizes_take_units_and_fractions)
{
	const struct {
		const char *text;
		uint64_t bytes;
	} right[] = {{"12", 12},
	             {"1k", 1024},
	             {"1.5G", 1610612736},
	             {"2 MiB", 2097152},
	             {"1tb", 1099511627776}};
	uint64_t bytes = 0;
	for (size_t i = 0; i < COUNT_OF(right); i++) {
		assert_true(parse_byte_size(right[i].text, &bytes));
		assert_int_equal(bytes, right[i].bytes);
	}
	const char *const wrong[] = {"", "G", "-1G", "1GG", "1,5G", "50%", "16777216T"};
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		assert_false(parse_byte_size(wrong[i], &bytes));
}

TEST(sizes_and_durations_are_short)
{
	assert_string_equal(format_size(912).text, "912 B");
	assert_string_equal(format_size(1536).text, "1.5 KiB");
	assert_string_equal(format_size(1048575).text, "1.0 MiB");
	assert_string_equal(format_size(UINT64_MAX).text, "16 EiB");
	assert_string_equal(format_duration(185000).text, "3m 05s");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_stop_at_their_bound),
		cmocka_unit_test(sizes_take_units_and_fractions),
		cmocka_unit_test(durations_take_units_and_fractions),
		cmocka_unit_test(signals_are_read_as_people_write_them),
		cmocka_unit_test(sizes_and_durations_are_short),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
