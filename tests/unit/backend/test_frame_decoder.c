#include <stdio.h>
#include <string.h>

#include "backend/wire/frame_decoder.h"
#include "support/unit.h"

/* What a link's owner would keep: the events as text, and the latest resume point. */
struct decoded {
	struct frame_decoder decoder;
	struct buffer seen;
	char resume[CURSOR_MAX_LENGTH + 1];
	bool closed;
};

static bool note(void *context, const struct link_event *event)
{
	static const char *const marks[] = {
		[LINK_GAP] = "<gap>",   [LINK_SCREEN] = "<screen>", [LINK_LIVE] = "<live>",
		[LINK_EXIT] = "<exit>", [LINK_CLOSED] = NULL,
	};
	static const char *const endings[] = {
		[LINK_FINISHED] = "finished",
		[LINK_RESUME_REFUSED] = "refused",
		[LINK_FAILED] = "failed",
	};
	struct decoded *owner = context;
	assert_false(owner->closed);
	if (event->resume)
		snprintf(owner->resume, sizeof(owner->resume), "%s", event->resume);
	if (event->kind == LINK_OUTPUT && event->bytes.length > 0)
		buffer_printf(&owner->seen, "%s%.*s", event->is_stderr ? "2>" : "",
		              (int)event->bytes.length, event->bytes.data);
	else if (event->kind == LINK_CLOSED)
		buffer_printf(&owner->seen, "<%s>", endings[event->ending]);
	else if (marks[event->kind])
		buffer_append_text(&owner->seen, marks[event->kind]);
	owner->closed = event->kind == LINK_CLOSED;
	return !owner->closed;
}

static bool note_answer(void *context, const struct frame *answer)
{
	buffer_append_text(&((struct decoded *)context)->seen, "<answer>");
	return true;
}

static void reconnect(struct decoded *owner)
{
	frame_decoder_finish(&owner->decoder);
	owner->decoder = (struct frame_decoder){.sink = note,
	                                        .answered = note_answer,
	                                        .context = owner,
	                                        .resuming = owner->resume[0]};
	owner->closed = false;
}

/* One that starts with a brace is text, with ' for ". Any other is a piece of binary. */
static void feed(struct decoded *owner, const char *message)
{
	char text[256];
	snprintf(text, sizeof(text), "%s", message);
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	if (!owner->closed && text[0] == '{')
		frame_decoder_text(&owner->decoder, span_of(text));
	else if (!owner->closed)
		frame_decoder_binary(&owner->decoder, span_of(text), true);
}

static void finish(struct decoded *owner)
{
	frame_decoder_finish(&owner->decoder);
	buffer_finish(&owner->seen);
}

static void check(const char *resume, const char *const *messages, const char *seen,
                  const char *resume_after)
{
	struct decoded owner = {0};
	snprintf(owner.resume, sizeof(owner.resume), "%s", resume);
	reconnect(&owner);
	for (; *messages; messages++)
		feed(&owner, *messages);
	assert_string_equal(buffer_text(&owner.seen), seen);
	assert_string_equal(owner.resume, resume_after);
	finish(&owner);
}

