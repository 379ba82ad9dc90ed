#include <stdlib.h>
#include <unistd.h>

#include "client/rewind/export.h"
#include "client/rewind/past_search.h"
#include "client/rewind/player.h"
#include "client/rewind/recording.h"
#include "loop/loop.h"
#include "support/unit.h"
#include "term/model/tile.h"
#include "term/pictures/store.h"
#include "term/snapshot.h"

enum {
	ROOMY = 64 << 20,
	MOMENTS = 150,
};

/* A live terminal, and its timeline. */
struct session {
	struct terminal *terminal;
	struct timeline *timeline;
};

static struct session session_start(size_t limit)
{
	return (struct session){terminal_create(20, 4, 1000, NULL, NULL), timeline_create(limit)};
}

static void session_end(struct session session)
{
	terminal_destroy(session.terminal);
	timeline_release(session.timeline);
}

static void print(struct session session, int64_t time_ms, const char *text)
{
	struct span bytes = span_of(text);
	for (; bytes.length > 0; bytes = span_after(bytes, TIMELINE_PIECE_SIZE)) {
		struct span piece = span_first(bytes, TIMELINE_PIECE_SIZE);
		timeline_prepare(session.timeline, session.terminal, time_ms);
		terminal_write(session.terminal, piece);
		timeline_add_output(session.timeline, session.terminal, piece, time_ms);
	}
}

/* Enough output to fill a chapter, which changes nothing on screen. */
static void fill_chapter(struct session session, int64_t time_ms)
{
	char *string = xasprintf("\033_%0*d\033\\", 300 << 10, 0);
	print(session, time_ms, string);
	free(string);
}

static void compress_all(struct timeline *timeline)
{
	while (timeline_can_compress(timeline))
		timeline_compress_some(timeline);
}

static void assert_top_row(const struct player *player, const char *expected)
{
	struct buffer text = {0};
	int64_t top = terminal_screen_line(player_terminal(player));
	extract_text(player_terminal(player), (struct range){{top, 0}, {top, 20}}, 0, &text);
	assert_string_equal(buffer_text(&text), expected);
	buffer_finish(&text);
}

/* The screen, the cursor and the modes. */
static char *describe(const struct terminal *terminal)
{
	struct buffer text = {0};
	buffer_printf(&text, "%dx%d ", terminal_cols(terminal), terminal_rows(terminal));
	terminal_snapshot(terminal, 0, &text);
	return buffer_take(&text);
}

static void assert_same_screen(const struct player *player, const char *expected)
{
	char *found = describe(player_terminal(player));
	assert_string_equal(found, expected);
	free(found);
}

static void do_something(struct session session, uint64_t *seed, int64_t time_ms)
{
	static const char *const output[] = {
		"word ",
		"a line that wraps around\r\n",
		"\r\n",
		"日本",
		"\346\227",
		"\033[31",
		"m",
		"\033[1;44m",
		"\033[2;3H",
		"\033[2;3r",
		"\033[2J\033[3J",
		"\033[?1049h",
		"\033[?1049l",
		"\0337",
		"\0338",
		"\033[L",
	};
	size_t choice = rng_below(seed, 40);
	if (choice == 0) {
		terminal_resize(session.terminal, 5 + (int)rng_below(seed, 30),
		                2 + (int)rng_below(seed, 8));
		timeline_begin_chapter(session.timeline, session.terminal, CHAPTER_RESIZE, time_ms);
	} else if (choice == 1) {
		terminal_notice(session.terminal, "a gap");
		timeline_begin_chapter(session.timeline, session.terminal, CHAPTER_BREAK, time_ms);
	} else if (choice == 2) {
		fill_chapter(session, time_ms);
	} else if (choice == 3) {
		timeline_compress_some(session.timeline);
	}
	for (size_t count = 1 + rng_below(seed, 3); count > 0; count--)
		print(session, time_ms, output[rng_below(seed, COUNT_OF(output))]);
}

TEST(any_rewound_moment_has_the_screen_that_was_live_then)
{
	for (uint64_t number = 0; number < 6; number++) {
		uint64_t seed = number;
		struct session session = session_start(ROOMY);
		char *live[MOMENTS];
		for (int64_t i = 0; i < MOMENTS; i++) {
			do_something(session, &seed, i * 100);
			live[i] = describe(session.terminal);
		}
		struct player *player = player_create(session.timeline);
		for (int i = 0; i < MOMENTS; i++) {
			size_t moment = rng_below(&seed, MOMENTS);
			player_seek(player, (int64_t)(moment * 100 + rng_below(&seed, 100)));
			assert_same_screen(player, live[moment]);
		}
		player_seek(player, 0);
		for (int i = 0; i < MOMENTS; i++) {
			assert_same_screen(player, live[i]);
			assert_int_equal(player_step(player, false), i + 1 < MOMENTS);
			free(live[i]);
		}
		player_destroy(player);
		session_end(session);
	}
}

