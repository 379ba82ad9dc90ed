#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"
#include "loop/child.h"

#define ARGV(...) ((const char *[]){__VA_ARGS__, NULL})

struct outcome {
	struct loop_fixture *fixture;
	bool done;
	int exit_code;
	char errors[64];
	struct error error;
};

static void on_done(void *context, const struct error *error, const struct child_result *result)
{
	struct outcome *outcome = context;
	outcome->done = true;
	if (error) {
		outcome->error = *error;
		return;
	}
	outcome->exit_code = result->exit_code;
	buffer_append_span(&outcome->fixture->received, result->output);
	snprintf(outcome->errors, sizeof(outcome->errors), "%s", result->errors.data);
}

/* What it printed is left in the fixture. */
static struct outcome run(struct loop_fixture *fixture, struct child_request request)
{
	struct outcome outcome = {.fixture = fixture};
	child_run(fixture->scope, &request, on_done, &outcome);
	assert_false(outcome.done);
	AWAIT(fixture->loop, outcome.done);
	return outcome;
}

TEST(arguments_stay_text_and_the_outputs_stay_apart)
{
	struct loop_fixture *fixture = *state;
	const char *script = "printf %s \"$1\"; printf oops >&2; exit 3";
	struct outcome outcome =
		run(fixture, (struct child_request){ARGV("sh", "-c", script, "sh", "$(id) ; *")});
	assert_string_equal(buffer_text(&fixture->received), "$(id) ; *");
	assert_string_equal(outcome.errors, "oops");
	assert_int_equal(outcome.exit_code, 3);
}

TEST(input_larger_than_a_pipe_arrives_whole)
{
	struct loop_fixture *fixture = *state;
	struct buffer input = {0};
	fill_with_noise(&input, 500 * 1000);
	run(fixture, (struct child_request){ARGV("cat"), .input = buffer_span(&input)});
	assert_int_equal(fixture->received.length, input.length);
	assert_memory_equal(fixture->received.data, input.data, input.length);

	struct child_request deaf = {ARGV("true"), .input = buffer_span(&input)};
	assert_int_equal(run(fixture, deaf).error.kind, ERROR_NONE);
	buffer_finish(&input);
}

TEST(a_signal_is_an_exit_code_and_sigpipe_is_not_inherited)
{
	struct child_request request = {ARGV("sh", "-c", "kill -PIPE $$")};
	assert_int_equal(run(*state, request).exit_code, 128 + 13);
}

TEST(a_missing_program_and_endless_output_are_errors)
{
	struct outcome missing = run(*state, (struct child_request){ARGV("/no/such/program")});
	assert_int_equal(missing.error.kind, ERROR_NOT_FOUND);
	assert_contains(missing.error.cause, "/no/such/program");
	assert_int_equal(run(*state, (struct child_request){ARGV("yes")}).error.kind, ERROR_LIMIT);
}

TEST(cancelling_ends_the_program)
{
	struct loop_fixture *fixture = *state;
	int lifeline[2];
	assert_int_equal(pipe(lifeline), 0);
	struct outcome outcome = {.fixture = fixture};
	child_run(fixture->scope, &(struct child_request){ARGV("sleep", "1000")}, on_done,
	          &outcome);
	close(lifeline[1]);
	struct pollfd hung_up = {.fd = lifeline[0]};
	assert_int_equal(poll(&hung_up, 1, 0), 0);
	scope_destroy(fixture->scope);
	AWAIT(fixture->loop, poll(&hung_up, 1, 0) == 1);
	assert_false(outcome.done);
	close(lifeline[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_LOOP(arguments_stay_text_and_the_outputs_stay_apart),
		ON_LOOP(input_larger_than_a_pipe_arrives_whole),
		ON_LOOP(a_signal_is_an_exit_code_and_sigpipe_is_not_inherited),
		ON_LOOP(a_missing_program_and_endless_output_are_errors),
		ON_LOOP(cancelling_ends_the_program),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
