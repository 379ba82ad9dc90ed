/* Pictures as the emulator keeps them: where their tiles are, and what it answers and refuses. */
#include <stdlib.h>

#include "term/model/tile.h"
#include "term/pictures/placeholder.h"
#include "term/pictures/store.h"
#include "term/snapshot.h"
#include "term/unseen.h"
#include "unit/term/helpers.h"

#define KITTY(keys) "\033_G" keys "\033\\"
/* One black pixel, on the cells that the keys ask for. */
#define DOT(keys) KITTY("a=T,f=24,s=1,v=1," keys ";AAAA")
/* 24 by 18 pixels: three cells by two. */
#define SIXEL "\033Pq#1;2;100;0;0!24~-!24~-!24~\033\\"
/* The start of a GIF of 32 by 32 pixels, which is all that the emulator reads. */
#define GIF "R0lGODlhIAAgAAAA"

/* Every line, with a tile as the letter of its row, and ended by '/'. */
static void draw(const struct terminal *terminal, struct buffer *out)
{
	int64_t end = terminal_screen_line(terminal) + terminal_rows(terminal);
	for (int64_t number = terminal_first_line(terminal); number < end; number++) {
		const struct line *line = terminal_line(terminal, number);
		for (int col = 0; col < line->length; col++) {
			const struct cell *cell = &line->cells[col];
			bool known = cell_is_tile(cell) &&
			             picture_store_picture(terminal_pictures(terminal),
			                                   cell_tile(cell).picture,
			                                   &(struct image *){0});
			int other = cell->glyph ? (int)cell->glyph : ' ';
			buffer_append_byte(out, (char)(known ? 'A' + cell_tile(cell).row : other));
		}
		while (out->length > 0 && out->data[out->length - 1] == ' ')
			buffer_truncate(out, out->length - 1);
		buffer_append_byte(out, '/');
	}
}

static void assert_drawn(const struct terminal *terminal, const char *expected)
{
	struct buffer drawn = {0};
	draw(terminal, &drawn);
	assert_buffer(&drawn, expected);
}

static void check(const char *output, const char *expected)
{
	struct terminal *terminal = terminal_showing(8, 3, output);
	assert_drawn(terminal, expected);
	terminal_destroy(terminal);
}

TEST(each_protocol_puts_tiles_at_the_cursor_and_moves_it_in_its_own_way)
{
	check("x" SIXEL "y", "xAAA/ BBB/ y/");
	check("x" DOT("c=2,r=2") "y", "xAA/ BBy//");
	check("x" DOT("c=2,r=9,C=1") "y", "xyA/ BB/ CC/");
	check("\033]1337;File=inline=1:" GIF "\ay", "AAAA/BBBBy//");
	check("\033]1337;File=inline=1;width=25%:" GIF "\ay", "AAy///");
	check("\033]1337;MultipartFile=inline=1;height=16px\a\033]1337;FilePart=" GIF
	      "\a\033]1337;FileEnd\a",
	      "AA///");
	check("\033]6973;cell;12;18\a" SIXEL, "AA///");
	check("ab\r" DOT("c=3,r=1,z=-1"), "abA///");
}

TEST(parts_may_each_be_padded_and_have_stray_bits)
{
	check(KITTY("a=T,f=24,s=1,v=1,m=1") KITTY("m=1;AAB=") KITTY("m=1;AB==") KITTY("m=0"),
	      "A///");
	check(KITTY("a=T,f=24,s=9,v=9,m=1;AAAA") DOT("c=2,r=1"), "AA///");
}

TEST(a_picture_scrolls_into_history_and_reads_as_blanks)
{
	struct terminal *terminal = terminal_showing(8, 3, SIXEL "x\r\n\r\n");
	assert_drawn(terminal, "AAA/BBB/x///");
	assert_everything(terminal, "\n\nx");
	terminal_destroy(terminal);
	check(SIXEL "\033c", "AAA/BBB////");
}

TEST(a_narrow_window_cuts_a_picture_and_a_wide_one_shows_it_again)
{
	struct terminal *terminal = terminal_showing(8, 3, DOT("c=6,r=2") "\r\n");
	terminal_resize(terminal, 3, 3);
	assert_drawn(terminal, "AAA/BBB//");
	terminal_resize(terminal, 9, 3);
	assert_drawn(terminal, "AAAAAA/BBBBBB//");
	terminal_destroy(terminal);
}

