#include <string.h>

#include "proto/job.h"
#include "support/mutate.h"

static const char recorded[] =
	"{\"id\":\"dbeccd05-192e\",\"pid\":7,\"command\":[\"sh\",\"-c\",\"exit 3\"],"
	"\"cwd\":\"/workspace\",\"startedAt\":\"2026-12-25T09:09:25.801Z\",\"state\":\"exited\","
	"\"exit\":{\"code\":3,\"timedOut\":false},\"endedAt\":\"2026-12-25T09:09:26.008Z\"}";

static bool parse(const char *text, struct job *job)
{
	struct error error;
	json_t *snapshot = json_parse(span_of(text));
	bool valid = job_from_json(snapshot, JOB_PROCESS, job, &error);
	json_decref(snapshot);
	return valid;
}

TEST(a_recorded_status_is_read_and_written_back)
{
	struct job job;
	assert_true(parse(recorded, &job));
	assert_true(job.exited && job.exit.code == 3 && job.pid == 7 && job.command.count == 3);
	assert_int_equal(job.ended_ms - job.started_ms, 207);
	json_t *written = job_to_json(&job, false);
	json_t *original = json_parse(span_of(recorded));
	assert_true(json_equal(written, original));
	json_decref(written);
	json_decref(original);
	job_finish(&job);
}

TEST(an_id_that_would_change_a_route_is_refused)
{
	struct job job;
	assert_false(parse("{\"id\":\"..\",\"state\":\"running\"}", &job));
	assert_false(parse("{\"id\":\"a/kill?\",\"state\":\"running\"}", &job));
}

TEST(wrong_types_and_unsafe_names_read_as_unknown)
{
	struct job job;
	assert_true(parse("{\"id\":\"a\",\"state\":\"error\",\"pid\":-1,\"name\":\"\\u001bc\","
	                  "\"command\":[\"a\",1],\"exit\":\"no\"}",
	                  &job));
	assert_true(job.exited && job.exit.code == -1 && job.pid == 0 && job.command.count == 0);
	assert_string_equal(job.name, "");
	job_finish(&job);
}

TEST(no_damaged_status_gives_an_unsafe_id)
{
	uint64_t seed = 6;
	struct buffer text = {0};
	for (int round = 0; round < 3000; round++) {
		mutate(&text, recorded, &seed);
		struct job job;
		if (parse(buffer_text(&text), &job)) {
			assert_null(strpbrk(job.id, "/?#%: \"\\"));
			job_finish(&job);
		}
	}
	buffer_finish(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_recorded_status_is_read_and_written_back),
		cmocka_unit_test(an_id_that_would_change_a_route_is_refused),
		cmocka_unit_test(wrong_types_and_unsafe_names_read_as_unknown),
		cmocka_unit_test(no_damaged_status_gives_an_unsafe_id),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
