#include "base/log.h"
#include "client/script/observer.h"
#include "client/script/script.h"
#include "client/script/text_watch.h"

enum {
	/* How long a match in a very long line, which is still growing, may go unnoticed. */
	SETTLE_MS = 200
};

struct waiting {
	struct observer observer;
	struct condition condition;
	bool looking; /* the replay is over, and the screen that it left has been searched */
	struct text_watch watch;
	struct loop_timer *step_timer, *settle_timer, *idle_timer;
	wait_done *done;
};

static void report_failure(struct task *task, const struct error *error)
{
	((struct waiting *)task)->done(task->context, error, (struct exit_status){.code = -1});
}

static void succeed(void *context)
{
	struct waiting *waiting = context;
	struct task *task = &waiting->observer.task;
	scope_detach(task->scope);
	waiting->done(task->context, NULL, stream_status(waiting->observer.stream)->exit);
	scope_destroy(task->scope);
}

static bool replay_is_behind(const struct stream_status *status)
{
	return status->caught_up || stream_state_is_final(status->state);
}

/* Does a slice of the search. While there is more to do, the program is held back. */
static void search_on(void *context)
{
	struct waiting *waiting = context;
	struct observer *observer = &waiting->observer;
	bool ended = stream_state_is_final(stream_status(observer->stream)->state);
	enum search_result result = text_watch_step(&waiting->watch);
	if (result == SEARCH_FOUND) {
		succeed(waiting);
	} else if (result == SEARCH_UNFINISHED) {
		stream_pause(observer->stream, true);
		loop_timer_start(waiting->step_timer, 0);
	} else if (ended && !waiting->watch.scan_owed) {
		struct error error;
		error_set(&error, ERROR_NOT_FOUND, "the %s ended, and never showed that text",
		          job_kind_name(observer->job.kind));
		task_end(&observer->task, &error);
	} else {
		if (waiting->watch.scan_owed && !loop_timer_running(waiting->settle_timer))
			loop_timer_start(waiting->settle_timer, SETTLE_MS);
		stream_pause(observer->stream, false);
	}
}

static void settle(void *context)
{
	struct waiting *waiting = context;
	text_watch_settle(&waiting->watch);
	search_on(waiting);
}

static void release_watch(void *context)
{
	text_watch_finish(context);
}

static void start_looking(struct waiting *waiting)
{
	if (waiting->looking)
		return;
	waiting->looking = true;
	log_debug("the replay is over: watching for the text");
	waiting->watch = (struct text_watch){waiting->condition.text, waiting->observer.terminal};
	scope_on_destroy(waiting->observer.task.scope, release_watch, &waiting->watch);
	text_watch_scan(&waiting->watch, waiting->condition.in_history);
}

static void write_and_look(struct observer *observer, const struct stream_output *output)
{
	struct waiting *waiting = (struct waiting *)observer;
	if (!waiting->looking && observer->job.kind == JOB_SESSION &&
	    !replay_is_behind(stream_status(observer->stream))) {
		terminal_write(observer->terminal, output->bytes);
		return;
	}
	start_looking(waiting);
	text_watch_write(&waiting->watch, output->bytes);
	search_on(waiting);
}

static void on_text_gap(struct observer *observer, enum stream_gap gap)
{
	struct waiting *waiting = (struct waiting *)observer;
	bool matters = waiting->looking || observer->job.kind == JOB_PROCESS;
	if (matters && gap == STREAM_GAP_LOST && waiting->condition.warn)
		waiting->condition.warn(
			observer->task.context,
			"the endpoint dropped some output, which may have held the text");
}

static void on_text_status(struct observer *observer, const struct stream_status *status)
{
	struct waiting *waiting = (struct waiting *)observer;
	if (replay_is_behind(status)) {
		start_looking(waiting);
		search_on(waiting);
	}
}

static void restart_idle_timer(struct observer *observer, const struct stream_output *output)
{
	struct waiting *waiting = (struct waiting *)observer;
	loop_timer_start(waiting->idle_timer, waiting->condition.idle_ms);
}

/* Silence means nothing while the link is down. */
static void on_idle_status(struct observer *observer, const struct stream_status *status)
{
	struct waiting *waiting = (struct waiting *)observer;
	if (stream_state_is_final(status->state))
		succeed(waiting);
	else if (status->state != STREAM_LIVE)
		loop_timer_stop(waiting->idle_timer);
	else if (!loop_timer_running(waiting->idle_timer))
		restart_idle_timer(observer, NULL);
}

static void ignore_output(struct observer *observer, const struct stream_output *output)
{
}

static void on_exit_status(struct observer *observer, const struct stream_status *status)
{
	if (stream_state_is_final(status->state))
		succeed(observer);
}

static const struct observer_type text_observer = {
	.needs_size = true,
	.patient = true,
	.keeps_up = true,
	.status = on_text_status,
	.write = write_and_look,
	.gap = on_text_gap,
};
static const struct observer_type idle_observer = {
	.patient = true,
	.status = on_idle_status,
	.write = restart_idle_timer,
};
static const struct observer_type exit_observer = {
	.patient = true,
	.status = on_exit_status,
	.write = ignore_output,
};

void script_wait(struct client *client, struct scope *scope, const struct job_ref *job,
                 const struct condition *condition, wait_done *done, void *context)
{
	struct waiting *waiting =
		task_create(client, scope, sizeof(*waiting), report_failure, context);
	waiting->condition = *condition;
	waiting->done = done;
	waiting->step_timer = loop_timer_create(waiting->observer.task.scope, search_on, waiting);
	waiting->settle_timer = loop_timer_create(waiting->observer.task.scope, settle, waiting);
	waiting->idle_timer = loop_timer_create(waiting->observer.task.scope, succeed, waiting);
	const struct observer_type *type = &exit_observer;
	if (condition->text)
		type = &text_observer;
	else if (condition->idle_ms > 0)
		type = &idle_observer;
	observer_start(&waiting->observer, type, job);
}
