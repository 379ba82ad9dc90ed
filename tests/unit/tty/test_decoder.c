#include <stdlib.h>

#include "support/unit.h"
#include "tty/decode/prefix_filter.h"

static void describe(struct buffer *out, const struct decoded *item)
{
	static const char *const key_actions[] = {"", ":repeat", ":release"};
	static const char *const mouse_actions[] = {"press", "release", "move"};
	const struct input_event *event = &item->event;
	if (item->is_reply)
		buffer_append_text(out, "reply ");
	else if (event->kind == INPUT_KEY)
		buffer_printf(out, "%s%s ", key_name(key_normalize(event->key)).text,
		              key_actions[event->key.action]);
	else if (event->kind == INPUT_MOUSE)
		buffer_printf(out, "%s(%d+%u@%d,%d) ", mouse_actions[event->mouse.action],
		              event->mouse.button, event->mouse.modifiers, event->mouse.col,
		              event->mouse.row);
	else if (event->kind == INPUT_FOCUS)
		buffer_append_text(out, event->focused ? "focus " : "blur ");
	else if (event->kind == INPUT_PASTE_TEXT)
		buffer_append_span(out, event->bytes);
	else if (event->kind == INPUT_UNKNOWN)
		buffer_append_text(out, "unknown ");
	else
		buffer_append_text(out, event->kind == INPUT_PASTE_BEGIN ? "<" : "> ");
}

static void drain(struct decoder *decoder, struct buffer *meaning, struct buffer *bytes)
{
	for (struct decoded item; decoder_next(decoder, &item);) {
		describe(meaning, &item);
		buffer_append_span(bytes, item.event.bytes);
	}
}

/* In random pieces if there is a seed. Also checks that every byte came out again. */
static char *decode(struct span input, uint64_t *seed)
{
	struct decoder decoder = {0};
	struct buffer meaning = {0};
	struct buffer bytes = {0};
	for (struct span rest = input; rest.length > 0;) {
		size_t length = seed ? 1 + rng_below(seed, 5) : rest.length;
		decoder_feed(&decoder, span_first(rest, length));
		rest = span_after(rest, length);
		drain(&decoder, &meaning, &bytes);
	}
	decoder_expire(&decoder);
	drain(&decoder, &meaning, &bytes);
	assert_int_equal(bytes.length, input.length);
	assert_memory_equal(buffer_text(&bytes), input.data, input.length);
	decoder_finish(&decoder);
	buffer_finish(&bytes);
	return buffer_take(&meaning);
}

static void expect(const char *input, const char *expected)
{
	char *meaning = decode(span_of(input), NULL);
	assert_string_equal(meaning, expected);
	free(meaning);
}

TEST(legacy_keys_are_named)
{
	expect("aZé\r\t\x7f\x01\n\x1d", "a Z é Enter Tab BSpace C-a C-j C-] ");
	expect("\033[A\033OB\033[1;5C\033[H\033[4~\033[3;3~", "Up Down C-Right Home End M-Delete ");
	expect("\033OP\033[1;2R\033[24~\033[[E", "F1 S-F3 F12 F5 ");
	expect("\033[7^\033[3$\033[a\033Od", "C-Home S-Delete S-Up C-Left ");
	expect("\033x\033é\033\x7f", "M-x M-é M-BSpace ");
}

TEST(the_prefix_is_known_in_every_encoding)
{
	expect("\x1d\033[27;5;93~\033[93;5u\033[93;133u\033[1098::93;5u", "C-] C-] C-] C-] C-] ");
}

TEST(kitty_keys_keep_their_actions_and_their_text)
{
	expect("\033[13;2u\033[27u\033[97;1:2u\033[1;1:3A", "S-Enter Escape a:repeat Up:release ");
	expect("\033[53:37;2u\033[97;65;65u\033[0;;229u", "% A å ");
}

