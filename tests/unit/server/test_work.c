#include <stdatomic.h>
#include <unistd.h>

#include "server/listener.h"
#include "server/work.h"
#include "support/unit.h"

enum {
	MANY = 3 * SERVER_WORK_THREADS,
};

static struct {
	struct server *server;
	int gate[2]; /* a step that hangs reads this, until it is closed */
	struct server_work *hung[MANY];
	atomic_int begun, released;
	int done;
} rig;

static int set_up(void **state)
{
	struct server_listener listener;
	struct error error;
	assert_true(server_listener_open(&listener, "127.0.0.1:0", &error));
	rig.server = server_create(&(struct server_options){listener.fd}, NULL, NULL, &error);
	rig.begun = rig.released = rig.done = 0;
	return pipe(rig.gate);
}

static void hang(void *state)
{
	char byte;
	rig.begun++;
	if (read(rig.gate[0], &byte, 1) != 0)
		rig.begun = -1;
}

static void do_nothing(void *state)
{
}

static void count_release(void *state)
{
	rig.released++;
}

static void stop_after_all(void *state)
{
	if (++rig.done == MANY)
		server_stop(rig.server);
}

static void stop(void *state)
{
	server_stop(rig.server);
}

static void hang_many(const char *key)
{
	for (int i = 0; i < MANY; i++) {
		rig.hung[i] = server_work_create(rig.server, key, count_release, NULL);
		server_work_start(rig.hung[i], hang, stop_after_all);
	}
}

static void run_one(const char *key, bool reserved)
{
	struct server_work *work = server_work_create(rig.server, key, do_nothing, NULL);
	if (reserved)
		server_work_use_reserve(work);
	server_work_start(work, do_nothing, stop);
	server_run(rig.server);
	assert_false(server_work_busy(work));
	server_work_destroy(work);
}

static void destroy_all(bool gate_is_closed)
{
	for (int i = 0; i < MANY; i++)
		server_work_destroy(rig.hung[i]);
	if (!gate_is_closed)
		close(rig.gate[1]);
	server_destroy(rig.server);
	close(rig.gate[0]);
	assert_int_equal(rig.released, MANY);
}

static void one_hung_file_takes_one_thread_and_cancelled_steps_never_run(void **state)
{
	hang_many("/hung");
	run_one("/other", false);
	destroy_all(false);
	assert_in_range(rig.begun, 0, 1);
	assert_int_equal(rig.done, 0);
}

static void many_hung_files_leave_the_reserve_free(void **state)
{
	hang_many(NULL);
	run_one(NULL, true);
	destroy_all(false);
	assert_in_range(rig.begun, 0, SERVER_WORK_THREADS);
}

static void steps_beyond_the_threads_wait_their_turn(void **state)
{
	hang_many(NULL);
	close(rig.gate[1]);
	server_run(rig.server);
	assert_int_equal(rig.begun, MANY);
	destroy_all(true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(one_hung_file_takes_one_thread_and_cancelled_steps_never_run,
	                               set_up),
		cmocka_unit_test_setup(many_hung_files_leave_the_reserve_free, set_up),
		cmocka_unit_test_setup(steps_beyond_the_threads_wait_their_turn, set_up),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