TEST(a_program_can_move_and_delete_its_pictures)
{
	check(DOT("i=7,p=1,c=2,r=1") "\r\n" KITTY("a=p,i=7,p=1,c=3,r=1"), "/AAA//");
	check(DOT("i=7,c=2,r=1") DOT("i=8,c=2,r=1") KITTY("a=d,d=i,i=7"), "  AA///");
	check(DOT("c=2,r=2") DOT("c=1,r=1") KITTY("a=d,d=p,x=1,y=1"), "/  A//");
	check(SIXEL DOT("c=2,r=1") KITTY("a=d"), "AAA/BBB//");
}

static void on_reply(void *log, struct span bytes)
{
	buffer_append_span(log, bytes);
}

static void assert_answer(const char *output, const char *expected)
{
	struct buffer log = {0};
	struct terminal *terminal =
		terminal_create(8, 3, 0, &(struct terminal_callbacks){on_reply}, &log);
	feed(terminal, output);
	assert_buffer(&log, expected);
	terminal_destroy(terminal);
}

TEST(programs_are_answered_and_files_are_refused)
{
	assert_answer(DOT("i=3,p=4") DOT("i=5,q=1") DOT("c=1"), KITTY("i=3,p=4;OK"));
	assert_answer(DOT("I=3"), KITTY("i=8388608,I=3;OK"));
	assert_answer(DOT("i=3,q=1") KITTY("a=d,d=I,i=3") KITTY("a=p,i=3"),
	              KITTY("i=3;ENOENT:no such image"));
	assert_answer(DOT("i=1,t=f"), KITTY("i=1;EPERM:files and shared memory are not read"));
	assert_answer("\033]6973;cell;10;20\a\033[14t\033[16t\033[?2;1S",
	              "\033[4;60;80t\033[6;20;10t\033[?2;0;80;60S");
	check(DOT("t=f") DOT("t=t") DOT("t=s") "\033]1337;File=name=eA==:" GIF "\a", "///");
}

TEST(what_is_past_a_limit_leaves_nothing)
{
	check(KITTY("a=T,o=z,s=16385,v=1;AAAA") KITTY("a=T,o=z,s=8000,v=8000;AAAA"), "///");
	check(KITTY("a=T,f=24,s=2,v=1;AAAA") "\033Pq!99999~\033\\\033Pq\"1;1;9000;9000~\033\\",
	      "///");
	struct terminal *terminal = terminal_showing(8, 3, DOT("c=4000000000,r=4000000000"));
	assert_int_equal(terminal_screen_line(terminal) + 3, PICTURE_MAX_ROWS);
	terminal_destroy(terminal);
}

TEST(a_full_store_forgets_the_oldest)
{
	struct picture_store store = {0};
	char *bytes = xcalloc(1, IMAGE_MAX_BYTES + 1);
	uint32_t ids[3];
	assert_null(image_create(IMAGE_RGB, (struct span){bytes, IMAGE_MAX_BYTES + 1}, 1, 1));
	for (int i = 0; i < 3; i++) {
		struct image *image =
			image_create(IMAGE_RGB, (struct span){bytes, IMAGE_MAX_BYTES}, i + 1, 1);
		ids[i] = image->id;
		picture_store_add_image(&store, image);
		image_release(image);
	}
	assert_null(picture_store_image(&store, ids[0]));
	assert_non_null(picture_store_image(&store, ids[1]));
	assert_int_equal(store.bytes, STORE_MAX_BYTES);
	picture_store_finish(&store);
	free(bytes);
}

TEST(a_snapshot_at_any_byte_gives_the_same_pictures)
{
	struct span output = span_of(
		"\033]6973;cell;6;9\a" SIXEL KITTY("f=24,s=2,v=1,i=4,m=1;AAAA")
			KITTY("m=0;AAAA") "x" KITTY(
				"a=p,i=4,c=2,r=2") "\033]1337;MultipartFile=inline=1\a\033]1337;FilePart=" GIF
						   "\a\033]1337;FileEnd\a\033[?1049h" DOT(
							   "i=9,c=3,r=1") KITTY("a=d,d=i,i=9") SIXEL
		"\033[?1049l");
	struct terminal *whole = terminal_showing(8, 3, output.data);
	struct buffer expected = {0};
	draw(whole, &expected);
	for (size_t cut = 0; cut <= output.length; cut++) {
		struct terminal *first = terminal_showing(8, 3, "");
		struct buffer snapshot = {0};
		terminal_write(first, span_first(output, cut));
		terminal_snapshot(first, 100, &snapshot);
		struct terminal *second = terminal_showing(8, 3, buffer_text(&snapshot));
		terminal_write(second, span_after(output, cut));
		assert_drawn(second, expected.data);
		buffer_finish(&snapshot);
		terminal_destroy(first);
		terminal_destroy(second);
	}
	buffer_finish(&expected);
	terminal_destroy(whole);
}

