#include <string.h>

#include "client/attachment/attachment.h"
#include "client/attention/alerts.h"
#include "client/inventory/inventory.h"
#include "world.h"

#define PROMPT "\033]133;A\a$ "
#define DIALOG \
	"\033[?25l\033[H\033[2J╭────╮\r\n│ Do you want to proceed?  │\r\n│ ❯ 1. Yes │\r\n│   2. " \
	"No │\r\n╰────╯\r\nesc to cancel"

struct watched {
	struct world *world;
	struct attachment *attachment;
	struct fake_job *job;
	int alerts;
};

static void on_alert(void *context, const struct attention *attention)
{
	((struct watched *)context)->alerts++;
}

static void release(void *context)
{
	attachment_destroy(((struct watched *)context)->attachment);
}

static struct watched *watch(struct world *world, const char *replay)
{
	static const struct attachment_callbacks callbacks = {.alert = on_alert};
	struct watched *watched = scope_alloc(world->scope, sizeof(*watched));
	scope_on_destroy(world->scope, release, watched);
	watched->world = world;
	watched->job = fake_add_job(world->local, "web", JOB_SESSION, "1");
	fake_print(watched->job, replay);
	struct attachment_options options = {.job = ref_of(watched->job)};
	watched->attachment = attachment_open(world->client, &options, &callbacks, watched);
	loop_advance(world->loop, 2000);
	return watched;
}

static enum attention_state state_of(const struct watched *watched)
{
	return attachment_attention(watched->attachment)->state;
}

/* Returns the state two seconds later. */
static enum attention_state print(struct watched *watched, const char *output)
{
	fake_print(watched->job, output);
	loop_advance(watched->world->loop, 2000);
	return state_of(watched);
}

TEST(output_is_work_and_silence_is_quiet_without_an_alert)
{
	struct watched *watched = watch(*state, "");
	assert_int_equal(state_of(watched), ATTENTION_QUIET);
	assert_int_equal(print(watched, "compiling\r\n"), ATTENTION_WORKING);
	loop_advance(watched->world->loop, 5000);
	assert_int_equal(state_of(watched), ATTENTION_QUIET);
	fake_exit(watched->job, 0);
	loop_settle(watched->world->loop);
	assert_int_equal(state_of(watched), ATTENTION_EXITED);
	assert_int_equal(watched->alerts, 0);
}

TEST(a_spinner_is_work_and_a_blinking_cursor_is_not_and_neither_alerts)
{
	struct watched *watched = watch(*state, "thinking ");
	for (int i = 0; i < 20; i++)
		assert_int_equal(print(watched, i % 2 ? "\b|" : "\b-"), ATTENTION_WORKING);
	for (int i = 0; i < 20; i++)
		print(watched, i % 2 ? "\033[?25h \b" : "\033[?25l\033[7m \033[m\b");
	assert_int_equal(state_of(watched), ATTENTION_QUIET);
	assert_int_equal(watched->alerts, 0);
}

TEST(open_questions_are_told_from_answered_ones_and_from_other_text)
{
	static const struct {
		const char *screen;
		bool open;
	} cases[] = {
		{"Do you want to continue? [Y/n] ", true},
		{"Ok to proceed? (y) ", true},
		{"Overwrite a.txt (y/N)? ", true},
		{"continue connecting (yes/no/[fingerprint])? ", true},
		{"Add it to the chat? (Y)es/(N)o/(D)on't ask again [Yes]: ", true},
		{"[sudo] password for me: ", true},
		{"Shall I deploy?\r\n  1. Yes\r\n  2) No\r\nChoice: ", true},
		{"Press Enter to continue\r\n", true},
		{DIALOG, true},
		{"Do you want to continue? [Y/n] y\r\n", false},
		{"Do you want to proceed?\r\ndone\r\n", false},
		{"Do you want to proceed?\r\n$ ", false},
		{"Do you want to proceed?\r\n❯ ", false},
		{PROMPT "echo [y/n]", false},
		{"why is the build slow?\r\n", false},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct watched *watched = watch(*state, cases[i].screen);
		if ((state_of(watched) == ATTENTION_NEEDED) != cases[i].open)
			fail_msg("misjudged: %s", cases[i].screen);
		assert_int_equal(watched->alerts, 0); /* it was a replay */
	}
}

