#include "client/attention/attention.h"

#include "base/text.h"
#include "client/core/client.h"
#include "client/core/questions.h"
#include "loop/loop.h"

enum {
	SPINNING_AFTER_MS = 60000
};

bool attention_is_spinning(const struct attention *attention, uint64_t now_ms)
{
	return attention->state == ATTENTION_WORKING && attention->news_ms != 0 &&
	       now_ms - attention->news_ms >= SPINNING_AFTER_MS;
}

const char *attention_state_name(enum attention_state state)
{
	static const char *const names[] = {
		[ATTENTION_WORKING] = "working",
		[ATTENTION_QUIET] = "quiet",
		[ATTENTION_NEEDED] = "attention",
		[ATTENTION_EXITED] = "exited",
	};
	return names[state];
}

struct attention attention_of_job(struct client *client, const struct job *job)
{
	const struct job_activity *activity = &job->activity;
	uint64_t now_ms = loop_now(client_loop(client));
	if (job->exited || !activity->known)
		return (struct attention){job->exited ? ATTENTION_EXITED : ATTENTION_UNKNOWN,
		                          now_ms};

	struct attention attention = {
		.since_ms = now_ms > activity->quiet_ms ? now_ms - activity->quiet_ms : 1};
	const char *question = questions_find(client_questions(client), &activity->asking);
	text_copy_printable(attention.reason, sizeof(attention.reason),
	                    span_of(question ? question : activity->alert));
	attention.asks = question != NULL;
	if (attention.reason[0])
		attention.state = ATTENTION_NEEDED;
	else if (activity->quiet_ms >= 1000ULL * (unsigned)client_config(client)->quiet_after)
		attention.state = ATTENTION_QUIET;
	else
		attention.state = ATTENTION_WORKING;
	return attention;
}