TEST(a_snapshot_apart_holds_no_pixels)
{
	struct terminal *first = terminal_showing(8, 3, SIXEL);
	struct picture_store pictures = {0};
	struct buffer snapshot = {0};
	terminal_snapshot_apart(first, 0, &pictures, &snapshot);
	terminal_destroy(first);
	struct terminal *second = terminal_showing(8, 3, snapshot.data);
	assert_drawn(second, "///");
	terminal_add_pictures(second, &pictures);
	assert_drawn(second, "AAA/BBB//");
	terminal_destroy(second);
	picture_store_finish(&pictures);
	buffer_finish(&snapshot);
}

TEST(placeholders_take_what_they_leave_out_from_their_left)
{
	struct picture_tile tile = {0};
	assert_int_equal(placeholder_mark(PLACEHOLDER_MARKS - 1), 0x1d244);
	assert_true(
		placeholder_read(span_of("\U0010eeee\u030d\u0310\u030e"), COLOR_RGB | 42, &tile));
	assert_true(placeholder_read(span_of("\U0010eeee"), COLOR_RGB | 42, &tile));
	assert_int_equal(tile.picture, 2 << 24 | 42);
	assert_int_equal(tile.row, 1);
	assert_int_equal(tile.col, 4);
}

TEST(a_picture_may_be_longer_than_other_strings_however_it_is_cut)
{
	char *output =
		xasprintf("\033_Ga=T,f=24,s=1,v=1;%0*d\033\\\033]1337;File=inline=1:" GIF "%0*d\a",
	                  4000, 0, 5 << 20, 0);
	for (size_t step = 1021; step < 9 << 20; step *= 80) {
		struct terminal *terminal = terminal_showing(8, 3, "");
		for (struct span rest = span_of(output); rest.length > 0;
		     rest = span_after(rest, step))
			terminal_write(terminal, span_first(rest, step));
		assert_drawn(terminal, "AAAAA/ BBBB//");
		terminal_destroy(terminal);
	}
	free(output);
}

TEST(an_image_counts_as_seen_if_a_placeholder_shows_it)
{
	struct terminal *terminal = terminal_showing(
		8, 3, DOT("U=1,i=1,c=1,r=1") KITTY("a=T,f=24,s=1,v=1,U=1,i=2,c=1,r=1;BBBB"));
	feed(terminal, "\033[38;5;2m\U0010eeee");
	terminal_forget_unseen(terminal);
	assert_int_equal(terminal_named_picture(terminal, 1), 0);
	assert_non_null(picture_store_picture(terminal_pictures(terminal),
	                                      terminal_named_picture(terminal, 2),
	                                      &(struct image *){0}));
	terminal_destroy(terminal);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			each_protocol_puts_tiles_at_the_cursor_and_moves_it_in_its_own_way),
		cmocka_unit_test(parts_may_each_be_padded_and_have_stray_bits),
		cmocka_unit_test(a_picture_scrolls_into_history_and_reads_as_blanks),
		cmocka_unit_test(a_narrow_window_cuts_a_picture_and_a_wide_one_shows_it_again),
		cmocka_unit_test(a_program_can_move_and_delete_its_pictures),
		cmocka_unit_test(programs_are_answered_and_files_are_refused),
		cmocka_unit_test(what_is_past_a_limit_leaves_nothing),
		cmocka_unit_test(a_full_store_forgets_the_oldest),
		cmocka_unit_test(a_snapshot_at_any_byte_gives_the_same_pictures),
		cmocka_unit_test(a_snapshot_apart_holds_no_pixels),
		cmocka_unit_test(placeholders_take_what_they_leave_out_from_their_left),
		cmocka_unit_test(a_picture_may_be_longer_than_other_strings_however_it_is_cut),
		cmocka_unit_test(an_image_counts_as_seen_if_a_placeholder_shows_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