static void on_exported(void *done, const struct error *error, const char *path)
{
	assert_null(error);
	*(bool *)done = true;
}

static void on_opened(void *slot, const struct error *error, struct recorder *recorder)
{
	assert_null(error);
	*(struct recorder **)slot = recorder;
}

static struct recorder *open_recorder(struct loop *loop, const char *path)
{
	struct recorder *recorder = NULL;
	recorder_open(loop_scope(loop), path, true, NULL, on_opened, &recorder);
	loop_settle(loop);
	return recorder;
}

static void export_and_load(struct timeline *timeline, struct recording *recording)
{
	char path[] = "/tmp/dunemux-cast-XXXXXX";
	struct error error;
	bool done = false;
	close(mkstemp(path));
	struct loop *loop = loop_create();
	timeline_export(loop_scope(loop), timeline, open_recorder(loop, path), 0, on_exported,
	                &done);
	while (!done)
		loop_run_once(loop);
	loop_destroy(loop);
	assert_true(recording_load(recording, path, &error));
	unlink(path);
}

TEST(a_saved_timeline_shows_the_same_screens)
{
	uint64_t seed = 1;
	struct session session = session_start(ROOMY);
	for (int64_t i = 0; i < MOMENTS; i++) {
		do_something(session, &seed, i * 100);
		/* A file holds back half a character, which a terminal does not. */
		print(session, i * 100, ".");
	}
	struct recording recording;
	export_and_load(session.timeline, &recording);
	struct player *original = player_create(session.timeline);
	struct player *saved = player_create(recording.timeline);
	for (int64_t i = MOMENTS - 1; i >= 0; i--) {
		player_seek(original, i * 100);
		player_seek(saved, i * 100);
		char *expected = describe(player_terminal(original));
		assert_same_screen(saved, expected);
		free(expected);
	}
	player_destroy(original);
	player_destroy(saved);
	recording_finish(&recording);
	session_end(session);
}

TEST(a_save_that_is_cut_short_is_finished_first)
{
	char path[] = "/tmp/dunemux-cast-XXXXXX";
	struct error error;
	struct recording recording;
	struct session session = session_start(ROOMY);
	fill_chapter(session, 0);
	print(session, 5000, "the end");
	close(mkstemp(path));
	struct loop *loop = loop_create();
	timeline_export(loop_scope(loop), session.timeline, open_recorder(loop, path), 0,
	                on_exported, NULL);
	loop_destroy(loop);
	assert_true(recording_load(&recording, path, &error));
	assert_int_equal(timeline_end_ms(recording.timeline), 5000);
	unlink(path);
	recording_finish(&recording);
	session_end(session);
}

TEST(a_step_is_a_burst_of_output_and_never_half_a_frame)
{
	struct session session = session_start(ROOMY);
	print(session, 0, "a");
	print(session, 1000, "b");
	print(session, 1001, "c");
	print(session, 2000, "\033[?2026h\033[2K");
	print(session, 2200, "\rnew\033[?2026l");
	struct player *player = player_create(session.timeline);
	assert_true(player_step(player, true));
	assert_top_row(player, "abc");
	assert_true(player_step(player, true));
	assert_top_row(player, "a");
	player_seek(player, 2100);
	assert_top_row(player, "abc");
	player_destroy(player);
	session_end(session);
}

TEST(jumps_go_to_prompts_and_markers)
{
	struct session session = session_start(ROOMY);
	print(session, 0, "\033[?2004h");
	print(session, 1, "$ ");
	fill_chapter(session, 1000);
	fill_chapter(session, 2000);
	timeline_mark(session.timeline, session.terminal, "here", 3000);
	print(session, 4000, "\033]133;A\a> ");
	print(session, 5000, "ls");
	compress_all(session.timeline);
	struct player *player = player_create(session.timeline);
	assert_true(player_jump(player, true));
	assert_top_row(player, "$ >");
	assert_true(player_jump(player, true));
	assert_string_equal(player_marker(player), "here");
	assert_true(player_jump(player, true));
	assert_int_equal(player_time_ms(player), 1);
	assert_false(player_jump(player, true));
	assert_true(player_jump(player, false));
	assert_int_equal(player_time_ms(player), 3000);
	player_destroy(player);
	session_end(session);
}

