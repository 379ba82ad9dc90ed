#include "client/monitor/monitor.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/list.h"
#include "base/log.h"
#include "client/monitor/duty.h"
#include "client/monitor/handover.h"
#include "loop/folder_watch.h"
#include "loop/loop.h"
#include "loop/work.h"
#include "store/secret.h"

extern const struct monitor_duty alert_duty, checkpoint_duty;

const struct monitor_duty *const monitor_duties[] = {
	&alert_duty,
	&checkpoint_duty,
	NULL,
};

enum {
	/* A script often starts the next job just after the last has ended. */
	IDLE_FOR_MS = 2000,
	/* Long enough for a laptop to spend a night off the network. */
	UNREACHABLE_FOR_MS = 24 * 60 * 60 * 1000,
	BUSY_CHECK_MS = 200,
	/* An alert command that hangs must not keep the monitor for ever. */
	BUSY_FOR_MS = 10 * 60 * 1000,
};

struct monitor {
	struct monitor_options options;
	struct scope *scope;
	struct scope *listening; /* of the watch on the mailbox's socket */
	struct fleet *fleet;
	void *states[COUNT_OF(monitor_duties)];
	struct list releases;
	struct loop_timer *end_timer;
	uint64_t empty_since_ms;
};

/* A sandbox that is let go unless a job is seen running in it first. */
struct sandbox_release {
	struct list link;
	struct monitor *monitor;
	struct scope *scope;
	struct sandbox_ref sandbox;
	uint64_t delay_ms;
};

static void release_sandbox(void *context)
{
	struct sandbox_release *release = context;
	struct monitor *monitor = release->monitor;
	fleet_remove_sandbox(monitor->fleet, &release->sandbox);
	list_remove(&release->link);
	scope_destroy(release->scope);
	monitor->empty_since_ms = loop_now(scope_loop(monitor->scope));
	loop_timer_start(monitor->end_timer, BUSY_CHECK_MS);
}

/* A delay of 0 keeps the sandbox. One that is already running goes on. */
static void release_after(struct monitor *monitor, const struct sandbox_ref *sandbox,
                          uint64_t delay_ms)
{
	LIST_FOR_EACH (struct sandbox_release, release, &monitor->releases, link) {
		if (!sandbox_ref_equals(&release->sandbox, sandbox))
			continue;
		if (release->delay_ms == delay_ms)
			return;
		list_remove(&release->link);
		scope_destroy(release->scope);
	}
	if (delay_ms == 0)
		return;
	struct scope *scope = scope_create(monitor->scope);
	struct sandbox_release *release = scope_alloc(scope, sizeof(*release));
	*release = (struct sandbox_release){
		.monitor = monitor, .scope = scope, .sandbox = *sandbox, .delay_ms = delay_ms};
	list_append(&monitor->releases, &release->link);
	loop_timer_start(loop_timer_create(scope, release_sandbox, release), delay_ms);
}

static void on_event(void *context, const struct fleet_event *event)
{
	struct monitor *monitor = context;
	const struct sandbox_ref *sandbox = &event->subject.sandbox;
	for (size_t i = 0; monitor_duties[i]; i++)
		monitor_duties[i]->event(monitor->states[i], event);
	if (monitor->options.listener)
		monitor->options.listener(monitor->options.context, event);
	if (event->type == FLEET_LISTED)
		release_after(monitor, sandbox, event->running > 0 ? 0 : IDLE_FOR_MS);
	else if (event->type == FLEET_TROUBLE && event->error)
		release_after(monitor, sandbox,
		              fleet_trouble_is_final(event->error) ? IDLE_FOR_MS
		                                                   : UNREACHABLE_FOR_MS);
}

struct config_reading {
	char *path;
	struct config *config;
};

static void read_config(void *job, const struct work *work)
{
	struct config_reading *reading = job;
	reading->config = config_load(reading->path);
}

static void apply_config(void *context, void *job)
{
	struct config_reading *reading = job;
	client_replace_config(context, reading->config);
	reading->config = NULL;
}

