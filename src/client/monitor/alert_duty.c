/* The monitor's alerts: to the configured command, or else to the desktop's notifier. */
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/log.h"
#include "client/attention/alerts.h"
#include "client/core/client.h"
#include "client/monitor/duty.h"
#include "local/system/programs.h"
#include "loop/child.h"
#include "loop/loop.h"

enum {
	/* An open client claims an event first, since only it knows if the user is looking. */
	HEAD_START_MS = 300,
	/* What was already so when watching began is news only if it is this recent. */
	RECENT_MS = 60000,
	/* A link that is back within this time is not worth an alert. */
	TROUBLE_LASTS_MS = 10000,
	MOST_NOTIFIERS_RUNNING = 16,
};

static const char notifier[] = "notify-send";

struct alert_duty {
	struct client *client;
	struct scope *scope;
	struct alerts *alerts;
	struct list troubles;
	unsigned delayed, notifiers_running;
};

struct delayed_alert {
	struct alert_duty *duty;
	struct scope *scope;
	struct fleet_event event;
};

/* One for each endpoint, however many of its sandboxes are affected. */
struct endpoint_trouble {
	struct list link;
	struct alert_duty *duty;
	struct scope *scope;
	const char *endpoint;
	struct error error;
	struct loop_timer *timer;
};

static bool is_needed(const struct config *config, const struct sandbox_ref *sandbox)
{
	char *path = config->background_alerts ? program_find(notifier) : NULL;
	bool has_notifier = path != NULL;
	free(path);
	return config->background_alerts && (has_notifier || config->alert_command.words.count > 0);
}

static void on_notifier_ended(void *context, const struct error *error,
                              const struct child_result *result)
{
	struct alert_duty *duty = context;
	duty->notifiers_running--;
	if (error || result->exit_code != 0)
		log_debug("%s failed", notifier);
}

/* notify-send reads backslash escapes in a body, and the desktop reads markup. */
static char *escape_body(const char *text)
{
	struct buffer escaped = {0};
	for (; *text; text++) {
		if (strchr("&<>\\", *text))
			buffer_append_text(&escaped, *text == '&'   ? "&amp;"
			                             : *text == '<' ? "&lt;"
			                             : *text == '>' ? "&gt;"
			                                            : "\\\\");
		else
			buffer_append_byte(&escaped, *text);
	}
	return buffer_take(&escaped);
}

static void notify_desktop(void *context, const char *title, const char *body)
{
	struct alert_duty *duty = context;
	if (duty->notifiers_running == MOST_NOTIFIERS_RUNNING)
		return;
	char *escaped = escape_body(body);
	const char *argv[] = {notifier, "--app-name=dunemux", "--", title, escaped, NULL};
	duty->notifiers_running++;
	child_run(duty->scope, &(struct child_request){argv, .streams = CHILD_SILENT},
	          on_notifier_ended, duty);
	free(escaped);
}

static void release(void *context)
{
	alerts_destroy(context);
}

static void start(void *state, struct client *client, struct scope *scope)
{
	struct alert_duty *duty = state;
	*duty = (struct alert_duty){client, scope, alerts_create(client, notify_desktop, duty)};
	list_init(&duty->troubles);
	scope_on_destroy(scope, release, duty->alerts);
}

static void raise_delayed(void *context)
{
	struct delayed_alert *alert = context;
	const struct fleet_event *event = &alert->event;
	alert->duty->delayed--;
	alerts_claim(alert->duty->alerts, &event->subject, &event->attention, event->target.text);
	scope_destroy(alert->scope);
}

static void raise_trouble(void *context)
{
	struct endpoint_trouble *trouble = context;
	char *title = xasprintf("endpoint %s cannot be watched", trouble->endpoint);
	alerts_raise(trouble->duty->alerts, title, trouble->error.cause);
	free(title);
}

static void follow_trouble(struct alert_duty *duty, const struct fleet_event *event)
{
	const char *endpoint = event->subject.sandbox.endpoint;
	LIST_FOR_EACH (struct endpoint_trouble, trouble, &duty->troubles, link) {
		if (strcmp(trouble->endpoint, endpoint) != 0)
			continue;
		if (!event->error) {
			list_remove(&trouble->link);
			scope_destroy(trouble->scope);
		}
		return;
	}
	if (!event->error)
		return;
	struct scope *scope = scope_create(duty->scope);
	struct endpoint_trouble *trouble = scope_alloc(scope, sizeof(*trouble));
	*trouble = (struct endpoint_trouble){
		.duty = duty,
		.scope = scope,
		.endpoint = scope_strdup(scope, endpoint),
		.error = *event->error,
		.timer = loop_timer_create(scope, raise_trouble, trouble)};
	list_append(&duty->troubles, &trouble->link);
	loop_timer_start(trouble->timer,
	                 fleet_trouble_is_final(event->error) ? 0 : TROUBLE_LASTS_MS);
}

static void on_event(void *state, const struct fleet_event *event)
{
	struct alert_duty *duty = state;
	uint64_t age_ms = loop_now(client_loop(duty->client)) - event->attention.since_ms;
	if (!client_config(duty->client)->background_alerts)
		return;
	if (event->type == FLEET_TROUBLE)
		follow_trouble(duty, event);
	if (!event->attention.reason[0] || (event->initial && age_ms > RECENT_MS))
		return;
	struct scope *scope = scope_create(duty->scope);
	struct delayed_alert *alert = scope_alloc(scope, sizeof(*alert));
	*alert = (struct delayed_alert){duty, scope, *event};
	duty->delayed++;
	loop_timer_start(loop_timer_create(scope, raise_delayed, alert), HEAD_START_MS);
}

static bool is_busy(const void *state)
{
	const struct alert_duty *duty = state;
	return duty->delayed > 0 || duty->notifiers_running > 0 || alerts_are_pending(duty->alerts);
}

const struct monitor_duty alert_duty = {is_needed, sizeof(struct alert_duty), start, on_event,
                                        is_busy};
