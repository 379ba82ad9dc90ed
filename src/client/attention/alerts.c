#include "client/attention/alerts.h"

#include <stdlib.h>

#include "base/text.h"
#include "client/attention/claims.h"
#include "client/core/client.h"
#include "loop/child.h"
#include "loop/loop.h"
#include "loop/work.h"

enum {
	/* With their reasons, these fit in one argument of a command. */
	MOST_HELD = 200,
	PERIOD_MS = 10000,
	MOST_IN_A_PERIOD = 3,
	MOST_COMMANDS_RUNNING = 16,
};

struct alerts {
	struct client *client;
	struct scope *scope;
	void (*show)(void *context, const char *title, const char *body);
	void *context;
	struct strv held; /* "TITLE: BODY", the latest of each title */
	size_t left_out;
	unsigned claims_pending;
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
	size_t count = alerts->held.count + alerts->left_out;
	alerts->in_period = 0;
	if (count == 0)
		return;
	char *title = xasprintf("%zu more %s attention", count, count == 1 ? "needs" : "need");
	char *body = strv_join(&alerts->held, "; ");
	strv_finish(&alerts->held);
	alerts->left_out = 0;
	deliver(alerts, title, body);
	free(title);
	free(body);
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
	if (!alerts)
		return;
	strv_finish(&alerts->held);
	scope_destroy(alerts->scope);
}

static void hold(struct alerts *alerts, const char *title, const char *body)
{
	char *start = xasprintf("%s: ", title), *text = xasprintf("%s%s", start, body);
	size_t i = 0;
	while (i < alerts->held.count && !span_starts_with(span_of(alerts->held.items[i]), start))
		i++;
	if (i < alerts->held.count)
		xstrset(&alerts->held.items[i], text);
	else if (i < MOST_HELD)
		strv_push(&alerts->held, text);
	else
		alerts->left_out++;
	free(start);
	free(text);
}

void alerts_raise(struct alerts *alerts, const char *title, const char *body)
{
	char *printable = text_printable(body);
	if (!loop_timer_running(alerts->period))
		loop_timer_start(alerts->period, PERIOD_MS);
	if (++alerts->in_period > MOST_IN_A_PERIOD)
		hold(alerts, title, printable);
	else
		deliver(alerts, title, printable);
	free(printable);
}

struct pending_claim {
	struct job_ref job;
	struct attention attention;
	struct ref_text title;
	bool won;
};

static void make_claim(void *job, const struct work *work)
{
	struct pending_claim *claim = job;
	claim->won = claim_event(&claim->job, &claim->attention);
}

static void on_claimed(void *context, void *job)
{
	struct alerts *alerts = context;
	const struct pending_claim *claim = job;
	alerts->claims_pending--;
	if (claim->won && claim->title.text[0])
		alerts_raise(alerts, claim->title.text, claim->attention.reason);
}

void alerts_claim(struct alerts *alerts, const struct job_ref *job,
                  const struct attention *attention, const char *title)
{
	static const struct work_type type = {make_claim, on_claimed, free};
	struct pending_claim *claim = xmalloc(sizeof(*claim));
	*claim = (struct pending_claim){*job, *attention};
	text_copy_printable(claim->title.text, sizeof(claim->title.text),
	                    span_of(title ? title : ""));
	alerts->claims_pending++;
	work_start(alerts->scope, &type, claim, alerts);
}

bool alerts_are_pending(const struct alerts *alerts)
{
	return alerts->claims_pending > 0 || alerts->held.count > 0 || alerts->commands_running > 0;
}