TEST(storage_is_bounded_and_a_trimmed_moment_stays_on_screen)
{
	struct session session = session_start(1 << 20);
	print(session, 0, "old");
	struct player *player = player_create(session.timeline);
	print(session, 1, "\rnew");
	for (int64_t i = 1; i <= 10; i++) {
		fill_chapter(session, i * 1000);
		assert_in_range(timeline_size(session.timeline), 0, 1 << 20);
	}
	assert_true(timeline_is_trimmed(session.timeline));
	assert_top_row(player, "old");
	assert_false(player_step(player, true));
	assert_true(player_step(player, false));
	assert_top_row(player, "new");
	compress_all(session.timeline);
	assert_in_range(timeline_size(session.timeline), 0, 400 << 10);
	player_destroy(player);
	session_end(session);
}

TEST(an_earlier_past_goes_in_front_without_moving_a_player)
{
	struct session past = session_start(ROOMY);
	struct session session = session_start(ROOMY);
	print(past, 0, "before");
	print(session, 9000, "after");
	struct player *player = player_create(session.timeline);
	timeline_prepend(session.timeline, past.timeline, -500);
	assert_int_equal(moment_compare(player_moment(player), timeline_end(session.timeline)), 0);
	assert_true(player_step(player, true));
	assert_top_row(player, "before");
	assert_int_equal(player_time_ms(player), -500);
	player_destroy(player);
	session_end(past);
	session_end(session);
}

static void log_hit(void *log, const struct past_hit *hit)
{
	buffer_printf(log, "%d row %d: %s\n", (int)hit->time_ms, hit->row, hit->text);
}

static void count_hit(void *count, const struct past_hit *hit)
{
	++*(int *)count;
}

TEST(search_finds_a_match_that_is_longer_than_a_chapter)
{
	struct session session = session_start(ROOMY);
	char piece[10001] = "";
	memset(piece, 'x', sizeof(piece) - 1);
	print(session, 0, "START");
	for (int i = 0; i < 30; i++)
		print(session, 0, piece);
	print(session, 0, "END\r\n");

	struct search *search = search_create("STARTx*END", SEARCH_REGEX, &(struct error){0});
	struct past_search *past = past_search_create(session.timeline, search);
	int hits = 0;
	while (past_search_step(past, count_hit, &hits))
		continue;
	assert_int_equal(hits, 1);
	past_search_destroy(past);
	search_destroy(search);
	session_end(session);
}

TEST(search_finds_each_appearance_once_even_if_it_was_erased)
{
	struct session session = session_start(ROOMY);
	print(session, 0, "\033[?1049hvim error");
	print(session, 100, "\033[H\033[2Jvim error!");
	print(session, 200, "\033[?1049lan error\r\n\n\n\n\n");
	print(session, 300, "\033[H\033[2J\033[3Jsame error\r\n");
	fill_chapter(session, 400);
	print(session, 500, "same error\r\n");
	compress_all(session.timeline);

	struct search *search = search_create("error", 0, &(struct error){0});
	struct past_search *past = past_search_create(session.timeline, search);
	struct buffer log = {0};
	while (past_search_step(past, log_hit, &log))
		continue;
	assert_string_equal(buffer_text(&log), "500 row 1: same error\n"
	                                       "0 row 0: vim error\n"
	                                       "200 row -2: an error\n"
	                                       "300 row 0: same error\n");
	buffer_finish(&log);
	past_search_destroy(past);
	search_destroy(search);
	session_end(session);
}

TEST(a_picture_shows_in_a_later_chapter_than_the_one_that_drew_it)
{
	struct session session = session_start(ROOMY);
	print(session, 0, "\033Pq!8~\033\\");
	fill_chapter(session, 100);
	print(session, 200, "later");
	struct player *player = player_create(session.timeline);
	const struct terminal *terminal = player_terminal(player);
	struct cell cell = line_cell(terminal_line(terminal, terminal_screen_line(terminal)), 0);
	assert_true(player_moment(player).chapter > 0);
	assert_non_null(picture_store_picture(terminal_pictures(terminal), cell_tile(&cell).picture,
	                                      &(struct image *){0}));
	player_destroy(player);
	session_end(session);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_rewound_moment_has_the_screen_that_was_live_then),
		cmocka_unit_test(a_saved_timeline_shows_the_same_screens),
		cmocka_unit_test(a_save_that_is_cut_short_is_finished_first),
		cmocka_unit_test(a_step_is_a_burst_of_output_and_never_half_a_frame),
		cmocka_unit_test(jumps_go_to_prompts_and_markers),
		cmocka_unit_test(storage_is_bounded_and_a_trimmed_moment_stays_on_screen),
		cmocka_unit_test(an_earlier_past_goes_in_front_without_moving_a_player),
		cmocka_unit_test(search_finds_a_match_that_is_longer_than_a_chapter),
		cmocka_unit_test(search_finds_each_appearance_once_even_if_it_was_erased),
		cmocka_unit_test(a_picture_shows_in_a_later_chapter_than_the_one_that_drew_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
