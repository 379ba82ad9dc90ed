#include <stdio.h>
#include <string.h>

#include "feed/subscriber.h"
#include "support/unit.h"

enum {
	WINDOW = 64 * 1024,
};

static uint64_t now_ms;

static uint64_t manual_clock(void)
{
	return now_ms;
}

/* What whoever runs the job believes, going by `changed` alone. */
static struct feed *latest_feed;
static bool job_is_paused;

static void on_changed(void *context)
{
	job_is_paused = feed_hold_ms(latest_feed) > 0;
}

static struct feed *create(enum job_kind kind)
{
	static const struct feed_callbacks callbacks = {.changed = on_changed};
	const struct feed_options options = {kind, 80, 24, 100, FEED_MIN_BACKLOG, manual_clock};
	latest_feed = feed_create(&options, &callbacks, NULL);
	return latest_feed;
}

/* A subscriber, and all that it has pulled. */
struct reader {
	struct subscriber *subscriber;
	bool eager; /* pulls whenever it is woken */
	uint64_t position;
	struct buffer output;
	struct buffer screen;
	int counts[FEED_EXIT + 1];
	int gaps;
	int screen_cols;
	size_t viewers;
	bool dismissed, evicted;
};

static void pull(struct reader *reader)
{
	for (struct feed_item item; subscriber_next(reader->subscriber, &item);) {
		reader->counts[item.kind]++;
		reader->gaps += item.gap;
		reader->position = item.position;
		if (item.kind == FEED_VIEWERS)
			reader->viewers = item.viewers;
		if (item.kind == FEED_SCREEN)
			reader->screen_cols = item.cols;
		if (item.kind == FEED_OUTPUT)
			buffer_append_span(&reader->output, item.bytes);
		if (item.kind == FEED_SCREEN_PIECE)
			buffer_append_span(&reader->screen, item.bytes);
	}
}

static void on_wake(void *context)
{
	struct reader *reader = context;
	if (reader->eager)
		pull(reader);
}

static void on_dismissed(void *context, bool evicted)
{
	struct reader *reader = context;
	reader->dismissed = true;
	reader->evicted = evicted;
}

static void attach(struct reader *reader, struct feed *feed, struct subscription subscription)
{
	static const struct subscriber_callbacks callbacks = {on_wake, on_dismissed};
	*reader = (struct reader){0};
	reader->subscriber = subscriber_attach(feed, &subscription, &callbacks, reader);
}

static void detach(struct reader *reader)
{
	subscriber_detach(reader->subscriber);
	buffer_finish(&reader->output);
	buffer_finish(&reader->screen);
}

static const struct subscription typist = {"me", FEED_VIEW_RAW, .acknowledges = true};
static const struct subscription stock = {.view = FEED_VIEW_BYTES, .answers = true};

static void write_text(struct feed *feed, const char *text)
{
	feed_write(feed, BACKLOG_OUTPUT, span_of(text));
}

static void flood(struct feed *feed, int writes)
{
	static const char zeros[FEED_MAX_WRITE];
	for (int i = 0; i < writes; i++)
		feed_write(feed, BACKLOG_OUTPUT, (struct span){zeros, sizeof(zeros)});
}

TEST(a_client_holds_back_beyond_its_window_until_it_acknowledges)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader reader;
	attach(&reader, feed, typist);
	flood(feed, 1);
	assert_int_equal(feed_hold_ms(feed), 0);
	write_text(feed, "x");
	assert_int_equal(feed_hold_ms(feed), 10000);

	subscriber_acknowledge(reader.subscriber, 1, WINDOW);
	assert_int_not_equal(feed_hold_ms(feed),
	                     0); /* it cannot have dealt with what it never got */
	pull(&reader);
	subscriber_acknowledge(reader.subscriber, 1, WINDOW);
	assert_int_equal(feed_hold_ms(feed), 0);
	detach(&reader);
	feed_release(feed);
}

TEST(no_window_lets_a_client_fall_out_of_the_backlog)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader reader;
	attach(&reader, feed, typist);
	subscriber_acknowledge(reader.subscriber, 0, UINT64_MAX);
	while (feed_hold_ms(feed) == 0)
		flood(feed, 1);
	pull(&reader);
	assert_int_equal(reader.output.length, feed_head(feed));
	detach(&reader);
	feed_release(feed);
}