TEST(a_dialog_that_is_repainted_alerts_once_and_stays_until_answered)
{
	struct watched *watched = watch(*state, "");
	for (int i = 0; i < 10; i++)
		assert_int_equal(print(watched, DIALOG), ATTENTION_NEEDED);
	attachment_acknowledge(watched->attachment);
	assert_int_equal(print(watched, ""), ATTENTION_NEEDED);
	assert_string_equal(attachment_attention(watched->attachment)->reason,
	                    "Do you want to proceed?");
	assert_int_equal(print(watched, "\033[2Jediting"), ATTENTION_WORKING);
	assert_int_equal(watched->alerts, 1);
}

TEST(a_question_at_the_end_of_a_flood_is_found)
{
	struct watched *watched = watch(*state, "");
	for (int i = 0; i < 100; i++)
		fake_print(watched->job, "line\r\n");
	assert_int_equal(print(watched, "Proceed? "), ATTENTION_NEEDED);
	assert_int_equal(watched->alerts, 1);
}

TEST(the_config_adds_questions_and_can_drop_the_usual_ones)
{
	world_configure(*state,
	                "[attention]\nquestions = 'your move|tu turno'\nusual-questions = off\n");
	assert_int_equal(state_of(watch(*state, "Your move")), ATTENTION_NEEDED);
	assert_int_equal(state_of(watch(*state, "your file")), ATTENTION_QUIET);
	assert_int_equal(state_of(watch(*state, "Proceed? ")), ATTENTION_QUIET);

	world_configure(*state, "[attention]\nquestions = (\n");
	assert_contains(client_config(((struct world *)*state)->client)->problems[0].text,
	                "config:2");
}

TEST(a_bell_or_notification_calls_until_seen_unless_a_key_caused_it)
{
	struct watched *watched = watch(*state, "\a");
	assert_int_equal(state_of(watched), ATTENTION_QUIET);
	attachment_type(watched->attachment, span_of("\t"));
	assert_int_equal(print(watched, "\a"), ATTENTION_QUIET);
	assert_int_equal(print(watched, "\a"), ATTENTION_NEEDED);
	attachment_acknowledge(watched->attachment);
	assert_int_equal(print(watched, ""), ATTENTION_QUIET);

	print(watched, "\033]777;notify;Agent;needs a key\a\a");
	assert_string_equal(attachment_attention(watched->attachment)->reason,
	                    "Agent: needs a key");
	assert_int_equal(watched->alerts, 2);
}

TEST(a_marked_prompt_is_quiet_and_calls_after_a_long_command)
{
	struct watched *watched = watch(*state, PROMPT);
	assert_int_equal(print(watched, "ls\r\n\033]133;C\a"), ATTENTION_WORKING);
	assert_int_equal(print(watched, "a b\r\n" PROMPT), ATTENTION_QUIET);
	print(watched, "make\r\n\033]133;C\a");
	loop_advance(watched->world->loop, 60000);
	assert_int_equal(print(watched, "done\r\n" PROMPT), ATTENTION_NEEDED);
	assert_contains(attachment_attention(watched->attachment)->reason, "finished after 1m");
}

TEST(a_quoted_question_beside_a_spinner_raises_nothing_and_the_turn_s_end_does)
{
	struct watched *watched = watch(*state, "\033[?1004h\033[?25l");
	attachment_type(watched->attachment, span_of("explain\r"));
	fake_print(watched->job, "It prints\r\nDo you want to proceed? [y/N]\r\n");
	for (int i = 0; i < 20; i++) {
		fake_print(watched->job, i % 2 ? "\r|" : "\r-");
		loop_advance(watched->world->loop, 1000);
	}
	assert_int_equal(watched->alerts, 0);
	fake_print(watched->job, "\r──────\r\n❯ \r\n──────");
	loop_advance(watched->world->loop, 60000);
	assert_string_equal(attachment_attention(watched->attachment)->reason, "finished its turn");
	assert_int_equal(watched->alerts, 1);
}

TEST(a_program_that_pauses_has_not_finished_a_turn)
{
	struct watched *build = watch(*state, ""), *agent = watch(*state, "\033[?1004h");
	for (int i = 0; i < 10; i++) {
		fake_print(build->job, "compiling\r\n");
		fake_print(agent->job, i % 2 ? "\r| esc to interrupt" : "\r- esc to interrupt");
		loop_advance(build->world->loop, 500);
	}
	loop_advance(build->world->loop, 60000);
	assert_int_equal(build->alerts + agent->alerts, 0);
	print(agent, "\r\033[KDone.");
	assert_int_equal(print(agent, ""), ATTENTION_NEEDED);
}

