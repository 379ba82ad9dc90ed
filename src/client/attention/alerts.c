#include "client/attention/alerts.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "client/core/client.h"
#include "loop/child.h"
#include "loop/loop.h"

enum {
	JOB_INTERVAL_MS = 30000,
	JOBS_REMEMBERED = 128,
	PERIOD_MS = 10000,
	MOST_IN_A_PERIOD = 3,
	MOST_COMMANDS_RUNNING = 16,
};

struct alerts {
	struct client *client;
	struct scope *scope;
	void (*show)(void *context, const char *title, const char *body);
	void *context;
	struct {
		struct job_ref job;
		uint64_t at_ms;
	} recent[JOBS_REMEMBERED];
	size_t raised;
	struct loop_timer *period;
	unsigned in_period;
	unsigned commands_running;
};

static void on_command_ended(void *context, const struct error *error,
                             const struct child_result *result)
{
	struct alerts *alerts = context;
	alerts->commands_running--;
	if (error || result->exit_code != 0)
		alerts->show(alerts->context, "The alert command failed",
		             error ? error->cause
		                   : "check `command` under [attention] in the config");
}

static void deliver(struct alerts *alerts, const char *title, const char *body)
{
	const struct strv *command = &client_config(alerts->client)->alert_command.words;
	if (command->count == 0 || alerts->commands_running == MOST_COMMANDS_RUNNING) {
		alerts->show(alerts->context, title, body);
		return;
	}
	struct strv argv = {0};
	strv_extend(&argv, strv_items(command));
	strv_pushf(&argv, "%s: %s", title, body);
	alerts->commands_running++;
	child_run(alerts->scope,
	          &(struct child_request){.argv = strv_items(&argv), .streams = CHILD_SILENT},
	          on_command_ended, alerts);
	strv_finish(&argv);
}

static void on_period_over(void *context)
{
	struct alerts *alerts = context;
	unsigned held =
		alerts->in_period > MOST_IN_A_PERIOD ? alerts->in_period - MOST_IN_A_PERIOD : 0;
	char body[64];
	alerts->in_period = 0;
	snprintf(body, sizeof(body), "%u more %s attention", held,
	         held == 1 ? "session needs" : "sessions need");
	if (held > 0)
		deliver(alerts, "dunemux", body);
}

struct alerts *alerts_create(struct client *client,
                             void (*show)(void *context, const char *title, const char *body),
                             void *context)
{
	struct scope *scope = scope_create(loop_scope(client_loop(client)));
	struct alerts *alerts = scope_alloc(scope, sizeof(*alerts));
	alerts->client = client;
	alerts->scope = scope;
	alerts->show = show;
	alerts->context = context;
	alerts->period = loop_timer_create(scope, on_period_over, alerts);
	return alerts;
}

void alerts_destroy(struct alerts *alerts)
{
	if (alerts)
		scope_destroy(alerts->scope);
}

void alerts_raise(struct alerts *alerts, const struct job_ref *job, const char *label,
                  const char *text)
{
	uint64_t now_ms = loop_now(client_loop(alerts->client));
	for (size_t i = 0; i < JOBS_REMEMBERED && i < alerts->raised; i++)
		if (now_ms - alerts->recent[i].at_ms < JOB_INTERVAL_MS &&
		    job_ref_equals(&alerts->recent[i].job, job))
			return;
	size_t slot = alerts->raised++ % JOBS_REMEMBERED;
	alerts->recent[slot].job = *job;
	alerts->recent[slot].at_ms = now_ms;

	if (!loop_timer_running(alerts->period))
		loop_timer_start(alerts->period, PERIOD_MS);
	if (++alerts->in_period > MOST_IN_A_PERIOD)
		return;
	char *body = text_printable(text);
	deliver(alerts, sandbox_ref_format(alerts->client, &job->sandbox, label).text, body);
	free(body);
}
