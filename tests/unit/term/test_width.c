#include "base/width.h"
#include "term/parse/character_kind.h"
#include "unit/term/helpers.h"

static const struct {
	const char *text;
	int width;
} graphemes[] = {
	{"a", 1},
	{"é", 1},
	{"e\u0301", 1},
	{"a\u0308\u0323", 1},
	{"日", 2},
	{"ｱ", 1},
	{"\u1112\u1161\u11ab", 2},
	{"─", 1},
	{"\ue0b0", 1},
	{"🚀", 2},
	{"🫠", 2},
	{"❤", 1},
	{"❤\ufe0f", 2},
	{"👍🏽", 2},
	{"1\ufe0f\u20e3", 2},
	{"🇯🇵", 2},
	{"👨\u200d👩\u200d👧\u200d👦", 2},
	{"🏳\ufe0f\u200d🌈", 2},
};

TEST(the_emulator_and_the_interface_agree_on_each_grapheme)
{
	for (size_t i = 0; i < COUNT_OF(graphemes); i++) {
		int width;
		struct span text = span_of(graphemes[i].text);
		assert_int_equal(grapheme_next(text, &width), text.length);
		assert_int_equal(width, graphemes[i].width);

		char scratch[UTF8_MAX_LENGTH];
		struct terminal *terminal = terminal_showing(10, 1, graphemes[i].text);
		assert_cursor(terminal, 0, width);
		assert_true(span_equals(line_cell_text(terminal_line(terminal, 0), 0, scratch),
		                        graphemes[i].text));
		terminal_destroy(terminal);
	}
}

TEST(neighbours_that_form_no_emoji_keep_their_cells)
{
	assert_int_equal(text_width(span_of("🇯🇵🇩🇪🇫")), 5);
	assert_int_equal(text_width(span_of("a\u200d🚀")), 3);
	assert_int_equal(text_width(span_of("a\ufe0f")), 1);
	assert_int_equal(text_width(span_of("का")), 2);
	assert_int_equal(text_width(span_of("a\033\377b")), 3);
}

TEST(each_character_does_what_its_kind_says)
{
	static const uint32_t neighbours[] = {'a', '#', u'日', u'❤', U'👩', U'🇯'};
	for (uint32_t codepoint = 0x80; codepoint <= CHARACTER_KINDS_KEPT; codepoint++) {
		enum character_kind kind = character_kind(codepoint);
		assert_int_equal(character_kind(codepoint), kind);
		for (size_t i = 0; kind != CHARACTER_OTHER && i < COUNT_OF(neighbours); i++) {
			struct grapheme before = grapheme_start(neighbours[i]), after = before;
			assert_int_equal(grapheme_extend(&after, codepoint),
			                 kind == CHARACTER_MARK);
			assert_int_equal(after.width, before.width);
			assert_false(grapheme_extend(&after, U'👩'));
		}
		if (kind <= CHARACTER_WIDE)
			assert_int_equal(kind, grapheme_start(codepoint).width);
	}
	assert_int_equal(character_kind(u'─'), CHARACTER_NARROW);
	assert_int_equal(character_kind(U'🚀'), CHARACTER_WIDE);
	assert_int_equal(character_kind(0x301), CHARACTER_MARK);
}

TEST(fitting_never_cuts_a_grapheme)
{
	struct buffer out = {0};
	assert_true(span_equals(text_head(span_of("e\u0301日本"), 4), "e\u0301日"));
	assert_true(span_equals(text_tail(span_of("日本e\u0301"), 4), "本e\u0301"));
	assert_int_equal(text_append_fitted(&out, span_of("日本語"), 6, "…"), 6);
	assert_buffer(&out, "日本語");
	assert_int_equal(text_append_fitted(&out, span_of("日本語"), 4, "…"), 3);
	assert_buffer(&out, "日…");
	assert_int_equal(text_append_fitted(&out, span_of("abcdef"), 2, "..."), 2);
	assert_buffer(&out, "..");
	assert_int_equal(text_append_fitted(&out, span_of("abc"), 0, "…"), 0);
	assert_buffer(&out, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_emulator_and_the_interface_agree_on_each_grapheme),
		cmocka_unit_test(neighbours_that_form_no_emoji_keep_their_cells),
		cmocka_unit_test(each_character_does_what_its_kind_says),
		cmocka_unit_test(fitting_never_cuts_a_grapheme),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
