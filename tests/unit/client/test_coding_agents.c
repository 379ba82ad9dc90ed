/*
 * Replays the recordings that tests/e2e/attention/test_coding_agents.py makes of real coding
 * agents. A marker gives the start of the one reason that must come before the next marker. After
 * a "?" it need not.
 */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "client/attachment/attachment.h"
#include "proto/asciicast.h"
#include "term/extract.h"
#include "world.h"

enum {
	NOTICED_WITHIN_MS = 2000,
	QUESTION_START_LENGTH = 15,
	READING_MS = 1000, /* that a person takes, and the script did not */
	LAST_WAIT_MS = 60000,
};

struct replay {
	struct world *world;
	struct fake_job *job;
	struct attachment *attachment;
	uint64_t time_ms;
	char expected[JOB_ALERT_SIZE];
	uint64_t shown_ms; /* when the expected question came on screen, or 0 */
	bool is_optional;
	int markers, alerts;
};

static void on_alert(void *context, const struct attention *attention)
{
	struct replay *replay = context;
	if (++replay->alerts != replay->markers ||
	    !span_starts_with(span_of(attention->reason), replay->expected))
		fail_msg("\"%s\" came, awaiting \"%s\"", attention->reason, replay->expected);
	if (attention->asks)
		assert_in_range(loop_now(replay->world->loop) - replay->shown_ms, 0,
		                NOTICED_WITHIN_MS);
}

static void on_header(void *context, const struct cast_header *header)
{
	static const struct attachment_callbacks callbacks = {.alert = on_alert};
	struct replay *replay = context;
	struct attachment_options options = {ref_of(replay->job), .cols = header->cols,
	                                     .rows = header->rows};
	replay->attachment = attachment_open(replay->world->client, &options, &callbacks, replay);
	loop_advance(replay->world->loop, 2000);
}

static void look_for_question(struct replay *replay)
{
	const struct terminal *terminal = attachment_terminal(replay->attachment);
	int64_t top = terminal_screen_line(terminal);
	struct buffer screen = {0};
	extract_text(terminal, (struct range){{top, 0}, {top + terminal_rows(terminal), 0}}, 0,
	             &screen);
	if (!memmem(buffer_text(&screen), screen.length, replay->expected, QUESTION_START_LENGTH))
		replay->shown_ms = 0;
	else if (!replay->shown_ms)
		replay->shown_ms = loop_now(replay->world->loop);
	buffer_finish(&screen);
}

static void on_event(void *context, const struct cast_event *event)
{
	struct replay *replay = context;
	loop_advance(replay->world->loop, event->time_ms - replay->time_ms);
	replay->time_ms = event->time_ms;
	char *text = xstrndup(event->text.data, event->text.length);
	if (event->kind == CAST_OUTPUT) {
		fake_print(replay->job, text);
		loop_settle(replay->world->loop);
		look_for_question(replay);
	} else if (event->kind == CAST_INPUT) {
		loop_advance(replay->world->loop, READING_MS);
		attachment_type(replay->attachment, event->text);
		loop_advance(replay->world->loop, 0);
		assert_int_not_equal(attachment_attention(replay->attachment)->state,
		                     ATTENTION_NEEDED);
	} else if (event->kind == CAST_MARKER) {
		if (replay->is_optional)
			replay->alerts = replay->markers;
		if (replay->alerts != replay->markers++)
			fail_msg("\"%s\" never came", replay->expected);
		replay->is_optional = span_starts_with(event->text, "?");
		text_copy_printable(replay->expected, sizeof(replay->expected),
		                    span_after(event->text, replay->is_optional));
		replay->shown_ms = 0;
	}
	free(text);
}

static void check_recording(struct world *world, const char *name, int alerts)
{
	static const struct cast_callbacks callbacks = {on_header, on_event};
	struct replay replay = {world, fake_add_job(world->local, name, JOB_SESSION, "run")};
	struct cast_reader reader = {&callbacks, &replay};
	struct buffer file = {0};
	struct error error;
	char *path = xasprintf("%s/%s.cast", RECORDINGS, name);
	assert_true(file_read(path, 1 << 20, &file, &error) &&
	            cast_read(&reader, buffer_span(&file), &error));
	loop_advance(world->loop, LAST_WAIT_MS);
	assert_int_equal(replay.alerts, alerts);
	attachment_destroy(replay.attachment);
	cast_reader_finish(&reader);
	buffer_finish(&file);
	free(path);
}

TEST(claude_s_prompts_and_turns_are_noticed)
{
	check_recording(*state, "claude", 9);
}

TEST(codex_s_prompts_and_turns_are_noticed)
{
	check_recording(*state, "codex", 5);
}

TEST(opencode_s_prompts_and_turns_are_noticed)
{
	check_recording(*state, "opencode", 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(claude_s_prompts_and_turns_are_noticed),
		WORLD_TEST(codex_s_prompts_and_turns_are_noticed),
		WORLD_TEST(opencode_s_prompts_and_turns_are_noticed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
