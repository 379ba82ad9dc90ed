#include "base/clock.h"
#include "base/list.h"
#include "cli/event_printer.h"
#include "cli/outcome.h"
#include "cli/output.h"
#include "client/network/traffic_watch.h"
#include "client/ports/watch.h"

struct event_stream {
	struct outcome outcome;
	struct invocation *invocation;
	struct list sandboxes;
	uint64_t began_ms; /* since 1970 */
};

/* One that runs: what the fleet does not follow of it goes with this scope. */
struct running_sandbox {
	struct list link;
	struct event_stream *stream;
	struct scope *scope;
	struct sandbox_ref ref;
	struct ref_text target;
};

static void print(struct event_stream *stream, json_t *object)
{
	if (!event_print(object))
		outcome_set(&stream->outcome, NULL);
}

static void on_port(void *context, int port, const char *program)
{
	struct running_sandbox *sandbox = context;
	json_t *object = event_create("port", sandbox->target.text);
	json_object_set_new(object, "port", json_integer(port));
	json_object_set_new(object, "program", output_json_text(program));
	print(sandbox->stream, object);
}

static void on_traffic(void *context, const struct traffic *traffic, uint64_t added)
{
	struct running_sandbox *sandbox = context;
	if (traffic->allowed)
		return;
	json_t *object = event_create("refused", sandbox->target.text);
	json_object_update_new(
		object,
		json_pack("{so so si sI}", "reason",
	                  output_json_text(host_and_port(traffic->host, traffic->port).text),
	                  "host", output_json_text(traffic->host), "port", traffic->port, "count",
	                  (json_int_t)added));
	print(sandbox->stream, object);
}

static void follow_sandbox(struct event_stream *stream, const struct fleet_event *event)
{
	LIST_FOR_EACH (struct running_sandbox, sandbox, &stream->sandboxes, link) {
		if (sandbox_ref_equals(&sandbox->ref, &event->subject.sandbox)) {
			list_remove(&sandbox->link);
			scope_destroy(sandbox->scope);
		}
	}
	if (event->state != SANDBOX_RUNNING)
		return;
	struct scope *scope = scope_create(stream->invocation->scope);
	struct running_sandbox *sandbox = scope_alloc(scope, sizeof(*sandbox));
	*sandbox = (struct running_sandbox){.stream = stream,
	                                    .scope = scope,
	                                    .ref = event->subject.sandbox,
	                                    .target = event->target};
	list_append(&stream->sandboxes, &sandbox->link);
	port_watch_start(stream->invocation->client, scope, &sandbox->ref, on_port, NULL, sandbox);
	traffic_watch_start(stream->invocation->client, scope, &sandbox->ref, stream->began_ms,
	                    on_traffic, sandbox);
}

static void on_event(void *context, const struct fleet_event *event)
{
	struct event_stream *stream = context;
	if (event->type == FLEET_SANDBOX)
		follow_sandbox(stream, event);
	if (event->type == FLEET_TROUBLE && event->error && event->error->kind == ERROR_DENIED)
		outcome_set(&stream->outcome, event->error);
	else
		print(stream, event_describe(event));
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct event_stream stream = {.invocation = invocation, .began_ms = clock_wall_ms()};
	list_init(&stream.sandboxes);
	struct fleet *fleet =
		fleet_create(invocation->client, invocation->scope, false, on_event, &stream);
	return event_watch_operands(invocation, fleet, error) &&
	       outcome_await(&stream.outcome, invocation, error);
}

const struct command command_events = {
	.name = "events",
	.operands = "[SANDBOX...]",
	.summary = "Print what happens in sandboxes, as JSON lines",
	.details = "It runs until interrupted, and begins with the state of each running job. A\n"
		   "SANDBOX may be a pattern; with none, it is every sandbox of the endpoint.\n"
		   "\n"
		   "  dunemux events 'agent-*' | jq 'select(.type == \"attention\")'\n",
	.max_operands = ANY_NUMBER,
	.run = run,
};