TEST(mouse_and_focus_reports_are_read)
{
	expect("\033[<0;1;1M\033[<32;300;80M\033[<0;2;3m\033[<80;1;1M\033[I\033[O",
	       "press(0+0@0,0) move(0+0@299,79) release(0+0@1,2) press(64+4@0,0) focus blur ");
	expect("\033[M !\"\033[M#!\"", "press(0+0@0,1) release(0+0@0,1) ");
}

TEST(replies_are_never_keys)
{
	expect("a\033]11;rgb:00/00/00\033\\\033]4;1;rgb:ff/00/00\a\033P1$r0m\033\\\033[?62;4cb",
	       "a reply reply reply reply b ");
}

TEST(typing_that_looks_like_a_reply_stays_typing)
{
	expect("\033]x\033Pa\033]11\r", "M-] x M-P a M-] 1 1 Enter ");
	expect("\033[", "M-[ ");
	expect("\033\033[A\033", "Escape Up Escape ");
}

TEST(what_is_not_understood_is_passed_on)
{
	expect("\033[99~\xff\033[1;2;3;4;5u\ue004", "unknown unknown unknown unknown ");
}

TEST(only_escape_waits_and_only_briefly)
{
	struct decoder decoder = {0};
	struct decoded item;
	decoder_feed(&decoder, span_of("a"));
	assert_true(decoder_next(&decoder, &item));
	assert_int_equal(decoder_timeout_ms(&decoder), 0);
	decoder_feed(&decoder, span_of("\033"));
	assert_false(decoder_next(&decoder, &item));
	assert_in_range(decoder_timeout_ms(&decoder), 1, 25);
	decoder_feed(&decoder, span_of("[200~\033[20"));
	assert_true(decoder_next(&decoder, &item));
	assert_false(decoder_next(&decoder, &item));
	assert_int_equal(decoder_timeout_ms(&decoder), 0);
	decoder_finish(&decoder);
}

TEST(nothing_in_a_paste_is_a_key)
{
	expect("\033[200~\x1d"
	       "d\033[A\033[201~x",
	       "<\x1d"
	       "d\033[A> x ");
	expect("\033[200~a\033[201~\x1d"
	       "d\033[201~",
	       "<a\033[201~\x1d"
	       "d> ");
	expect("\033[200~a\033[201~b\033[200~c\033[201~", "<a> b <c> ");
}

TEST(splitting_changes_nothing_and_no_byte_is_lost)
{
	static const char *const pieces[] = {
		"\033",        "\033[",    "\033O",
		"\033]",       "\033P",    "11;",
		"1$r",         "\033\\",   "\a",
		"1",           "27",       ";",
		":",           "u",        "~",
		"A",           "M",        "<",
		"?",           "$",        "é",
		"\xf0\x9f",    "\x98\x80", "\xff",
		"\r",          "[",        "\033[200~x\033[20\033\033[201~",
		"99999999999",
	};
	uint64_t seed = 1;
	for (int round = 0; round < 4000; round++) {
		struct buffer input = {0};
		for (size_t count = 1 + rng_below(&seed, 16); count > 0; count--)
			buffer_append_text(&input, pieces[rng_below(&seed, COUNT_OF(pieces))]);
		char *whole = decode(buffer_span(&input), NULL);
		char *split = decode(buffer_span(&input), &seed);
		assert_string_equal(whole, split);
		free(whole);
		free(split);
		buffer_finish(&input);
	}
}

static void expect_filtered(const char *typed, const char *expected, bool detaches)
{
	const struct key prefixes[] = {{']', MOD_CTRL}, {KEYCODE_F12}};
	struct prefix_filter filter;
	struct buffer out = {0};
	prefix_filter_init(&filter, prefixes, COUNT_OF(prefixes));
	decoder_feed(&filter.decoder, span_of(typed));
	assert_int_equal(!prefix_filter_run(&filter, &out), detaches);
	assert_string_equal(buffer_text(&out), expected);
	prefix_filter_finish(&filter);
	buffer_finish(&out);
}

