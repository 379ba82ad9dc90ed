#include "client/script/script.h"
#include "client/script/text_watch.h"
#include "world.h"

struct result {
	bool ended;
	enum error_kind failure;
};

static void on_sent(void *context, const struct error *error)
{
	*(struct result *)context = (struct result){true, error ? error->kind : ERROR_NONE};
}

static void on_held(void *context, const struct error *error, struct exit_status status)
{
	on_sent(context, error);
}

TEST(idleness_counts_from_the_last_output_and_only_on_a_live_link)
{
	struct world *world = *state;
	struct fake_job *job = fake_add_job(world->local, "web", JOB_SESSION, "job");
	struct job_ref ref = ref_of(job);
	struct result result = {0};
	script_wait(world->client, world->scope, &ref, &(struct condition){.idle_ms = 1000},
	            on_held, &result);
	loop_advance(world->loop, 900);
	fake_print(job, "x");
	loop_advance(world->loop, 900);
	assert_false(result.ended);

	error_set(&world->local->failure, ERROR_NETWORK, "down");
	fake_cut(world->local);
	loop_advance(world->loop, 60000);
	assert_false(result.ended);
	world->local->failure.kind = ERROR_NONE;
	loop_advance(world->loop, 60000);
	assert_true(result.ended);
	assert_int_equal(result.failure, ERROR_NONE);
	assert_int_equal(job->resizes + (int)job->input.length, 0);
}

TEST(sending_succeeds_only_once_the_input_has_arrived)
{
	struct world *world = *state;
	struct fake_job *job = fake_add_job(world->bridge, "web", JOB_SESSION, "job");
	struct job_ref ref = ref_of(job);
	struct result result = {0};
	world->bridge->withholds_acks = true;
	fake_print(job, "\033[6n");
	script_send(world->client, world->scope, &ref, &(struct typing){"text"}, on_sent, &result);
	loop_advance(world->loop, 100);
	assert_false(result.ended);
	fake_cut(world->bridge);
	loop_advance(world->loop, 100);
	assert_int_equal(result.failure, ERROR_NETWORK);
	assert_string_equal(buffer_text(&job->input), "text");
}

TEST(sending_gives_up_on_a_link_that_stays_down)
{
	struct world *world = *state;
	struct job_ref ref = ref_of(fake_add_job(world->local, "web", JOB_SESSION, "job"));
	struct result result = {0};
	error_set(&world->local->failure, ERROR_NETWORK, "down");
	script_send(world->client, world->scope, &ref, &(struct typing){"text"}, on_sent, &result);
	loop_advance(world->loop, 30000);
	assert_int_equal(result.failure, ERROR_NETWORK);
}

static void append_noise(struct buffer *output, uint64_t *seed)
{
	static const char *const noise[] = {
		"\r",        "\n",      "\r\n",      "\b\b",        "\033[2J",
		"\033[H",    "\033[1K", "\033[3J",   "\033[?1049h", "\033[?1049l",
		"\033[2;4r", "\033c",   "\033[9;9H", "need-ie ",
	};
	for (size_t count = rng_below(seed, 12); count > 0; count--)
		buffer_append_text(output, noise[rng_below(seed, COUNT_OF(noise))]);
}

static bool run_watch(struct text_watch *watch)
{
	enum search_result result;
	while ((result = text_watch_step(watch)) == SEARCH_UNFINISHED)
		continue;
	return result == SEARCH_FOUND;
}

/* Watches START, `count` times `filler`, and `ending`. Returns whether it saw a match.
 */
static bool watch_long_line(const char *filler, int count, const char *ending)
{
	struct text_watch watch = {search_create("START.*END", SEARCH_REGEX, &(struct error){0}),
	                           terminal_create(80, 24, 50000, NULL, NULL)};
	text_watch_write(&watch, span_of("START"));
	for (int i = 0; i < count; i++)
		text_watch_write(&watch, span_of(filler));
	text_watch_write(&watch, span_of(ending));
	bool seen = run_watch(&watch);
	if (!seen) {
		text_watch_settle(&watch);
		seen = run_watch(&watch);
	}
	search_destroy(watch.search);
	terminal_destroy(watch.terminal);
	text_watch_finish(&watch);
	return seen;
}

TEST(a_match_of_any_length_is_seen_in_one_line)
{
	for (int count = 3000; count < 1000000; count *= 3) {
		assert_true(watch_long_line("x", count, "END"));
		assert_true(watch_long_line("é", count, "END\r\n\033[2J\033[3J"));
		assert_false(watch_long_line("x", count, "\r\nEND"));
	}
	assert_true(watch_long_line("x", 9000, "END\033[2K\033[2J\033[3J"));
}

TEST(a_growing_line_is_scanned_only_as_often_as_it_grows_by_half)
{
	struct text_watch watch = {search_create("x.*END", SEARCH_REGEX, &(struct error){0}),
	                           terminal_create(80, 24, 50000, NULL, NULL)};
	char piece[1024];
	snprintf(piece, sizeof(piece), "%1000s\033[K", "x");
	size_t scanned = 0;
	for (int i = 0; i < 1000; i++) {
		size_t before = watch.cells_in_last_scan;
		text_watch_write(&watch, span_of(piece));
		assert_false(run_watch(&watch));
		scanned += watch.cells_in_last_scan != before ? watch.cells_in_last_scan : 0;
	}
	assert_in_range(scanned, 1000 * 1000, 4 * 1000 * 1000);
	search_destroy(watch.search);
	terminal_destroy(watch.terminal);
	text_watch_finish(&watch);
}

TEST(text_is_seen_whatever_surrounds_it_and_however_it_is_split)
{
	struct error error;
	struct search *search = search_create("needle", SEARCH_REGEX, &error);
	uint64_t seed = 7;
	for (int round = 0; round < 400; round++) {
		bool shown = round % 4 != 0;
		struct buffer output = {0};
		append_noise(&output, &seed);
		buffer_append_text(&output, shown ? "\033[r\r\033[Jnee\033[1mdle" : "");
		append_noise(&output, &seed);
		struct terminal *terminal = terminal_create(4 + round % 20, 5, 10, NULL, NULL);
		struct text_watch watch = {search, terminal};
		bool seen = false;
		for (struct span rest = buffer_span(&output); rest.length > 0 && !seen;) {
			struct span piece = span_first(rest, 1 + rng_below(&seed, 60));
			text_watch_write(&watch, piece);
			seen = run_watch(&watch);
			rest = span_after(rest, piece.length);
		}
		assert_int_equal(seen, shown);
		text_watch_finish(&watch);
		terminal_destroy(terminal);
		buffer_finish(&output);
	}
	search_destroy(search);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(idleness_counts_from_the_last_output_and_only_on_a_live_link),
		WORLD_TEST(sending_succeeds_only_once_the_input_has_arrived),
		WORLD_TEST(sending_gives_up_on_a_link_that_stays_down),
		WORLD_TEST(a_match_of_any_length_is_seen_in_one_line),
		WORLD_TEST(a_growing_line_is_scanned_only_as_often_as_it_grows_by_half),
		WORLD_TEST(text_is_seen_whatever_surrounds_it_and_however_it_is_split),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
