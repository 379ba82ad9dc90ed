/*
 * Makes one event give one alert, however many clients see it: each claims the event first, and
 * only one succeeds. The claims are in a file of the runtime folder, which nothing else needs.
 */
#pragma once

#include "client/attention/attention.h"
#include "client/core/ref.h"

/* Blocks. If the file cannot be used, the claim succeeds: two alerts are better than none. */
bool claim_event(const struct job_ref *job, const struct attention *attention);
