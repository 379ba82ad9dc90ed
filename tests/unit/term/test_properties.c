/* Properties over seeded random output. DUNEMUX_TEST_CASES runs more cases. */
#include <stdlib.h>

#include "term/parse/scan.h"
#include "term/queries.h"
#include "term/snapshot.h"
#include "unit/term/helpers.h"

enum {
	ROOMY_SCROLLBACK = 100000
};

/* In these, '%' stands for a number. */
static const char *const fragments[] = {
	"word ",
	"a line that is rather long",
	" ",
	"\r\n",
	"\r\n",
	"\n",
	"\r",
	"\t",
	"\b",
	"\a",
	"日本",
	"é",
	"e\u0301",
	"\u0301",
	"❤",
	"\ufe0f",
	"👨\u200d",
	"👩",
	"🏽",
	"🇯",
	"🇵",
	"\377",
	"\033[%A",
	"\033[%B",
	"\033[%C",
	"\033[%D",
	"\033[%E",
	"\033[%F",
	"\033[%G",
	"\033[%;%H",
	"\033[%I",
	"\033[%Z",
	"\033[%d",
	"\033[%e",
	"\033[%a",
	"\033[%J",
	"\033[%K",
	"\033[K",
	"\033[%@",
	"\033[%P",
	"\033[%X",
	"\033[%L",
	"\033[%M",
	"\033[%S",
	"\033[%T",
	"\033[%b",
	"\033[%'}",
	"\033[%'~",
	"\033D",
	"\033E",
	"\033M",
	"\033H",
	"\033[%g",
	"\0337",
	"\0338",
	"\033[%;%r",
	"\033[r",
	"\033[?69h\033[%;%s",
	"\033[?69l",
	"\033[?6h",
	"\033[?6l",
	"\033[?7l",
	"\033[?7h",
	"\033[4h",
	"\033[4l",
	"\033[20h",
	"\033[20l",
	"\033[?1049h",
	"\033[?1049l",
	"\033[?47h",
	"\033[?47l",
	"\033[?45h",
	"\033[?1045h",
	"\033[?6;7;47s",
	"\033[?6;7;47r",
	"\033[% @",
	"\033[% A",
	"\033l",
	"\033m",
	"\033]4;%;red\a",
	"\033]11;#123\a",
	"\033]104\a",
	"\033[?100%h",
	"\033[?%h",
	"\033[?2004;2026h",
	"\033=",
	"\033[% q",
	"\033[%;%m",
	"\033[m",
	"\033[4%m",
	"\033[4:%;58:5:%m",
	"\033[38;2;%;%;%m",
	"\033[38;5;%%%m",
	"\033[38;2;%;%;%%%m",
	"\033[38:2:%:%:%m",
	"\033[3%m",
	"\033[%%%%%C",
	"╭────╮",
	"a\u0308\u0323",
	"\033(0",
	"\033(B",
	"\033)0\016",
	"\017",
	"\033[>%u",
	"\033[<u",
	"\033[=%;%u",
	"\033[>4;%m",
	"\033[!p",
	"\033#8",
	"\033]2;title %\a",
	"\033[22t",
	"\033[23t",
	"\033]7;file:///%\033\\",
	"\033]8;;http://%\a",
	"\033]8;;\a",
	"\033]133;A\a",
	"\033]133;C\a",
	"\033]133;D\a",
	"\033_G%\033\\",
	"\033[6n",
	"\033]11;?\a",
	"\033]6973;line;%;%;%\a",
	"\033]6973;cursor;%;%\a",
	"\033c",
};

/* Words, spaces, line ends and graphemes: what a shell's scrollback is made of. */
enum {
	TEXT_FRAGMENTS = 5,
	FIRST_GRAPHEME = 10,
	GRAPHEME_FRAGMENTS = 3
};

static uint64_t case_count(void)
{
	const char *count = getenv("DUNEMUX_TEST_CASES");
	return count ? strtoull(count, NULL, 10) : 300;
}

static void add_fragment(uint64_t *seed, const char *fragment, struct buffer *out)
{
	for (; *fragment; fragment++) {
		if (*fragment != '%')
			buffer_append_byte(out, *fragment);
		else if (rng_below(seed, 60) == 0)
			buffer_printf(out, "%llu", (unsigned long long)rng_next(seed));
		else if (rng_below(seed, 8) != 0)
			buffer_printf(out, "%zu", rng_below(seed, 10));
	}
}

