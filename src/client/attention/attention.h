/*
 * Whether a job is busy, idle or waiting for somebody: its activity, as an agent lists it or an
 * attachment has followed it, read with the user's config. doc/attention.md has the rules.
 */
#pragma once

#include "proto/job.h"

struct client;

enum attention_state {
	ATTENTION_UNKNOWN,
	ATTENTION_WORKING,
	ATTENTION_QUIET,
	ATTENTION_NEEDED,
	ATTENTION_EXITED,
};

#define ATTENTION_STUCK_TEXT "stuck: it shows nothing but a spinner"

struct attention {
	enum attention_state state;
	uint64_t since_ms; /* on the loop's clock; if it is stuck, since when it has been */
	bool stuck; /* it is working, and has long shown nothing but a spinner or a counter */
	/* Of ATTENTION_NEEDED, and of a job that failed with nobody there. Safe to print. */
	char reason[JOB_ALERT_SIZE];
	uint64_t event_id;    /* of the reason; 0 from an older agent */
	bool asks;            /* the reason is an open question, which a look does not settle */
	bool notified;        /* the program asked for a desktop notification */
	bool by_agent;        /* every client is told the same, and so `event_id` holds for all */
	uint64_t stale_in_ms; /* time alone may change the state after this long; or 0 */
};

/* "working", "quiet", "attention" or "exited"; NULL for what is unknown. */
const char *attention_state_name(enum attention_state state);
/* Higher is more urgent: unknown, exited, quiet, working, stuck, failed, needed. */
int attention_urgency(const struct attention *attention);
/* Whether `now` has a reason that `before` had not. */
bool attention_has_new_reason(const struct attention *before, const struct attention *now);
/* Keeps the start of a state that goes on. Returns whether anything differs. */
bool attention_update(struct attention *attention, struct attention now);

/* For activity that is up to date. Alerts up to `seen_id` no longer count. */
struct attention attention_of_activity(struct client *client, const struct job_activity *activity,
                                       bool exited, uint64_t seen_id);
/* For a job that has just been listed. */
struct attention attention_of_job(struct client *client, const struct job *job, uint64_t seen_id);
