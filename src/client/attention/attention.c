#include "client/attention/attention.h"

#include <string.h>

#include "base/text.h"
#include "client/core/client.h"
#include "client/core/questions.h"
#include "loop/loop.h"

enum {
	STUCK_RECHECK_MS = 5000
};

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

int attention_urgency(const struct attention *attention)
{
	switch (attention->state) {
	case ATTENTION_EXITED:
		return attention->reason[0] ? 5 : 1;
	case ATTENTION_QUIET:
		return 2;
	case ATTENTION_WORKING:
		return attention->stuck ? 4 : 3;
	case ATTENTION_NEEDED:
		return 6;
	default:
		return 0;
	}
}

bool attention_has_new_reason(const struct attention *before, const struct attention *now)
{
	return now->reason[0] && (now->event_id ? now->event_id != before->event_id
	                                        : strcmp(now->reason, before->reason) != 0);
}

bool attention_update(struct attention *attention, struct attention now)
{
	bool goes_on = now.state == attention->state && now.stuck == attention->stuck &&
	               !attention_has_new_reason(attention, &now);
	bool differs = !goes_on || strcmp(now.reason, attention->reason) != 0 ||
	               now.notified != attention->notified;
	if (goes_on)
		now.since_ms = attention->since_ms;
	*attention = now;
	return differs;
}

static uint64_t ago(struct client *client, uint64_t age_ms)
{
	uint64_t now_ms = loop_now(client_loop(client));
	return now_ms > age_ms ? now_ms - age_ms : 1;
}

static struct attention find_reason(struct client *client, const struct job_activity *activity,
                                    bool exited, uint64_t seen_id)
{
	struct attention attention = {exited ? ATTENTION_EXITED : ATTENTION_NEEDED, ago(client, 0)};
	const char *question = NULL;
	if (!exited && activity->question[0] && client_config(client)->usual_questions)
		question = activity->question;
	else if (!exited && activity->asking.count > 0)
		question = questions_find(client_questions(client), &activity->asking,
		                          activity->unlikely);
	if (!question && (!activity->alert[0] || (seen_id && activity->alert_id <= seen_id)))
		return attention;
	text_copy_printable(attention.reason, sizeof(attention.reason),
	                    span_of(question ? question : activity->alert));
	attention.asks = question != NULL;
	attention.since_ms = ago(client, question ? activity->rest_ms : activity->alert_ms);
	attention.event_id = question ? activity->rest_id : activity->alert_id;
	attention.notified = activity->notified_id && activity->notified_id >= attention.event_id;
	return attention;
}

struct attention attention_of_activity(struct client *client, const struct job_activity *activity,
                                       bool exited, uint64_t seen_id)
{
	const struct config *config = client_config(client);
	struct attention attention = find_reason(client, activity, exited, seen_id);
	if (exited || attention.reason[0])
		return attention;
	uint64_t quiet_after_ms = 1000ULL * (unsigned)config->quiet_after;
	uint64_t stuck_after_ms = 1000ULL * (unsigned)config->stuck_after;
	if (!activity->known)
		return (struct attention){ATTENTION_UNKNOWN, ago(client, 0)};
	if (activity->at_prompt || (!activity->moving && activity->quiet_ms >= quiet_after_ms))
		return (struct attention){ATTENTION_QUIET, ago(client, activity->quiet_ms)};

	attention.state = ATTENTION_WORKING;
	attention.since_ms = ago(client, activity->news_ms);
	attention.stuck =
		stuck_after_ms > 0 &&
		activity->news_ms >= stuck_after_ms + (activity->moving ? 0 : activity->quiet_ms);
	if (!activity->moving)
		attention.stale_in_ms = quiet_after_ms - activity->quiet_ms;
	else if (stuck_after_ms > 0)
		attention.stale_in_ms =
			attention.stuck ? STUCK_RECHECK_MS : stuck_after_ms - activity->news_ms;
	return attention;
}

struct attention attention_of_job(struct client *client, const struct job *job, uint64_t seen_id)
{
	struct attention attention =
		attention_of_activity(client, &job->activity, job->exited, seen_id);
	attention.by_agent = job->activity.complete;
	return attention;
}
