/* The JSON lines of `events` and `monitor`. doc/attention.md lists their fields. */
#pragma once

#include <jansson.h>

#include "cli/invocation.h"
#include "client/monitor/fleet.h"

/* Adds the operands as patterns or, with none, every sandbox of the chosen endpoint. */
bool event_watch_operands(struct invocation *invocation, struct fleet *fleet, struct error *error);

/* An event that happens now. */
NEVER_NULL json_t *event_create(const char *type, const char *target);
/* NULL for one that gives no line. Trouble goes to stderr instead. */
json_t *event_describe(const struct fleet_event *event);
/* Takes over `object`, which may be NULL. False once nobody reads stdout. */
bool event_print(json_t *object);
