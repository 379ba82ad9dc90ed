#include "term/input.h"
#include "unit/term/helpers.h"

static struct key key_named(const char *name)
{
	struct key key = {0};
	assert_true(key_parse(name, &key));
	return key;
}

static void assert_key(struct terminal_modes modes, struct key key, const char *expected)
{
	struct buffer out = {0};
	input_encode_key(&modes, key, &out);
	assert_buffer(&out, expected);
}

TEST(keys_are_encoded_as_the_program_asked)
{
	static const struct {
		const char *name, *legacy, *other_keys, *kitty;
	} keys[] = {
		{"a", "a", "a", "a"},
		{"É", "É", "É", "É"},
		{"Enter", "\r", "\r", "\r"},
		{"S-Enter", "\r", "\033[27;2;13~", "\033[13;2u"},
		{"Escape", "\033", "\033", "\033[27u"},
		{"BSpace", "\177", "\177", "\177"},
		{"C-BSpace", "\b", "\033[27;5;127~", "\033[127;5u"},
		{"BTab", "\033[Z", "\033[Z", "\033[9;2u"},
		{"C-j", "\n", "\033[27;5;106~", "\033[106;5u"},
		{"C-S-a", "\001", "\033[27;6;65~", "\033[97;6u"},
		{"M-X", "\033X", "\033[27;4;88~", "\033[120;4u"},
		{"C-]", "\035", "\033[27;5;93~", "\033[93;5u"},
		{"Up", "\033[A", "\033[A", "\033[A"},
		{"C-Left", "\033[1;5D", "\033[1;5D", "\033[1;5D"},
		{"S-DC", "\033[3;2~", "\033[3;2~", "\033[3;2~"},
		{"F3", "\033OR", "\033OR", "\033[13~"},
		{"F12", "\033[24~", "\033[24~", "\033[24~"},
		{"F13", "\033[1;2P", "\033[1;2P", "\033[57376u"},
		{"KPEnter", "\r", "\r", "\033[57414u"},
	};
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct key key = key_named(keys[i].name);
		assert_key((struct terminal_modes){0}, key, keys[i].legacy);
		assert_key((struct terminal_modes){.modify_other_keys = 2}, key,
		           keys[i].other_keys);
		assert_key((struct terminal_modes){.kitty_flags = 1}, key, keys[i].kitty);
	}
}

TEST(lesser_modes_change_only_their_own_keys)
{
	struct terminal_modes modes = {
		.application_cursor = true, .application_keypad = true, .modify_other_keys = 1};
	assert_key(modes, key_named("Home"), "\033OH");
	assert_key(modes, key_named("KP5"), "\033Ou");
	assert_key(modes, key_named("C-c"), "\003");
	assert_key(modes, key_named("C-."), "\033[27;5;46~");
	assert_key(modes, key_named("S-Enter"), "\033[27;2;13~");
}

TEST(kitty_reports_releases_alternates_and_text_when_asked)
{
	struct key release = {'a', .action = KEY_RELEASED};
	assert_key((struct terminal_modes){0}, release, "");
	assert_key((struct terminal_modes){.kitty_flags = 1}, release, "");
	assert_key((struct terminal_modes){.kitty_flags = 3}, release, "\033[97;1:3u");
	assert_key((struct terminal_modes){.kitty_flags = 31}, key_named("A"), "\033[97:65;2;65u");
	assert_key((struct terminal_modes){.kitty_flags = 31}, key_named("a"), "\033[97;;97u");
	assert_key((struct terminal_modes){.kitty_flags = 8}, key_named("Enter"), "\033[13u");
}

TEST(names_are_read_back_as_they_are_printed)
{
	static const char *const names[] = {"a",          "%",    "^",     "-",           "C--",
	                                    "é",          "C-]",  "C-S-a", "M-A",         "C-Space",
	                                    "C-M-S-Left", "BTab", "F12",   "Super-PageUp"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct key_name name = key_name(key_named(names[i]));
		assert_string_equal(name.text, names[i]);
	}
	assert_true(key_equals(key_named("^A"), key_named("ctrl+a")));
	assert_true(key_equals(key_named("%"), (struct key){'5', MOD_SHIFT, .shifted = '%'}));
	assert_false(key_equals(key_named("Enter"), key_named("S-Enter")));
	static const char *const wrong[] = {"", "C-", "F0", "F36", "hello", "\033", "\377", "KPx"};
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		assert_false(key_parse(wrong[i], &(struct key){0}));
}

