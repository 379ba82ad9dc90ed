#include <string.h>

#include "client/ports/watch.h"
#include "client/processes/arrange.h"
#include "client/processes/stop.h"
#include "world.h"

/* What the sandbox of the endpoint "box" is like, and what has been asked of it. */
static struct {
	struct process_list process_list;
	int looks;
	struct buffer log;
} box;

static void list_processes(struct call *call, enum process_list_extent extent)
{
	box.looks++;
	process_list_sort(&box.process_list);
	call_return_process_list(call, &box.process_list);
}

static void signal_pid(struct call *call, int pid, int signal)
{
	buffer_printf(&box.log, "%d>%d ", signal, pid);
	call_end(call, NULL);
}

static void forget_box(void *state)
{
	process_list_finish(&box.process_list);
	buffer_finish(&box.log);
	box.looks = 0;
}

static struct sandbox_ref add_box(struct world *world, unsigned capabilities)
{
	static const struct inspect_operations inspect = {.list_processes = list_processes};
	static const struct job_operations jobs = {.signal_pid = signal_pid};
	static struct driver driver = {.kind = "box", .jobs = &jobs, .inspect = &inspect};
	driver.capabilities = capabilities;
	struct backend *backend = backend_create_with(world->loop, "box", &driver);
	scope_on_destroy(backend_scope(backend), forget_box, NULL);
	client_add_endpoint(world->client, backend);
	return sandbox_ref_make("box", "web");
}

static void add_process(struct process_list *process_list, int pid, int parent, uint64_t cpu_ms)
{
	struct process_info process = {.pid = pid,
	                               .parent = parent,
	                               .state = 'S',
	                               .name = "node\a",
	                               .started_ms = 1000,
	                               .cpu_ms = cpu_ms};
	process_list_add_process(process_list, &process, span_of("node"));
}

TEST(rows_follow_their_parents_with_ports_and_recent_cpu)
{
	struct process_list process_list = {.clock_ms = 3000};
	add_process(&process_list, 1, 0, 0);
	add_process(&process_list, 2, 9, 500);
	add_process(&process_list, 5, 1, 0);
	add_process(&process_list, 9, 1, 0);
	process_list_add_port(&process_list, (struct port_info){22, 0});
	process_list_add_port(&process_list, (struct port_info){80, 2});
	process_list_add_port(&process_list, (struct port_info){81, 5});
	process_list_add_port(&process_list, (struct port_info){443, 2});
	struct arrangement arrangement = {0};
	arrangement_update(&arrangement, &process_list);

	struct buffer shape = {0};
	for (const struct process_row *row = arrangement.rows; row < arrangement.rows + 4; row++)
		buffer_printf(&shape, "%d@%d%s ", row->process->pid, row->depth,
		              row->last_sibling ? "L" : "");
	assert_string_equal(buffer_text(&shape), "1@0L 5@1 9@1L 2@2L ");
	assert_int_equal(arrangement.rows[3].port_count, 2);
	assert_int_equal(arrangement.rows[3].ports[1], 443);
	assert_int_equal((int)arrangement.rows[3].cpu_percent, 25);

	process_list.clock_ms += 1000;
	process_list.processes[1].cpu_ms += 1500;
	arrangement_update(&arrangement, &process_list);
	assert_int_equal((int)arrangement.rows[3].cpu_percent, 150);
	buffer_finish(&shape);
	arrangement_finish(&arrangement);
	process_list_finish(&process_list);
}

TEST(whatever_the_parents_each_process_has_one_row)
{
	uint64_t seed = 1;
	for (int round = 0; round < 300; round++) {
		struct process_list process_list = {0};
		int count = (int)rng_below(&seed, 30);
		for (int pid = 1; pid <= count; pid++)
			add_process(&process_list, pid, (int)rng_below(&seed, count + 3), 0);
		struct arrangement arrangement = {0};
		arrangement_update(&arrangement, &process_list);
		uint64_t seen = 0;
		for (int i = 0; i < count; i++) {
			assert_in_range(arrangement.rows[i].depth, 0,
			                i > 0 ? arrangement.rows[i - 1].depth + 1 : 0);
			seen |= (uint64_t)1 << (arrangement.rows[i].process->pid - 1);
		}
		assert_int_equal(seen, ((uint64_t)1 << count) - 1);
		arrangement_finish(&arrangement);
		process_list_finish(&process_list);
	}
}