static void release_reading(void *job)
{
	struct config_reading *reading = job;
	config_destroy(reading->config);
	free(reading->path);
	free(reading);
}

static void take_handover(struct monitor *monitor, struct span message)
{
	static const struct work_type type = {read_config, apply_config, release_reading};
	struct config_reading *reading = xcalloc(1, sizeof(*reading));
	struct sandbox_ref sandbox;
	struct error error;
	if (!handover_read(monitor->options.endpoints, message, &sandbox, &reading->path, &error)) {
		log_debug("monitor: %s", error.cause);
		release_reading(reading);
		return;
	}
	work_start(monitor->scope, &type, reading, monitor->options.client);
	release_after(monitor, &sandbox, 0);
	fleet_add_sandbox(monitor->fleet, &sandbox);
}

static void read_mailbox(void *context, unsigned events)
{
	struct monitor *monitor = context;
	struct buffer message = secret_buffer();
	for (; mailbox_receive(monitor->options.mailbox, &message); buffer_truncate(&message, 0))
		take_handover(monitor, buffer_span(&message));
	secret_buffer_finish(&message);
}

static void end(struct monitor *monitor, const struct error *error)
{
	scope_destroy(monitor->listening);
	monitor->listening = NULL;
	loop_timer_stop(monitor->end_timer);
	monitor->options.done(monitor->options.context, error);
}

/* No client could reach it any more, and a second monitor could start. */
static void end_if_removed(void *context)
{
	struct monitor *monitor = context;
	if (access(monitor->options.mailbox->socket_path, F_OK) != 0)
		end(monitor, NULL);
}

static void listen_to_mailbox(struct monitor *monitor)
{
	const struct mailbox *mailbox = monitor->options.mailbox;
	monitor->listening = scope_create(monitor->scope);
	loop_watch_set(
		loop_watch_create(monitor->listening, mailbox->socket, read_mailbox, monitor),
		LOOP_READABLE);
	folder_watch(monitor->listening, mailbox->folder, end_if_removed, monitor);
}

static bool is_busy(const struct monitor *monitor)
{
	bool busy = false;
	for (size_t i = 0; monitor_duties[i]; i++)
		busy |= monitor_duties[i]->is_busy(monitor->states[i]);
	return busy && loop_now(scope_loop(monitor->scope)) - monitor->empty_since_ms < BUSY_FOR_MS;
}

static void end_if_idle(void *context)
{
	struct monitor *monitor = context;
	if (!fleet_is_empty(monitor->fleet) || !monitor->listening)
		return;
	if (is_busy(monitor)) {
		loop_timer_start(monitor->end_timer, BUSY_CHECK_MS);
		return;
	}
	/* A handover may arrive at the last moment. */
	struct error error;
	scope_destroy(monitor->listening);
	monitor->listening = NULL;
	mailbox_seal(monitor->options.mailbox);
	read_mailbox(monitor, 0);
	if (fleet_is_empty(monitor->fleet))
		end(monitor, NULL);
	else if (mailbox_unseal(monitor->options.mailbox, &error))
		listen_to_mailbox(monitor);
	else
		end(monitor, &error);
}

struct fleet *monitor_start(struct scope *scope, const struct monitor_options *options)
{
	struct monitor *monitor = scope_alloc(scope, sizeof(*monitor));
	*monitor = (struct monitor){*options, scope};
	list_init(&monitor->releases);
	for (size_t i = 0; monitor_duties[i]; i++) {
		monitor->states[i] = scope_alloc(scope, monitor_duties[i]->state_size);
		monitor_duties[i]->start(monitor->states[i], options->client, scope);
	}
	monitor->fleet = fleet_create(options->client, scope, false, on_event, monitor);
	monitor->end_timer = loop_timer_create(scope, end_if_idle, monitor);
	loop_timer_start(monitor->end_timer, BUSY_CHECK_MS);
	listen_to_mailbox(monitor);
	if (options->handover.length > 0)
		take_handover(monitor, options->handover);
	return monitor->fleet;
}