/* Some of it is damaged, and it may end in the middle of anything. */
static void random_output(uint64_t *seed, struct buffer *out)
{
	buffer_truncate(out, 0);
	for (size_t count = 1 + rng_below(seed, 60); count > 0; count--) {
		size_t choices = rng_below(seed, 2) ? COUNT_OF(fragments) : 22;
		add_fragment(seed, fragments[rng_below(seed, choices)], out);
		if (rng_below(seed, 40) == 0 && out->length > 0)
			out->data[out->length - 1] = (char)rng_next(seed);
	}
	buffer_truncate(out, out->length - rng_below(seed, 4));
}

static void describe_line(const struct terminal *terminal, int64_t number, struct buffer *out)
{
	const struct line *line = terminal_line(terminal, number);
	buffer_printf(out, "\n%u %d %d:", line->flags,
	              line->flags & LINE_OUTPUT_END ? line->output_end : 0,
	              line->flags & LINE_WRAPPED ? line->length : 0);
	struct style last = {0};
	for (int col = 0; col < terminal_cols(terminal); col++) {
		char scratch[UTF8_MAX_LENGTH];
		struct cell cell = line_cell(line, col);
		if (!style_equals(&cell.style, &last)) {
			const char *link = terminal_link(terminal, cell.style.link);
			style_append_sgr(out, &cell.style);
			buffer_append_text(out, link ? link : "");
		}
		last = cell.style;
		buffer_append_span(out, line_cell_text(line, col, scratch));
		buffer_append_byte(out, cell.glyph ? '|' : '.');
	}
}

/* All that can be seen of it. What is hidden shows in how it takes more output. */
static void describe(const struct terminal *terminal, struct buffer *out)
{
	struct terminal_cursor cursor = terminal_cursor(terminal);
	const struct terminal_modes *modes = terminal_modes(terminal);
	const char *directory = terminal_directory(terminal);
	buffer_printf(out, "%d,%d %d %d '%s' '%s' ", cursor.row, cursor.col, cursor.visible,
	              (int)cursor.shape, terminal_title(terminal), directory ? directory : "");
	buffer_printf(out, "%d%d%d%d%d%d%d%d%d %d %d %d %u", modes->alternate_screen,
	              modes->reverse_video, modes->synchronized, modes->application_cursor,
	              modes->application_keypad, modes->newline, modes->bracketed_paste,
	              modes->focus_events, modes->no_alternate_scroll, (int)modes->mouse_tracking,
	              (int)modes->mouse_encoding, modes->modify_other_keys, modes->kitty_flags);
	int64_t end = terminal_screen_line(terminal) + terminal_rows(terminal);
	for (int64_t line = terminal_first_line(terminal); line < end; line++)
		describe_line(terminal, line, out);
}

/* Two terminals that get the same output in different ways. */
struct pair {
	uint64_t number, seed;
	struct terminal *plain, *other;
	struct buffer output;
};

static void assert_same(const struct pair *pair)
{
	struct buffer plain = {0};
	struct buffer other = {0};
	describe(pair->plain, &plain);
	describe(pair->other, &other);
	size_t line = 0;
	for (size_t at = 0; at <= plain.length; at++) {
		if (plain.data[at] != other.data[at])
			fail_msg("case %d differs after\n%s\nfrom here:\n%.150s\nagainst:\n%.150s",
			         (int)pair->number, text_printable(buffer_text(&pair->output)),
			         text_printable(plain.data + line),
			         text_printable(other.data + line));
		line = plain.data[at] == '\n' ? at : line;
	}
	buffer_finish(&plain);
	buffer_finish(&other);
}

/* `deliver` gives the other terminal the output that the plain one has just had. */
static void compare_with_plain(void (*deliver)(struct pair *pair))
{
	for (uint64_t number = 0; number < case_count(); number++) {
		struct pair pair = {number, number};
		pair.plain = terminal_create(12, 5, ROOMY_SCROLLBACK, NULL, NULL);
		pair.other = terminal_create(12, 5, ROOMY_SCROLLBACK, NULL, NULL);
		for (int round = 0; round < 5; round++) {
			if (rng_below(&pair.seed, 3) == 0) {
				int cols = 1 + (int)rng_below(&pair.seed, 24);
				int rows = 1 + (int)rng_below(&pair.seed, 8);
				terminal_resize(pair.plain, cols, rows);
				terminal_resize(pair.other, cols, rows);
			}
			random_output(&pair.seed, &pair.output);
			terminal_write(pair.plain, buffer_span(&pair.output));
			deliver(&pair);
			assert_same(&pair);
		}
		assert_sound(pair.plain);
		buffer_finish(&pair.output);
		terminal_destroy(pair.plain);
		terminal_destroy(pair.other);
	}
}