TEST(raw_mode_takes_only_the_prefix)
{
	expect_filtered("ls\033[A\xff\033[?1;2c", "ls\033[A\xff\033[?1;2c", false);
	expect_filtered("a\035db", "a", true);
	expect_filtered("\033[24~d", "", true);
	expect_filtered("\033[93;5u\033[93;5:3u\033[100u", "\033[93;5:3u", true);
	expect_filtered("\035\035d", "\035d", false);
	expect_filtered("\035x", "\035x", false);
	expect_filtered("\033[200~\035d\033[201~", "\033[200~\035d\033[201~", false);
}

TEST(menu_is_a_key_and_caps_lock_changes_no_control_key)
{
	expect("\033[29~\033[57363u\033[27;5;65~\033[27;6;65~", "Menu Menu C-a C-S-a ");
}

TEST(a_mouse_report_that_comes_in_two_is_never_typed)
{
	static const char report[] = "\033[<0;5;7M";
	for (size_t cut = 1; cut <= 2; cut++) {
		struct decoder decoder = {0};
		struct buffer meaning = {0}, bytes = {0};
		decoder_feed(&decoder, (struct span){report, cut});
		drain(&decoder, &meaning, &bytes);
		unsigned for_a_key = decoder_timeout_ms(&decoder);
		decoder.escape_is_no_key = true;
		assert_true(decoder_timeout_ms(&decoder) >= 5 * for_a_key);
		decoder_expire(&decoder);
		drain(&decoder, &meaning, &bytes);
		decoder_feed(&decoder, span_of(report + cut));
		drain(&decoder, &meaning, &bytes);
		assert_string_equal(buffer_text(&meaning),
		                    cut == 1 ? "Escape press(0+0@4,6) " : "M-[ press(0+0@4,6) ");
		decoder_finish(&decoder);
		buffer_finish(&meaning);
		buffer_finish(&bytes);
	}
}

TEST(a_key_of_another_layout_falls_back_on_its_place)
{
	static const struct {
		struct key key;
		const char *name;
	} examples[] = {
		{{u'в'}, "d"},
		{{u'Э'}, "\""},
		{{u'ъ', MOD_CTRL}, "C-]"},
		{{u'δ'}, "d"},
		{{u'ג'}, "d"},
		{{u'ي'}, "d"},
		{{u'ㅇ'}, "d"},
		{{u'ї'}, "]"},
		{{u'ё'}, "`"},
		{{u'ก', .base = 'd'}, "d"},
		{{u'é'}, "é"},
		{{'a', .base = 'q'}, "a"},
		{{'5', MOD_CTRL}, "C-]"},
	};
	for (size_t i = 0; i < COUNT_OF(examples); i++)
		assert_string_equal(key_name(key_fallback(examples[i].key)).text, examples[i].name);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(legacy_keys_are_named),
		cmocka_unit_test(the_prefix_is_known_in_every_encoding),
		cmocka_unit_test(kitty_keys_keep_their_actions_and_their_text),
		cmocka_unit_test(mouse_and_focus_reports_are_read),
		cmocka_unit_test(replies_are_never_keys),
		cmocka_unit_test(typing_that_looks_like_a_reply_stays_typing),
		cmocka_unit_test(what_is_not_understood_is_passed_on),
		cmocka_unit_test(only_escape_waits_and_only_briefly),
		cmocka_unit_test(nothing_in_a_paste_is_a_key),
		cmocka_unit_test(splitting_changes_nothing_and_no_byte_is_lost),
		cmocka_unit_test(raw_mode_takes_only_the_prefix),
		cmocka_unit_test(menu_is_a_key_and_caps_lock_changes_no_control_key),
		cmocka_unit_test(a_mouse_report_that_comes_in_two_is_never_typed),
		cmocka_unit_test(a_key_of_another_layout_falls_back_on_its_place),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