TEST(silence_counts_from_falling_behind_and_each_message_renews_it)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader reader;
	attach(&reader, feed, typist);
	now_ms += 3600 * 1000;
	flood(feed, 2);
	assert_int_equal(feed_hold_ms(feed), 10000);
	now_ms += 9000;
	assert_int_equal(feed_hold_ms(feed), 1000);
	subscriber_acknowledge(reader.subscriber, 0, WINDOW);
	assert_int_equal(feed_hold_ms(feed), 10000);
	now_ms += 10000;
	assert_int_equal(feed_hold_ms(feed), 0);
	detach(&reader);
	feed_release(feed);
}

TEST(a_client_that_was_given_up_on_gets_a_gap_with_the_latest_write)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader reader;
	attach(&reader, feed, typist);
	flood(feed, 5);
	reader.eager = true;
	write_text(feed, "latest");
	assert_int_equal(reader.gaps, 1);
	assert_int_equal(reader.output.length, 0);
	assert_non_null(strstr(buffer_text(&reader.screen), "latest"));
	assert_int_equal(reader.position, feed_head(feed));
	assert_int_equal(feed_hold_ms(feed), 0);
	detach(&reader);
	feed_release(feed);
}

TEST(a_screen_taken_during_a_resize_has_the_new_size)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader reader;
	attach(&reader, feed, typist);
	flood(feed, 5);
	reader.eager = true;
	feed_resize(feed, 40, 10);
	assert_int_equal(reader.screen_cols, 40);
	assert_int_equal(reader.position, feed_head(feed));
	detach(&reader);
	feed_release(feed);
}

TEST(a_dropped_client_holds_back_for_a_while_and_one_that_left_does_not)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader reader;
	attach(&reader, feed, typist);
	detach(&reader);
	now_ms += 4000;
	flood(feed, 2);
	assert_int_equal(feed_hold_ms(feed), 6000);

	attach(&reader, feed, typist);
	subscriber_leave(reader.subscriber);
	detach(&reader);
	assert_int_equal(feed_hold_ms(feed), 0);
	feed_release(feed);
}

TEST(a_held_job_goes_on_as_soon_as_its_client_returns_and_catches_up)
{
	for (uint64_t position = 0; position <= 2 * WINDOW; position += WINDOW) {
		struct feed *feed = create(JOB_PROCESS);
		feed_expect(feed, typist.client);
		flood(feed, 2);
		assert_true(job_is_paused);

		struct subscription resumed = typist;
		resumed.resumes = true;
		resumed.position = position;
		struct reader reader;
		attach(&reader, feed, resumed);
		pull(&reader);
		assert_int_equal(job_is_paused, position == 0);
		subscriber_acknowledge(reader.subscriber, reader.position, WINDOW);
		assert_false(job_is_paused);
		detach(&reader);
		feed_release(feed);
	}
}

TEST(watchers_and_viewers_hold_nothing_back)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader watcher, viewer;
	attach(&watcher, feed, (struct subscription){.read_only = true, .acknowledges = true});
	attach(&viewer, feed, (struct subscription){.viewer = true, .acknowledges = true});
	flood(feed, 5);
	assert_int_equal(feed_hold_ms(feed), 0);
	detach(&watcher);
	detach(&viewer);
	feed_release(feed);
}

TEST(a_viewer_can_neither_replace_a_presenter_nor_inflate_the_count)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader presenter, viewer;
	attach(&presenter, feed, typist);
	attach(&viewer, feed, (struct subscription){typist.client, .viewer = true});
	assert_false(presenter.dismissed);
	subscriber_report_viewers(presenter.subscriber, 30);
	subscriber_report_viewers(viewer.subscriber, 500);
	pull(&presenter);
	assert_int_equal(presenter.viewers, 31);
	feed_evict(feed);
	assert_true(presenter.evicted && viewer.evicted);
	feed_release(feed);
}

TEST(a_process_waits_for_a_connected_client_for_ever)
{
	struct feed *feed = create(JOB_PROCESS);
	feed_expect(feed, "me");
	flood(feed, 2);
	assert_int_equal(feed_hold_ms(feed), 60000);
	struct reader reader;
	attach(&reader, feed, typist);
	for (int hour = 0; hour < 2; hour++, now_ms += 3600 * 1000)
		assert_int_not_equal(feed_hold_ms(feed), 0);
	detach(&reader);
	now_ms += 60000;
	assert_int_equal(feed_hold_ms(feed), 0);
	feed_release(feed);
}