static void deliver_in_pieces(struct pair *pair)
{
	for (struct span rest = buffer_span(&pair->output); rest.length > 0;) {
		struct span piece = span_first(rest, 1 + rng_below(&pair->seed, 4));
		terminal_write(pair->other, piece);
		rest = span_after(rest, piece.length);
	}
}

TEST(how_the_bytes_are_split_never_changes_the_screen)
{
	compare_with_plain(deliver_in_pieces);
}

static void deliver_through_libvterm(struct pair *pair)
{
	terminal_set_fast_path(pair->other, false);
	terminal_write(pair->other, buffer_span(&pair->output));
}

TEST(the_fast_path_equals_libvterm_alone)
{
	compare_with_plain(deliver_through_libvterm);
}

static void deliver_as_a_snapshot(struct pair *pair)
{
	struct buffer snapshot = {0};
	terminal_snapshot(pair->plain, INT32_MAX, &snapshot);
	assert_int_equal(query_find(buffer_span(&snapshot)).length, 0);
	terminal_restart(pair->other);
	terminal_clear_history(pair->other);
	terminal_write(pair->other, buffer_span(&snapshot));
	buffer_finish(&snapshot);
	assert_same(pair);

	random_output(&pair->seed, &pair->output);
	terminal_write(pair->plain, buffer_span(&pair->output));
	terminal_write(pair->other, buffer_span(&pair->output));
}

TEST(a_snapshot_at_any_byte_rebuilds_the_same_terminal)
{
	compare_with_plain(deliver_as_a_snapshot);
}

static void fail_on_reply(void *context, struct span bytes)
{
	fail_msg("a query got through");
}

TEST(filtered_output_never_gets_an_answer)
{
	static const struct terminal_callbacks callbacks = {.reply = fail_on_reply};
	struct terminal *terminal = terminal_create(12, 5, 10, &callbacks, NULL);
	struct query_filter *filter = query_filter_create();
	struct buffer output = {0};
	struct buffer filtered = {0};
	for (uint64_t seed = 0, left = 5 * case_count(); left > 0; left--) {
		random_output(&seed, &output);
		query_filter_write(filter, buffer_span(&output), CUT_QUERIES, &filtered);
		terminal_write(terminal, buffer_span(&filtered));
		buffer_finish(&filtered);
	}
	buffer_finish(&output);
	query_filter_destroy(filter);
	terminal_destroy(terminal);
}

static void append_everything(const struct terminal *terminal, struct buffer *out)
{
	extract_text(terminal, (struct range){.end = {INT64_MAX}}, 0, out);
	while (out->length > 0 && out->data[out->length - 1] == '\n')
		buffer_truncate(out, out->length - 1);
}

TEST(resizing_between_writes_loses_no_text)
{
	for (uint64_t number = 0; number < case_count() / 10; number++) {
		uint64_t seed = number;
		struct terminal *steady = terminal_create(80, 5, ROOMY_SCROLLBACK, NULL, NULL);
		struct terminal *resized = terminal_create(80, 5, ROOMY_SCROLLBACK, NULL, NULL);
		for (int i = 0; i < 1500; i++) {
			size_t choice = rng_below(&seed, TEXT_FRAGMENTS + GRAPHEME_FRAGMENTS);
			choice += choice < TEXT_FRAGMENTS ? 0 : FIRST_GRAPHEME - TEXT_FRAGMENTS;
			feed(steady, fragments[choice]);
			feed(resized, fragments[choice]);
			if (rng_below(&seed, 50) == 0)
				terminal_resize(resized, 1 + (int)rng_below(&seed, 40),
				                1 + (int)rng_below(&seed, 30));
		}
		struct buffer expected = {0};
		append_everything(steady, &expected);
		assert_everything(resized, buffer_text(&expected));
		buffer_finish(&expected);
		terminal_destroy(steady);
		terminal_destroy(resized);
	}
}

