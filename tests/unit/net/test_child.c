#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "harness.h"
#include "loop/child.h"

#define ARGV(...) ((const char *[]){__VA_ARGS__, NULL})

struct outcome {
	struct harness *harness;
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
	buffer_append_span(&outcome->harness->received, result->output);
	snprintf(outcome->errors, sizeof(outcome->errors), "%s", result->errors.data);
}

/* What it printed is left in the harness. */
static struct outcome run(struct harness *harness, struct child_request request)
{
	struct outcome outcome = {.harness = harness};
	child_run(harness->scope, &request, on_done, &outcome);
	assert_false(outcome.done);
	AWAIT(harness->loop, outcome.done);
	return outcome;
}

TEST(arguments_stay_text_and_the_outputs_stay_apart)
{
	struct harness *harness = *state;
	const char *script = "printf %s \"$1\"; printf oops >&2; exit 3";
	struct outcome outcome =
		run(harness, (struct child_request){ARGV("sh", "-c", script, "sh", "$(id) ; *")});
	assert_string_equal(buffer_text(&harness->received), "$(id) ; *");
	assert_string_equal(outcome.errors, "oops");
	assert_int_equal(outcome.exit_code, 3);
}

TEST(input_larger_than_a_pipe_arrives_whole)
{
	struct harness *harness = *state;
	struct buffer input = {0};
	harness_fill(&input, 500 * 1000);
	run(harness, (struct child_request){ARGV("cat"), .input = buffer_span(&input)});
	assert_int_equal(harness->received.length, input.length);
	assert_memory_equal(harness->received.data, input.data, input.length);

	struct child_request deaf = {ARGV("true"), .input = buffer_span(&input)};
	assert_int_equal(run(harness, deaf).error.kind, ERROR_NONE);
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
	struct harness *harness = *state;
	int lifeline[2];
	assert_int_equal(pipe(lifeline), 0);
	struct outcome outcome = {.harness = harness};
	child_run(harness->scope, &(struct child_request){ARGV("sleep", "1000")}, on_done,
	          &outcome);
	close(lifeline[1]);
	struct pollfd hung_up = {.fd = lifeline[0]};
	assert_int_equal(poll(&hung_up, 1, 0), 0);
	scope_destroy(harness->scope);
	AWAIT(harness->loop, poll(&hung_up, 1, 0) == 1);
	assert_false(outcome.done);
	close(lifeline[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_TCP(arguments_stay_text_and_the_outputs_stay_apart),
		ON_TCP(input_larger_than_a_pipe_arrives_whole),
		ON_TCP(a_signal_is_an_exit_code_and_sigpipe_is_not_inherited),
		ON_TCP(a_missing_program_and_endless_output_are_errors),
		ON_TCP(cancelling_ends_the_program),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