#define MESSAGES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define READY "{'type':'ready'}"
#define EXTENDED "{'type':'ready','stream':1,'position':10,'input':0,'cols':80,'rows':24}"
#define CHUNK(cursor, length) ("{'type':'chunk','cursor':'" cursor "','byteLength':" #length "}")
#define SCREEN(gap) \
	("{'type':'screen','position':99,'cols':80,'rows':24,'byteLength':4,'gap':" #gap "}")
#define TRUNCATED "{'type':'truncated'}"
#define EXIT "{'type':'exit','cursor':'end','exit':{'code':7}}"

TEST(a_cursor_counts_only_once_its_payload_is_whole)
{
	check("", MESSAGES(READY, CHUNK("a", 2), "hi", CHUNK("b", 4), "ha"), "hi", "a");
	check("", MESSAGES(READY, CHUNK("a", 4), "ha", "lf"), "half", "a");
}

TEST(the_cursor_of_exit_is_no_resume_point)
{
	check("", MESSAGES(READY, CHUNK("a", 1), "x", EXIT), "x<exit><finished>", "a");
}

TEST(a_gap_is_told_only_with_what_follows_it)
{
	check("old", MESSAGES(READY, TRUNCATED, CHUNK("a", 2), "h"), "", "old");
	check("old", MESSAGES(READY, TRUNCATED, CHUNK("a", 2), "hi"), "<gap>hi", "a");
	check("old", MESSAGES(READY, TRUNCATED, EXIT), "<gap><exit><finished>", "old");
}

TEST(an_error_ends_the_link_unless_it_answers_a_control_frame)
{
	const char *cursor_error = "{'type':'error','message':'Invalid terminal cursor'}";
	check("old", MESSAGES(cursor_error), "<refused>", "old");
	check("", MESSAGES(cursor_error), "<failed>", "");
	const char *answer = "{'type':'error','message':'Invalid control message'}";
	check("", MESSAGES(READY, answer, answer, EXIT), "<answer><live><answer><exit><finished>",
	      "");
	check("", MESSAGES(READY, "{'type':'error','code':'X','message':'broke'}"), "<failed>", "");
}

TEST(a_server_that_breaks_the_framing_fails_the_link)
{
	check("", MESSAGES(READY, "bare"), "<failed>", "");
	check("", MESSAGES(READY, CHUNK("a", 1), "long"), "<failed>", "");
	check("", MESSAGES(READY, CHUNK("a", 1), CHUNK("b", 1)), "<failed>", "");
	check("", MESSAGES(READY, CHUNK("a", 9999999999)), "<failed>", "");
	check("", MESSAGES(READY, READY), "<failed>", "");
	check("", MESSAGES(READY, "{'type':'from the future'}", CHUNK("a", 1), "x"), "x", "a");
}

TEST(the_position_counts_output_sizes_and_skipped_queries)
{
	check("10",
	      MESSAGES(EXTENDED, "abc", "{'type':'size','cols':9,'rows':9}",
	               "{'type':'skip','byteLength':4}"),
	      "abc", "18");
}

TEST(a_screen_is_handed_over_whole_or_not_at_all)
{
	check("", MESSAGES(EXTENDED, SCREEN(false), "pa"), "", "");
	check("", MESSAGES(EXTENDED, SCREEN(false), "pa", "in", "t"), "<screen>paint", "100");
	check("", MESSAGES(EXTENDED, "{'type':'live'}", SCREEN(true), "pain"),
	      "<live><gap><screen>pain<live>", "99");
}

TEST(a_process_keeps_its_two_outputs_apart)
{
	check("",
	      MESSAGES(EXTENDED, "out", "{'type':'source','stderr':true}", "err",
	               "{'type':'truncated','position':50}"),
	      "out2>err<gap>", "50");
}

TEST(no_sequence_of_messages_gets_an_event_past_the_end)
{
	static const char *const messages[] = {
		READY, EXTENDED, CHUNK("a", 0),     CHUNK("b", 3), SCREEN(true), TRUNCATED,
		EXIT,  "{",      "{'type':'live'}", "x",           "abc",
	};
	uint64_t seed = 1;
	size_t closed = 0;
	for (int round = 0; round < 3000; round++) {
		struct decoded owner = {0};
		reconnect(&owner);
		feed(&owner, messages[round % 2]);
		for (int step = 0; step < 6; step++)
			feed(&owner, messages[rng_below(&seed, COUNT_OF(messages))]);
		closed += owner.closed;
		finish(&owner);
	}
	assert_in_range(closed, 1, 2999);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cursor_counts_only_once_its_payload_is_whole),
		cmocka_unit_test(the_cursor_of_exit_is_no_resume_point),
		cmocka_unit_test(a_gap_is_told_only_with_what_follows_it),
		cmocka_unit_test(an_error_ends_the_link_unless_it_answers_a_control_frame),
		cmocka_unit_test(a_server_that_breaks_the_framing_fails_the_link),
		cmocka_unit_test(the_position_counts_output_sizes_and_skipped_queries),
		cmocka_unit_test(a_screen_is_handed_over_whole_or_not_at_all),
		cmocka_unit_test(a_process_keeps_its_two_outputs_apart),
		cmocka_unit_test(no_sequence_of_messages_gets_an_event_past_the_end),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