TEST(hostile_output_leaves_a_sound_terminal)
{
	static const char alphabet[] = "\033\033\033[[];;:?019 $\a\\\n\346\227\245PHmrsbhJ@";
	struct buffer output = {0};
	for (uint64_t number = 0; number < case_count(); number++) {
		uint64_t seed = number;
		struct terminal *terminal = terminal_create(9, 4, (int)(number % 7), NULL, NULL);
		for (int round = 0; round < 6; round++) {
			random_output(&seed, &output);
			for (size_t i = rng_below(&seed, 100); i > 0; i--)
				buffer_append_byte(&output,
				                   alphabet[rng_below(&seed, sizeof(alphabet))]);
			terminal_write(terminal, buffer_span(&output));
			if (rng_below(&seed, 4) == 0)
				terminal_notice(terminal, "a gap 日本");
			terminal_resize(terminal, (int)rng_below(&seed, 12),
			                (int)rng_below(&seed, 6));
			assert_sound(terminal);
		}
		terminal_destroy(terminal);
	}
	buffer_finish(&output);
}

TEST(the_quick_decoder_equals_the_careful_one)
{
	for (uint64_t seed = 0, left = 200000; left > 0; left--) {
		uint64_t noise = rng_next(&seed);
		char bytes[] = {(char)(noise | 0x80), (char)(noise >> 8 | 0x80),
		                (char)(noise >> 16 | 0x80), (char)(noise >> 24)};
		struct span span = {bytes, 1 + (noise >> 62)};
		uint32_t quick = 0;
		uint32_t careful = 0;
		size_t length = utf8_decode(span, &careful);
		assert_int_equal(scan_character(span, &quick), length > 1 ? length : 0);
		assert_true(length == 1 || quick == careful);
	}
}

TEST(the_vector_scan_equals_the_portable_one)
{
	char bytes[40];
	for (size_t at = 0; at < sizeof(bytes); at++) {
		for (int byte = 0; byte <= 0xff; byte++) {
			memset(bytes, 'x', sizeof(bytes));
			bytes[at] = (char)byte;
			size_t expected = byte >= ' ' && byte < 0x7f ? sizeof(bytes) : at;
			assert_int_equal(scan_plain((struct span){bytes, sizeof(bytes)}), expected);
			assert_int_equal(scan_plain_portable((struct span){bytes, sizeof(bytes)}),
			                 expected);
		}
	}
}

/* Long enough for several steps of the vector copy, and for a packed row to grow midway. */
TEST(the_fast_path_equals_libvterm_alone_on_long_rows)
{
	static const char *const units[] = {"x",         "x",      "─",     "日",
	                                    "é",         "\u0301", "🚀",     "👨\u200d",
	                                    "\033[3%m.", "\033[m", "\033[C"};
	for (uint64_t number = 0; number < case_count(); number++) {
		struct pair pair = {number, number};
		int cols = 1 + (int)rng_below(&pair.seed, 200);
		pair.plain = terminal_create(cols, 3, ROOMY_SCROLLBACK, NULL, NULL);
		pair.other = terminal_create(cols, 3, ROOMY_SCROLLBACK, NULL, NULL);
		terminal_set_fast_path(pair.other, false);
		for (int run = 0; run < 12; run++) {
			const char *unit = units[rng_below(&pair.seed, COUNT_OF(units))];
			for (size_t count = rng_below(&pair.seed, 70); count > 0; count--)
				add_fragment(&pair.seed, unit, &pair.output);
			if (rng_below(&pair.seed, 3) == 0)
				buffer_append_text(&pair.output,
				                   rng_below(&pair.seed, 2) ? "\r" : "\r\n");
		}
		terminal_write(pair.plain, buffer_span(&pair.output));
		terminal_write(pair.other, buffer_span(&pair.output));
		assert_same(&pair);
		buffer_finish(&pair.output);
		terminal_destroy(pair.plain);
		terminal_destroy(pair.other);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(how_the_bytes_are_split_never_changes_the_screen),
		cmocka_unit_test(the_fast_path_equals_libvterm_alone),
		cmocka_unit_test(a_snapshot_at_any_byte_rebuilds_the_same_terminal),
		cmocka_unit_test(filtered_output_never_gets_an_answer),
		cmocka_unit_test(resizing_between_writes_loses_no_text),
		cmocka_unit_test(hostile_output_leaves_a_sound_terminal),
		cmocka_unit_test(the_quick_decoder_equals_the_careful_one),
		cmocka_unit_test(the_vector_scan_equals_the_portable_one),
		cmocka_unit_test(the_fast_path_equals_libvterm_alone_on_long_rows),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
