#include "backend/drivers/bridge_0_12/exit_mark.h"
#include "support/unit.h"

/* Cuts `stream` at random. Returns the status, or -1. */
static int scan(struct span stream, uint64_t *seed, struct buffer *output)
{
	struct exit_scanner scanner;
	exit_scanner_init(&scanner, "id");
	int status = -1;
	while (status < 0 && stream.length > 0) {
		size_t length = 1 + rng_below(seed, 12);
		status = exit_scanner_write(&scanner, span_first(stream, length), output);
		stream = span_after(stream, length);
	}
	exit_scanner_finish(&scanner);
	return status;
}

TEST(only_the_session_s_own_whole_mark_ends_it_however_the_output_is_cut)
{
	static const char *const near_misses[] = {
		"\033",
		"\033]",
		"\033[1m",
		"text\a",
		"\033]dunemux-exit;other;1\a",
		"\033]dunemux-exit;id;\a",
		"\033]dunemux-exit;id;12x",
		"\033]dunemux-exit;id;256\a",
		"\033]dunemux-exit;id;1000\a",
	};
	uint64_t seed = 1;
	for (int round = 0; round < 2000; round++) {
		struct buffer stream = {0};
		struct buffer output = {0};
		for (size_t count = rng_below(&seed, 6); count > 0; count--)
			buffer_append_text(&stream,
			                   near_misses[rng_below(&seed, COUNT_OF(near_misses))]);
		size_t length = stream.length;
		int status = (int)rng_below(&seed, 256);
		buffer_printf(&stream, EXIT_MARK_FORMAT "%d\a", "id", status);

		assert_int_equal(scan(buffer_span(&stream), &seed, &output), status);
		buffer_truncate(&stream, length);
		assert_string_equal(buffer_text(&output), buffer_text(&stream));
		buffer_finish(&stream);
		buffer_finish(&output);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			only_the_session_s_own_whole_mark_ends_it_however_the_output_is_cut),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