static void ignore(void *context)
{
}

TEST(a_tree_keeps_current_where_that_is_cheap)
{
	struct world *world = *state;
	struct sandbox_ref sandbox = add_box(world, CAN_LIST_CHEAPLY);
	struct process_tree *tree =
		process_tree_create(world->client, world->scope, &sandbox, ignore, NULL);
	loop_settle(world->loop);
	add_process(&box.process_list, 1, 0, 0);
	loop_advance(world->loop, 5000);
	assert_true(process_tree_read(tree).keeps_current);
	assert_int_equal(process_tree_read(tree).count, 1);
}

TEST(elsewhere_nothing_is_polled)
{
	struct world *world = *state;
	struct sandbox_ref sandbox = add_box(world, 0);
	struct process_tree *tree =
		process_tree_create(world->client, world->scope, &sandbox, ignore, NULL);
	port_watch_start(world->client, world->scope, &sandbox, NULL, NULL, NULL);
	loop_advance(world->loop, 600000);
	assert_int_equal(box.looks, 1);
	process_tree_refresh(tree);
	loop_advance(world->loop, 600000);
	assert_int_equal(box.looks, 2);
}

static void on_port(void *context, int port, const char *program)
{
	buffer_printf(&box.log, "%d:%d ", port, program[0] == 'n' && !strchr(program, '\a'));
}

TEST(a_port_is_announced_each_time_that_it_begins_to_listen)
{
	struct world *world = *state;
	struct sandbox_ref sandbox = add_box(world, CAN_LIST_CHEAPLY | CAN_FORWARD_PORTS);
	add_process(&box.process_list, 7, 0, 0);
	process_list_add_port(&box.process_list, (struct port_info){22, 0});
	port_watch_start(world->client, world->scope, &sandbox, on_port, NULL, NULL);
	for (int round = 0; round < 2; round++) {
		loop_advance(world->loop, 10000);
		process_list_add_port(&box.process_list, (struct port_info){65535, 7});
		process_list_add_port(&box.process_list, (struct port_info){65535, 8});
		loop_advance(world->loop, 10000);
		box.process_list.port_count = 1;
	}
	assert_string_equal(buffer_text(&box.log), "65535:1 65535:1 ");
}

static void on_stopped(void *context, const struct error *error)
{
	buffer_append_text(&box.log, error ? error->cause : "ended");
}

TEST(stopping_spares_a_later_process_with_the_same_pid)
{
	struct world *world = *state;
	struct stop_request request = {add_box(world, 0), 7};
	add_process(&box.process_list, 7, 0, 0);
	client_stop_process(world->client, world->scope, &request, on_stopped, NULL);
	loop_advance(world->loop, 50);
	box.process_list.processes[0].started_ms++;
	loop_advance(world->loop, 60000);
	assert_string_equal(buffer_text(&box.log), "2>7 ended");
}

TEST(a_process_that_outlasts_every_signal_is_reported)
{
	struct world *world = *state;
	struct stop_request request = {add_box(world, 0), 7};
	add_process(&box.process_list, 7, 0, 0);
	client_stop_process(world->client, world->scope, &request, on_stopped, NULL);
	loop_advance(world->loop, 60000);
	assert_contains(buffer_text(&box.log), "2>7 15>7 9>7 node");
	assert_contains(buffer_text(&box.log), "outlasted SIGKILL");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(rows_follow_their_parents_with_ports_and_recent_cpu),
		WORLD_TEST(whatever_the_parents_each_process_has_one_row),
		WORLD_TEST(a_tree_keeps_current_where_that_is_cheap),
		WORLD_TEST(elsewhere_nothing_is_polled),
		WORLD_TEST(a_port_is_announced_each_time_that_it_begins_to_listen),
		WORLD_TEST(stopping_spares_a_later_process_with_the_same_pid),
		WORLD_TEST(a_process_that_outlasts_every_signal_is_reported),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
