/*
 * Whether a job is busy, idle or waiting for somebody. An attachment judges its own job; for any
 * other, an agent's listing carries the activity. doc/attention.md has the rules.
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

struct attention {
	enum attention_state state;
	uint64_t since_ms;           /* on the loop's clock */
	char reason[JOB_ALERT_SIZE]; /* of ATTENTION_NEEDED; safe to print */
	bool asks;        /* the reason is an open question, which a look does not settle */
	uint64_t news_ms; /* when new words last appeared; 0 if that is unknown */
};

/* Whether it has been working for a good while with nothing to show but a spinner or a counter. */
bool attention_is_spinning(const struct attention *attention, uint64_t now_ms);

/* "working", "quiet", "attention" or "exited"; NULL for what is unknown. */
const char *attention_state_name(enum attention_state state);

/* For a job that has just been listed. */
struct attention attention_of_job(struct client *client, const struct job *job);