TEST(a_stalled_client_loses_the_queries_to_the_feed)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader reader;
	attach(&reader, feed, stock);
	flood(feed, 3);
	assert_int_equal(feed_hold_ms(feed), 10000);
	now_ms += 10000;
	write_text(feed, "\033[6n");
	assert_true(span_equals(feed_input(feed), "\033[1;1R"));
	pull(&reader);
	assert_int_equal(reader.counts[FEED_SKIP], 1);
	detach(&reader);
	feed_release(feed);
}

TEST(however_output_is_cut_each_query_reaches_one_answerer)
{
	static const char stream[] = "a\033[6nb\033[1mc\033]11;?\033\\d\033]2;title\ae\033[c";
	static const char without[] = "ab\033[1mcd\033]2;title\ae";
	uint64_t seed = 2;
	for (int round = 0; round < 200; round++) {
		struct feed *feed = create(JOB_SESSION);
		struct reader first, second;
		attach(&first, feed, stock);
		attach(&second, feed, stock);
		first.eager = second.eager = true;
		for (struct span rest = span_of(stream); rest.length > 0;) {
			struct span piece = span_first(rest, 1 + rng_below(&seed, 6));
			feed_write(feed, BACKLOG_OUTPUT, piece);
			rest = span_after(rest, piece.length);
		}
		assert_string_equal(buffer_text(&first.output), stream);
		assert_string_equal(buffer_text(&second.output), without);
		assert_int_equal(second.position, strlen(stream));
		assert_int_equal(feed_input(feed).length, 0);
		detach(&first);
		detach(&second);
		feed_release(feed);
	}
}

TEST(an_unfinished_sequence_is_delivered_at_the_end)
{
	struct feed *feed = create(JOB_SESSION);
	struct reader reader;
	write_text(feed, "a\033[6");
	attach(&reader, feed, stock);
	pull(&reader);
	assert_string_equal(buffer_text(&reader.output), "a");
	assert_int_equal(reader.counts[FEED_LIVE], 1);
	feed_end(feed, (struct exit_status){0});
	feed_release(feed);
	pull(&reader);
	assert_string_equal(buffer_text(&reader.output), "a\033[6");
	assert_int_equal(reader.counts[FEED_EXIT], 1);
	detach(&reader);
}

TEST(answers_that_are_never_read_are_bounded)
{
	struct feed *feed = create(JOB_SESSION);
	struct buffer queries = {0};
	while (queries.length < FEED_MAX_WRITE - 8)
		buffer_append_text(&queries, "\033[c");
	for (int i = 0; i < 20; i++)
		feed_write(feed, BACKLOG_OUTPUT, buffer_span(&queries));
	assert_in_range(feed_input(feed).length, 1, 1024 * 1024 + 100);
	buffer_finish(&queries);
	feed_release(feed);
}

TEST(only_the_latest_absent_clients_are_remembered)
{
	struct feed *feed = create(JOB_PROCESS);
	struct reader reader;
	char client[16];
	for (int i = 0; i <= 256; i++) {
		snprintf(client, sizeof(client), "%d", i);
		attach(&reader, feed, (struct subscription){client});
		subscriber_type(reader.subscriber, span_of("abc"));
		detach(&reader);
	}
	attach(&reader, feed, (struct subscription){"1"});
	assert_int_equal(subscriber_input_count(reader.subscriber), 3);
	detach(&reader);
	attach(&reader, feed, (struct subscription){"0"});
	assert_int_equal(subscriber_input_count(reader.subscriber), 0);
	detach(&reader);
	feed_release(feed);
}

TEST(a_cursor_works_on_its_own_feed_and_up_to_its_head)
{
	struct feed *feed = create(JOB_PROCESS), *other = create(JOB_PROCESS);
	write_text(feed, "abc");
	char cursor[CURSOR_MAX_LENGTH + 1];
	uint64_t position;
	struct error error;
	feed_cursor_format(feed, 3, cursor);
	assert_true(feed_cursor_parse(feed, cursor, &position, &error));
	assert_int_equal(position, 3);
	assert_false(feed_cursor_parse(other, cursor, &position, &error));
	assert_false(feed_cursor_parse(feed, "v1-", &position, &error));
	feed_cursor_format(feed, 4, cursor);
	assert_false(feed_cursor_parse(feed, cursor, &position, &error));
	feed_end(feed, (struct exit_status){0});
	assert_true(feed_cursor_parse(feed, cursor, &position, &error));
	feed_release(feed);
	feed_release(other);
}

