#include "feed/past.h"
#include "proto/asciicast.h"
#include "support/unit.h"
#include "term/snapshot.h"

static uint64_t now_ms = 1000;

static uint64_t manual_clock(void)
{
	return now_ms;
}

static void ignore(void *context)
{
}

static struct feed *create(void)
{
	static const struct feed_callbacks callbacks = {.changed = ignore};
	const struct feed_options options = {JOB_SESSION, 40, 6, 0, FEED_MIN_BACKLOG, manual_clock};
	return feed_create(&options, &callbacks, NULL);
}

struct player {
	struct terminal *terminal;
	uint64_t duration_ms;
	struct buffer timeline;
};

static void on_header(void *context, const struct cast_header *header)
{
	struct player *player = context;
	player->terminal = terminal_create(header->cols, header->rows, 0, NULL, NULL);
	player->duration_ms = header->duration_ms;
}

static void on_event(void *context, const struct cast_event *event)
{
	struct player *player = context;
	buffer_printf(&player->timeline, "%c%d ", event->kind, (int)event->time_ms);
	if (event->kind == CAST_RESIZE)
		terminal_resize(player->terminal, event->cols, event->rows);
	else
		terminal_write(player->terminal, event->text);
}

/* Releases the feed first, which the recording must not need. */
static void play(struct feed *feed, uint64_t before_ms, struct player *player)
{
	static const struct cast_callbacks callbacks = {on_header, on_event};
	struct past *past = past_create(feed, before_ms);
	feed_release(feed);
	struct buffer file = {0};
	while (past_write(past, &file))
		continue;
	past_destroy(past);

	struct cast_reader reader = {&callbacks, player};
	struct error error;
	assert_true(cast_read(&reader, buffer_span(&file), &error) &&
	            cast_read_end(&reader, &error));
	cast_reader_finish(&reader);
	buffer_finish(&file);
}

static void player_finish(struct player *player)
{
	terminal_destroy(player->terminal);
	buffer_finish(&player->timeline);
}

TEST(times_count_from_the_first_event_and_the_young_are_left_out)
{
	struct feed *feed = create();
	now_ms += 5000;
	feed_write(feed, BACKLOG_OUTPUT, span_of("a"));
	now_ms += 250;
	feed_resize(feed, 20, 5);
	now_ms += 250;
	feed_write(feed, BACKLOG_OUTPUT, span_of("b"));
	now_ms += 500;
	feed_write(feed, BACKLOG_OUTPUT, span_of("young"));
	now_ms += 1000;
	struct player player = {0};
	play(feed, 1200, &player);
	assert_string_equal(buffer_text(&player.timeline), "o0 r250 o500 ");
	assert_int_equal(player.duration_ms, 2000);
	assert_int_equal(terminal_cols(player.terminal), 20);
	player_finish(&player);
}

static void check_after_wrapping(int writes, int padding)
{
	struct feed *feed = create();
	struct terminal *live = terminal_create(40, 6, 0, NULL, NULL);
	struct buffer bytes = {0};
	for (int i = 0; i < writes; i++, now_ms += 20) {
		buffer_truncate(&bytes, 0);
		if (i == 0)
			buffer_append_text(&bytes, "a heading\033[?2004h\033[2;6r\033[6H\033[3");
		else
			buffer_printf(&bytes, "%dm%*d é\r\n\033[3", i % 8, padding, i);
		feed_write(feed, BACKLOG_OUTPUT, buffer_span(&bytes));
		terminal_write(live, buffer_span(&bytes));
	}
	struct player player = {0};
	play(feed, 0, &player);
	assert_true(player.duration_ms < (uint64_t)writes * 20);

	struct buffer played = {0};
	buffer_truncate(&bytes, 0);
	terminal_snapshot(live, 0, &bytes);
	terminal_snapshot(player.terminal, 0, &played);
	assert_string_equal(buffer_text(&played), buffer_text(&bytes));
	buffer_finish(&played);
	buffer_finish(&bytes);
	terminal_destroy(live);
	player_finish(&player);
}

TEST(once_the_start_is_gone_the_past_still_ends_in_the_live_screen)
{
	check_after_wrapping(700, 1000);
	check_after_wrapping(9000, 1); /* here the labels run out, and not the bytes */
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_count_from_the_first_event_and_the_young_are_left_out),
		cmocka_unit_test(once_the_start_is_gone_the_past_still_ends_in_the_live_screen),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
