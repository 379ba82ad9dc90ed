#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "remote/near/command_url.h"
#include "support/unit.h"

static void assert_ends_with(const char *url, const char *expected)
{
	struct command_url parsed = {0};
	assert_true(command_url_parse(url, &parsed, &(struct error){0}));
	char *words = strv_join(&parsed.run, "|");
	assert_true(strlen(words) >= strlen(expected));
	assert_string_equal(words + strlen(words) - strlen(expected), expected);
	free(words);
	command_url_finish(&parsed);
}

TEST(each_part_of_a_url_is_a_word_of_its_own)
{
	assert_ends_with("ssh://box", "=no|--|box");
	assert_ends_with("SSH://me@corp@box.lan:2222", "|-l|me@corp|-p|2222|--|box.lan");
	assert_ends_with("ssh://[::1]:22", "|-p|22|--|::1");
	assert_ends_with("ssh://[::1]", "=no|--|::1");
	assert_ends_with("k8s:///jobs", "kubectl|--namespace=jobs|exec|-i");
	assert_ends_with("k8s://a:b/c/jobs", "kubectl|--context=a:b/c|--namespace=jobs|exec|-i");
	assert_ends_with("command:lxc exec 'my vm' --", "lxc|exec|my vm|--");
}

TEST(no_host_or_user_is_an_option_or_shell_text)
{
	static const char alphabet[] = "aa11-@@::[].$;` '/%";
	uint64_t seed = 1;
	size_t accepted = 0;
	for (int round = 0; round < 20000; round++) {
		char url[16] = "ssh://";
		for (size_t i = 6, end = 6 + rng_below(&seed, 9); i < end; i++)
			url[i] = alphabet[rng_below(&seed, sizeof(alphabet) - 1)];
		struct command_url parsed = {0};
		if (command_url_parse(url, &parsed, &(struct error){0})) {
			accepted++;
			char **word = parsed.run.items;
			for (word++; *word; word++) {
				assert_null(strpbrk(*word, "$;` '/%[]"));
				if (!strcmp(word[-1], "-l") || !strcmp(word[-1], "--"))
					assert_true(**word && **word != '-');
			}
		}
		command_url_finish(&parsed);
	}
	assert_true(accepted > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_part_of_a_url_is_a_word_of_its_own),
		cmocka_unit_test(no_host_or_user_is_an_option_or_shell_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