static void assert_mouse(struct terminal_modes modes, struct mouse mouse, const char *expected)
{
	struct buffer out = {0};
	assert_int_equal(input_encode_mouse(&modes, mouse, &out), expected != NULL);
	assert_buffer(&out, expected ? expected : "");
}

TEST(the_mouse_is_reported_as_the_program_asked)
{
	struct mouse release = {MOUSE_RELEASED, MOUSE_RIGHT, MOD_CTRL, 1, 299};
	struct mouse drag = {MOUSE_MOVED, MOUSE_LEFT};
	struct mouse wheel = {MOUSE_PRESSED, MOUSE_WHEEL_UP};
	struct terminal_modes modes = {0};
	assert_mouse(modes, wheel, NULL);
	modes.alternate_screen = true;
	assert_mouse(modes, wheel, "\033[A\033[A\033[A");
	modes.mouse_tracking = MOUSE_TRACKING_CLICKS;
	assert_mouse(modes, drag, "");
	assert_mouse(modes, release, "\033[M3\377\"");
	modes.mouse_encoding = MOUSE_ENCODING_UTF8;
	assert_mouse(modes, release, "\033[M3\u014c\"");
	modes.mouse_encoding = MOUSE_ENCODING_URXVT;
	assert_mouse(modes, release, "\033[51;300;2M");
	modes.mouse_encoding = MOUSE_ENCODING_SGR;
	assert_mouse(modes, release, "\033[<18;300;2m");
	modes.mouse_tracking = MOUSE_TRACKING_DRAGS;
	assert_mouse(modes, drag, "\033[<32;1;1M");
	assert_mouse(modes, (struct mouse){MOUSE_MOVED, MOUSE_NO_BUTTON}, "");
}

TEST(focus_is_reported_only_when_asked)
{
	struct buffer out = {0};
	input_encode_focus(&(struct terminal_modes){0}, true, &out);
	input_encode_focus(&(struct terminal_modes){.focus_events = true}, false, &out);
	assert_buffer(&out, "\033[O");
}

static void assert_paste(bool bracketed, const char *text, const char *expected)
{
	for (size_t split = 0; split <= strlen(text); split++) {
		struct paste paste;
		struct buffer out = {0};
		paste_begin(&paste, &(struct terminal_modes){.bracketed_paste = bracketed}, &out);
		paste_write(&paste, span_first(span_of(text), split), &out);
		paste_write(&paste, span_after(span_of(text), split), &out);
		paste_end(&paste, &out);
		assert_buffer(&out, expected);
	}
}

TEST(a_paste_has_markers_only_when_asked)
{
	assert_paste(true, "a\nb\033[1m\033[20", "\033[200~a\nb\033[1m\033[20\033[201~");
	assert_paste(false, "a\r\nb\nc\rd\n", "a\rb\rc\rd\r");
}

TEST(nothing_in_a_paste_ends_it_early)
{
	assert_paste(true, "\033\033[201~x\003", "\033[200~\033␛[201~x␃\033[201~");
	assert_paste(true, "\033[20\033[201~1~", "\033[200~\033[20␛[201~1~\033[201~");
	assert_paste(false, "\033[200~", "␛[200~");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_are_encoded_as_the_program_asked),
		cmocka_unit_test(lesser_modes_change_only_their_own_keys),
		cmocka_unit_test(kitty_reports_releases_alternates_and_text_when_asked),
		cmocka_unit_test(names_are_read_back_as_they_are_printed),
		cmocka_unit_test(the_mouse_is_reported_as_the_program_asked),
		cmocka_unit_test(focus_is_reported_only_when_asked),
		cmocka_unit_test(a_paste_has_markers_only_when_asked),
		cmocka_unit_test(nothing_in_a_paste_ends_it_early),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
