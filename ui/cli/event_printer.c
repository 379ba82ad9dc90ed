#include "cli/event_printer.h"

#include "base/clock.h"
#include "cli/lookup.h"
#include "cli/output.h"
#include "proto/json.h"

bool event_watch_operands(struct invocation *invocation, struct fleet *fleet, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct target pattern = {"*"};
	if (arguments->operand_count == 0)
		return fleet_add_pattern(fleet, &pattern, error);
	for (size_t i = 0; i < arguments->operand_count; i++) {
		struct sandbox_ref sandbox;
		if (!target_parse(arguments->operands[i], TARGET_WITH_PATTERN, &pattern, error) ||
		    (!target_is_pattern(&pattern) &&
		     !lookup_sandbox(invocation, arguments->operands[i], &sandbox, error)))
			return false;
	}
	/* Only now, since a lookup runs the loop, and would let events through before an error. */
	for (size_t i = 0; i < arguments->operand_count; i++) {
		if (!target_parse(arguments->operands[i], TARGET_WITH_PATTERN, &pattern, error) ||
		    !fleet_add_pattern(fleet, &pattern, error))
			return false;
	}
	return true;
}

json_t *event_create(const char *type, const char *target)
{
	return json_pack("{ss so so}", "type", type, "target", output_json_text(target), "time",
	                 output_json_time(clock_wall_ms()));
}

static json_t *describe_attention(const struct fleet_event *event)
{
	const struct attention *attention = &event->attention;
	json_t *object = event_create(attention_state_name(attention->state), event->target.text);
	if (attention->reason[0] || attention->stuck)
		json_object_set_new(object, "reason",
		                    output_json_text(attention->stuck ? ATTENTION_STUCK_TEXT
		                                                      : attention->reason));
	if (attention->stuck)
		json_object_set_new(object, "stuck", json_true());
	if (event->type == FLEET_EXITED)
		json_object_set_new(object, "exit_code",
		                    event->exit.code >= 0 ? json_integer(event->exit.code)
		                                          : json_null());
	return object;
}

json_t *event_describe(const struct fleet_event *event)
{
	if (event->type == FLEET_TROUBLE && event->error)
		output_message("%s cannot be watched: %s",
		               event->subject.sandbox.name[0] ? event->target.text
		                                              : event->subject.sandbox.endpoint,
		               event->error->cause);
	if (event->type == FLEET_ATTENTION)
		return describe_attention(event);
	if (event->initial)
		return NULL;
	if (event->type == FLEET_EXITED)
		return describe_attention(event);
	if (event->type == FLEET_STARTED)
		return event_create("started", event->target.text);
	if (event->type != FLEET_SANDBOX)
		return NULL;
	json_t *object = event_create("sandbox", event->target.text);
	json_object_set_new(object, "state",
	                    json_string(event->state == SANDBOX_UNKNOWN
	                                        ? "removed"
	                                        : sandbox_state_name(event->state)));
	return object;
}

bool event_print(json_t *object)
{
	if (!object)
		return true;
	output_json_line(object);
	return fflush(stdout) == 0 && !ferror(stdout);
}
