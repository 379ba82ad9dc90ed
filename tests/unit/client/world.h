/* A client on a manual clock, with two fake endpoints: "local", the default, and "prod". */
#pragma once

#include "client/core/client.h"
#include "client/core/ref.h"
#include "loop/loop.h"
#include "support/fake_backend.h"
#include "support/unit.h"

struct world {
	struct loop *loop;
	struct scope *scope;
	struct client *client;
	struct fake_backend *local;
	struct fake_backend *bridge;
};

int world_create(void **state);
int world_destroy(void **state);

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, world_create, world_destroy)

void world_configure(struct world *world, const char *config);
struct job_ref ref_of(const struct fake_job *job);
void assert_contains(const char *text, const char *part);
