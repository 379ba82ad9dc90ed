#include "client/script/script.h"
#include "client/script/sighting.h"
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
		bool seen = false;
		for (struct span rest = buffer_span(&output); rest.length > 0 && !seen;) {
			struct span piece = span_first(rest, 1 + rng_below(&seed, 60));
			seen = sighting_write(search, terminal, piece);
			rest = span_after(rest, piece.length);
		}
		assert_int_equal(seen, shown);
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
		WORLD_TEST(text_is_seen_whatever_surrounds_it_and_however_it_is_split),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
