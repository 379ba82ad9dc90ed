/* A loop with a manual clock, and what the tests of src/loop and src/net need to drive it. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "base/error.h"
#include "loop/loop.h"
#include "support/unit.h"

enum {
	AWAIT_LIMIT_MS = 60 * 1000
};

/* Runs the loop until `condition` holds. The clock stays where it is. */
#define AWAIT(loop, condition) \
	for (uint64_t since = clock_monotonic_ms(); !(condition); turn_loop(loop)) \
	assert_true(clock_monotonic_ms() - since < AWAIT_LIMIT_MS)

void turn_loop(struct loop *loop);
/* Bytes in which a loss, a repeat or a swap shows. */
void fill_with_noise(struct buffer *out, size_t length);
void assert_contains(const char *text, const char *part);

struct loop_fixture {
	struct loop *loop;
	struct scope *scope;
	char folder[32];
	struct buffer received;
};

int loop_fixture_start(void **state);
int loop_fixture_end(void **state);

#define ON_LOOP(name) cmocka_unit_test_setup_teardown(name, loop_fixture_start, loop_fixture_end)
