#include "client/inventory/inventory.h"
#include "client/manage/manage.h"
#include "world.h"

static void count_change(void *context)
{
	++*(int *)context;
}

static void ignore(void *context, const struct error *error)
{
}

TEST(a_stalled_endpoint_delays_no_other_and_is_asked_once)
{
	struct world *world = *state;
	int changes = 0;
	world->local->stalled = true;
	fake_add_sandbox(world->bridge, "web", SANDBOX_STOPPED);
	struct inventory *inventory = inventory_create(world->client, count_change, &changes);
	loop_settle(world->loop);

	assert_false(inventory_sandboxes(inventory, 0).loaded);
	assert_string_equal(inventory_sandboxes(inventory, 1).endpoint, "prod");
	assert_string_equal(inventory_sandboxes(inventory, 1).sandboxes[0].name, "web");
	inventory_refresh(inventory);
	loop_advance(world->loop, 60000);
	assert_int_equal(world->local->requests, 1);
	inventory_destroy(inventory);
}

TEST(it_follows_changes_made_elsewhere_and_is_quiet_otherwise)
{
	struct world *world = *state;
	int changes = 0;
	struct fake_job *job = fake_add_job(world->local, "web", JOB_SESSION, "build");
	struct job_ref ref = ref_of(job);
	struct inventory *inventory = inventory_create(world->client, count_change, &changes);
	inventory_watch(inventory, &ref.sandbox, 1);
	loop_settle(world->loop);
	assert_false(inventory_find_job(inventory, &ref)->exited);

	changes = 0;
	loop_advance(world->loop, 30000);
	assert_int_equal(changes, 0);

	fake_exit(job, 3);
	loop_advance(world->loop, 2000);
	assert_int_equal(changes, 1);
	assert_int_equal(inventory_find_job(inventory, &ref)->exit.code, 3);

	fake_stop_sandbox(world->local, "web");
	loop_advance(world->loop, 2000);
	assert_null(inventory_find_job(inventory, &ref));
	assert_int_equal(inventory_find_sandbox(inventory, &ref.sandbox)->state, SANDBOX_STOPPED);
	assert_int_equal(world->local->starts, 0);
	inventory_destroy(inventory);
}

TEST(our_own_changes_show_at_once)
{
	struct world *world = *state;
	int changes = 0;
	struct job_ref ref = ref_of(fake_add_job(world->bridge, "web", JOB_SESSION, "1"));
	struct inventory *inventory = inventory_create(world->client, count_change, &changes);
	inventory_watch(inventory, &ref.sandbox, 1);
	loop_settle(world->loop);

	client_rename_job(world->client, world->scope, &ref, "build", ignore, NULL);
	loop_settle(world->loop);
	assert_string_equal(inventory_find_job(inventory, &ref)->name, "build");
	inventory_destroy(inventory);
}

TEST(a_failure_keeps_the_last_list_until_it_heals)
{
	struct world *world = *state;
	int changes = 0;
	fake_add_sandbox(world->local, "web", SANDBOX_RUNNING);
	struct inventory *inventory = inventory_create(world->client, count_change, &changes);
	loop_settle(world->loop);

	error_set(&world->local->failure, ERROR_NETWORK, "unreachable");
	loop_advance(world->loop, 2000);
	assert_string_equal(inventory_sandboxes(inventory, 0).error->cause, "unreachable");
	assert_int_equal(inventory_sandboxes(inventory, 0).count, 1);

	world->local->failure.kind = ERROR_NONE;
	changes = 0;
	loop_advance(world->loop, 2000);
	assert_null(inventory_sandboxes(inventory, 0).error);
	assert_int_equal(changes, 1);
	inventory_destroy(inventory);
}

TEST(a_sandbox_that_is_no_longer_watched_is_no_longer_asked)
{
	struct world *world = *state;
	int changes = 0;
	struct job_ref ref = ref_of(fake_add_job(world->local, "web", JOB_SESSION, "1"));
	struct inventory *inventory = inventory_create(world->client, count_change, &changes);
	inventory_watch(inventory, (struct sandbox_ref[]){ref.sandbox, ref.sandbox}, 2);
	loop_settle(world->loop);
	assert_int_equal(world->local->requests, 2);

	inventory_watch(inventory, NULL, 0);
	loop_advance(world->loop, 2000);
	assert_int_equal(world->local->requests, 3);
	assert_false(inventory_jobs(inventory, &ref.sandbox).loaded);
	inventory_destroy(inventory);
}

TEST(endpoints_may_come_and_go)
{
	struct world *world = *state;
	int changes = 0;
	struct error error;
	struct job_ref ref = ref_of(fake_add_job(world->bridge, "web", JOB_SESSION, "1"));
	struct inventory *inventory = inventory_create(world->client, count_change, &changes);
	inventory_watch(inventory, &ref.sandbox, 1);
	client_choose_endpoint(world->client, "prod", &error);
	loop_settle(world->loop);

	changes = 0;
	client_retire_endpoint(world->client, "prod");
	loop_advance(world->loop, 30000);
	assert_int_equal(changes, 1);
	assert_int_equal(world->bridge->requests, 2);
	assert_ptr_equal(client_endpoint(world->client, NULL, &error), world->local->backend);

	struct fake_backend *successor = fake_backend_create(world->loop, "prod", FAKE_BRIDGE);
	fake_add_sandbox(successor, "db", SANDBOX_STOPPED);
	client_add_endpoint(world->client, successor->backend);
	loop_settle(world->loop);
	assert_int_equal(client_endpoint_count(world->client), 2);
	assert_string_equal(inventory_sandboxes(inventory, 1).sandboxes[0].name, "db");
	inventory_destroy(inventory);
}

static void destroy_inventory(void *context)
{
	struct inventory **inventory = context;
	inventory_destroy(*inventory);
	*inventory = NULL;
}

TEST(it_may_be_destroyed_from_its_callback)
{
	struct world *world = *state;
	struct inventory *inventory =
		inventory_create(world->client, destroy_inventory, &inventory);
	loop_advance(world->loop, 30000);
	assert_null(inventory);
	assert_int_equal(world->local->requests, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(a_stalled_endpoint_delays_no_other_and_is_asked_once),
		WORLD_TEST(it_follows_changes_made_elsewhere_and_is_quiet_otherwise),
		WORLD_TEST(our_own_changes_show_at_once),
		WORLD_TEST(a_failure_keeps_the_last_list_until_it_heals),
		WORLD_TEST(a_sandbox_that_is_no_longer_watched_is_no_longer_asked),
		WORLD_TEST(endpoints_may_come_and_go),
		WORLD_TEST(it_may_be_destroyed_from_its_callback),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
