#pragma once

#include <stdint.h>

/*
 * How long to wait when `failures` attempts in a row have come to nothing: not at all at first,
 * then ever longer up to 8 s, and at random, so that clients cut off together do not return so.
 */
uint64_t backoff_delay_ms(unsigned failures);
