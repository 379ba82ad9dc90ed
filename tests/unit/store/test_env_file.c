#include "support/unit.h"

#include <string.h>

#include "store/env_file.h"

static void append_noise(struct buffer *text, uint64_t *seed, size_t most)
{
	static const char noise[] = "aB_ \t\n\"'\\#=$nexport";
	for (size_t count = rng_below(seed, most); count > 0; count--)
		buffer_append_byte(text, noise[rng_below(seed, sizeof(noise) - 1)]);
}

TEST(any_value_in_double_quotes_comes_back_as_it_was)
{
	uint64_t seed = 1;
	for (int round = 0; round < 2000; round++) {
		struct buffer entry = {0}, text = {0};
		buffer_append_text(&entry, "A=");
		append_noise(&entry, &seed, 20);
		buffer_append_text(&text, "export A = \"");
		for (const char *at = entry.data + 2; *at; at++)
			buffer_printf(&text, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
		buffer_append_text(&text, "\" # why\nB=after");

		struct sandbox_settings settings = {0};
		assert_true(env_file_parse(buffer_span(&text), &settings, &(struct error){0}));
		assert_int_equal(settings.environment.count, 2);
		assert_string_equal(settings.environment.items[0], entry.data);
		assert_string_equal(settings.environment.items[1], "B=after");
		sandbox_settings_finish(&settings);
		buffer_finish(&entry);
		buffer_finish(&text);
	}
}

TEST(no_text_gives_a_bare_name_or_an_error_without_its_line)
{
	uint64_t seed = 2;
	for (int round = 0; round < 20000; round++) {
		struct buffer text = {0};
		struct sandbox_settings settings = {0};
		struct error error;
		append_noise(&text, &seed, 16);
		if (!env_file_parse(buffer_span(&text), &settings, &error))
			assert_true(span_starts_with(span_of(error.cause), "line "));
		for (size_t i = 0; i < settings.environment.count; i++)
			assert_non_null(strchr(settings.environment.items[i] + 1, '='));
		sandbox_settings_finish(&settings);
		buffer_finish(&text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_value_in_double_quotes_comes_back_as_it_was),
		cmocka_unit_test(no_text_gives_a_bare_name_or_an_error_without_its_line),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
