/* What people type, paste or keep in a .gitignore. The first part is the word, and the rest rules.
 */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "client/endpoints/address.h"
#include "harness.h"
#include "proto/target.h"
#include "remote/near/command_url.h"
#include "term/key.h"
#include "tree/filter.h"
#include "tui/features/files/dropped_paths.h"

static void read_as_target(const char *word)
{
	const unsigned forms = TARGET_WITH_NAME | TARGET_WITH_PATTERN;
	struct target target, again;
	struct error error;
	const char *path;
	if (target_parse(word, forms, &target, &error)) {
		struct target_text written = target_format(&target);
		CHECK(is_printable(written.text));
		CHECK(target_parse(written.text, forms, &again, &error));
		CHECK(text_equals(written.text, target_format(&again).text));
	} else {
		check_error(&error);
	}
	if (remote_path_is_remote(word) && !remote_path_parse(word, &target, &path, &error))
		check_error(&error);
}

static void read_as_address(const char *word)
{
	struct error error;
	char *address = address_normalize(word, &error);
	if (!address) {
		check_error(&error);
		return;
	}
	char *again = address_normalize(address, &error);
	CHECK(is_printable(address) && again);
	free(again);
	free(address);
}

static void read_as_command_url(const char *word)
{
	struct command_url url = {0};
	struct error error;
	if (!command_url_is(word))
		return;
	if (!command_url_parse(word, &url, &error))
		check_error(&error);
	else if (span_starts_with(span_of(word), "ssh:"))
		CHECK(!strpbrk(url.run.items[url.run.count - 1], " \n$`;|&'\"\\%"));
	command_url_finish(&url);
}

static void read_as_line(const char *word)
{
	struct strv words = {0};
	struct buffer quoted = {0};
	words_quote(&quoted, word);
	struct span line = buffer_span(&quoted);
	CHECK(words_split(line, &words) && words_take_command(&line, &words));
	CHECK(words.count == 2 && line.length == 0);
	CHECK(text_equals(words.items[0], word) && text_equals(words.items[1], word));
	words_split(span_of(word), &words);
	strv_finish(&words);
	buffer_finish(&quoted);
}

static void read_as_setting(const char *word)
{
	struct key key, again;
	uint64_t milliseconds;
	if (key_parse(word, &key))
		CHECK(key_parse(key_name(key).text, &again) && key_equals(key, again));
	if (parse_duration(word, &milliseconds))
		CHECK(*format_duration(milliseconds).text);
	CHECK(parse_signal(word) >= 0);
}

static void read_as_drop(const char *word)
{
	struct strv paths = {0};
	CHECK(dropped_paths_parse(span_of(word), &paths) == (paths.count > 0));
	strv_finish(&paths);
}

static void match_rules(const char *name, struct span rules)
{
	struct filter filter = {0};
	CHECK(filter_match(&filter, name, false) == FILTER_NO_RULE);
	filter_add_file(&filter, rules);
	filter_match(&filter, name, false);
	filter_add_pattern(&filter, name);
	filter_match(&filter, name, true);
	filter_finish(&filter);
}

void fuzz_words(struct span input)
{
	struct span first;
	take_part(&input, &first);
	char *word = xstrndup(first.data, first.length);
	read_as_target(word);
	read_as_address(word);
	read_as_command_url(word);
	read_as_line(word);
	read_as_setting(word);
	read_as_drop(word);
	match_rules(word, input);
	free(word);
}