static bool link_shows(struct feed *feed, uint64_t start, const char *text)
{
	struct reader reader;
	attach(&reader, feed, (struct subscription){.history = 100, .start = start});
	pull(&reader);
	bool shows = strstr(buffer_text(&reader.screen), text) != NULL;
	detach(&reader);
	return shows;
}

static void scroll_away(struct feed *feed, const char *text)
{
	write_text(feed, text);
	for (int i = 0; i < 30; i++)
		write_text(feed, "\r\n.");
}

TEST(a_taller_screen_brings_back_nothing_from_before_a_link)
{
	struct feed *feed = create(JOB_SESSION);
	scroll_away(feed, "secret");
	uint64_t start = feed_start_link(feed, 1000);
	scroll_away(feed, "lesson");
	feed_resize(feed, 80, 100);
	assert_true(link_shows(feed, 0, "secret"));
	assert_false(link_shows(feed, start, "secret"));
	assert_true(link_shows(feed, start, "lesson"));
	feed_release(feed);
}

TEST(a_link_whose_screen_is_gone_shows_less)
{
	struct feed *feed = create(JOB_SESSION);
	scroll_away(feed, "secret");
	uint64_t start = feed_start_link(feed, 1000);
	for (int links = 1; links < 5; links++) {
		scroll_away(feed, links == 1 ? "early" : "late");
		assert_true(link_shows(feed, start, "early"));
		feed_start_link(feed, 1000);
	}
	assert_false(link_shows(feed, start, "early"));
	assert_true(link_shows(feed, feed_head(feed), "."));
	assert_false(link_shows(feed, start, "late"));
	feed_release(feed);
}

TEST(a_link_whose_screen_is_gone_never_shows_what_a_program_covered)
{
	enum {
		EXPIRED,
		PUSHED_OUT,
		SHRUNK,
		CAUSES
	};
	for (int cause = 0; cause < CAUSES; cause++) {
		struct feed *feed = create(JOB_SESSION);
		write_text(feed, "secret\033[?1049h");
		uint64_t start = feed_start_link(feed, 1000);
		now_ms += cause == EXPIRED ? 1001 : 0;
		write_text(feed, "\033[?1049l");
		for (int links = 0; cause == PUSHED_OUT && links < 4; links++) {
			write_text(feed, ".");
			feed_start_link(feed, 1000);
		}
		if (cause == SHRUNK)
			feed_shrink(feed, 64 * 1024);
		assert_true(link_shows(feed, 0, "secret"));
		assert_false(link_shows(feed, start, "secret"));
		feed_release(feed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_client_holds_back_beyond_its_window_until_it_acknowledges),
		cmocka_unit_test(no_window_lets_a_client_fall_out_of_the_backlog),
		cmocka_unit_test(silence_counts_from_falling_behind_and_each_message_renews_it),
		cmocka_unit_test(a_client_that_was_given_up_on_gets_a_gap_with_the_latest_write),
		cmocka_unit_test(a_screen_taken_during_a_resize_has_the_new_size),
		cmocka_unit_test(
			a_dropped_client_holds_back_for_a_while_and_one_that_left_does_not),
		cmocka_unit_test(a_held_job_goes_on_as_soon_as_its_client_returns_and_catches_up),
		cmocka_unit_test(watchers_and_viewers_hold_nothing_back),
		cmocka_unit_test(a_viewer_can_neither_replace_a_presenter_nor_inflate_the_count),
		cmocka_unit_test(a_process_waits_for_a_connected_client_for_ever),
		cmocka_unit_test(a_stalled_client_loses_the_queries_to_the_feed),
		cmocka_unit_test(however_output_is_cut_each_query_reaches_one_answerer),
		cmocka_unit_test(an_unfinished_sequence_is_delivered_at_the_end),
		cmocka_unit_test(answers_that_are_never_read_are_bounded),
		cmocka_unit_test(only_the_latest_absent_clients_are_remembered),
		cmocka_unit_test(a_cursor_works_on_its_own_feed_and_up_to_its_head),
		cmocka_unit_test(a_taller_screen_brings_back_nothing_from_before_a_link),
		cmocka_unit_test(a_link_whose_screen_is_gone_shows_less),
		cmocka_unit_test(a_link_whose_screen_is_gone_never_shows_what_a_program_covered),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
