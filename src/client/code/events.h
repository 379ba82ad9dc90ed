/* The lines of a context's reply, which are hostile until they have been through here. */
#pragma once

#include "proto/json.h"

enum cell_event_type {
	CELL_EVENT_CELL, /* the first of a cell's events; `value` is its code */
	CELL_EVENT_STDOUT,
	CELL_EVENT_STDERR,
	CELL_EVENT_RESULT, /* `value` is as in struct cell_outcome, here and in the next */
	CELL_EVENT_ERROR,
	CELL_EVENT_DONE,     /* the last of a cell's events; `value` is whether it timed out */
	CELL_EVENT_END,      /* the last of a reply that is not one cell's */
	CELL_EVENT_REPLACES, /* from the relay, with no value: an earlier context had this name */
};

struct cell_event {
	enum cell_event_type type;
	json_t *value;
};

/* False if the line is no event. Otherwise the caller releases `value`. */
bool cell_event_parse(struct span line, struct cell_event *event);

/* Borrowed from a JSON string, which may hold NULs; empty for any other value. */
struct span json_span(const json_t *string);