TEST(the_same_question_alerts_again_after_an_answer_and_not_after_an_arrow)
{
	struct watched *watched = watch(*state, "");
	print(watched, DIALOG);
	attachment_type(watched->attachment, span_of("\033[B"));
	assert_int_equal(print(watched, DIALOG), ATTENTION_NEEDED);
	assert_int_equal(watched->alerts, 1);
	attachment_type(watched->attachment, span_of("\r"));
	loop_advance(watched->world->loop, 10);
	assert_int_not_equal(state_of(watched), ATTENTION_NEEDED);
	assert_int_equal(print(watched, DIALOG), ATTENTION_NEEDED);
	assert_int_equal(watched->alerts, 2);
}

static void count_change(void *context)
{
	++*(int *)context;
}

TEST(a_listing_s_activity_are_judged_and_keep_their_start)
{
	struct world *world = *state;
	int changes = 0;
	struct fake_job *job = fake_add_job(world->local, "web", JOB_SESSION, "1");
	struct job_ref ref = ref_of(job);
	job->job.activity.known = true;
	struct inventory *inventory = inventory_create(world->client, count_change, &changes);
	inventory_watch(inventory, &ref.sandbox, 1);
	loop_settle(world->loop);
	assert_int_equal(inventory_attention(inventory, &ref).state, ATTENTION_WORKING);

	changes = 0;
	strv_push(&job->job.activity.asking, "Proceed?");
	loop_advance(world->loop, 2000);
	struct attention first = inventory_attention(inventory, &ref);
	loop_advance(world->loop, 20000);
	assert_int_equal(first.state, ATTENTION_NEEDED);
	assert_int_equal(inventory_attention(inventory, &ref).since_ms, first.since_ms);
	assert_int_equal(changes, 1);
	inventory_destroy(inventory);
}

static void log_alert(void *context, const char *title, const char *body)
{
	buffer_printf(context, "%s: %s\n", title, body);
}

TEST(alerts_beyond_the_limit_are_named_in_one_more)
{
	struct world *world = *state;
	struct buffer shown = {0};
	struct alerts *alerts = alerts_create(world->client, log_alert, &shown);
	for (const char *name = "aabcdc"; *name; name++)
		alerts_raise(alerts, (char[]){*name, '\0'}, name);
	assert_true(alerts_are_pending(alerts));
	loop_advance(world->loop, 10000);
	alerts_raise(alerts, "a", "\033?");
	assert_string_equal(
		buffer_text(&shown),
		"a: aabcdc\na: abcdc\nb: bcdc\n2 more need attention: c: c; d: dc\na: \\x1b?\n");
	alerts_destroy(alerts);
	buffer_finish(&shown);
}

static void on_failure_shown(void *context, const char *title, const char *body)
{
	*(bool *)context = true;
}

/* The command fails, and so is heard of, only if it got the text as one untouched argument. */
TEST(the_configured_command_gets_the_text_as_one_argument)
{
	struct world *world = *state;
	bool failed = false;
	world_configure(world, "[attention]\ncommand = test 'web/a: $(x) `y`' !=\n");
	struct alerts *alerts = alerts_create(world->client, on_failure_shown, &failed);
	alerts_raise(alerts, "web/a", "$(x) `y`");
	assert_false(failed);
	while (!failed)
		loop_run_once(world->loop);
	alerts_destroy(alerts);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(output_is_work_and_silence_is_quiet_without_an_alert),
		WORLD_TEST(a_spinner_is_work_and_a_blinking_cursor_is_not_and_neither_alerts),
		WORLD_TEST(open_questions_are_told_from_answered_ones_and_from_other_text),
		WORLD_TEST(a_dialog_that_is_repainted_alerts_once_and_stays_until_answered),
		WORLD_TEST(a_question_at_the_end_of_a_flood_is_found),
		WORLD_TEST(the_config_adds_questions_and_can_drop_the_usual_ones),
		WORLD_TEST(a_bell_or_notification_calls_until_seen_unless_a_key_caused_it),
		WORLD_TEST(a_marked_prompt_is_quiet_and_calls_after_a_long_command),
		WORLD_TEST(
			a_quoted_question_beside_a_spinner_raises_nothing_and_the_turn_s_end_does),
		WORLD_TEST(a_program_that_pauses_has_not_finished_a_turn),
		WORLD_TEST(the_same_question_alerts_again_after_an_answer_and_not_after_an_arrow),
		WORLD_TEST(a_listing_s_activity_are_judged_and_keep_their_start),
		WORLD_TEST(alerts_beyond_the_limit_are_named_in_one_more),
		WORLD_TEST(the_configured_command_gets_the_text_as_one_argument),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
