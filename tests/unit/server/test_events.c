#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "server/events.h"
#include "server/listener.h"
#include "support/unit.h"

static struct {
	struct server *server;
	int pipe[2];
	struct server_watch *watch;
	struct server_timer *timer;
	struct buffer seen;
} rig;

static int set_up(void **state)
{
	struct server_listener listener;
	struct error error;
	assert_true(server_listener_open(&listener, "127.0.0.1:0", &error));
	rig.server = server_create(&(struct server_options){listener.fd}, NULL, NULL, &error);
	assert_non_null(rig.server);
	return pipe2(rig.pipe, O_NONBLOCK);
}

static int tear_down(void **state)
{
	server_watch_destroy(rig.watch);
	server_timer_destroy(rig.timer);
	rig.watch = NULL;
	rig.timer = NULL;
	server_destroy(rig.server);
	close(rig.pipe[0]);
	close(rig.pipe[1]);
	buffer_finish(&rig.seen);
	return 0;
}

static void watch(int fd, unsigned wanted, server_watch_callback *callback)
{
	rig.watch = server_watch_create(rig.server, fd, callback, NULL);
	server_watch_set(rig.watch, wanted);
}

static void after(uint64_t delay_ms, void (*callback)(void *context))
{
	rig.timer = server_timer_create(rig.server, callback, NULL);
	server_timer_start(rig.timer, delay_ms);
}

static void hang_up(int end)
{
	close(rig.pipe[end]);
	rig.pipe[end] = -1;
}

static void stop(void *context)
{
	server_stop(rig.server);
}

static void resume(void *context)
{
	server_watch_set(rig.watch, SERVER_READABLE);
}

static void read_a_byte(void *context, unsigned ready)
{
	assert_int_equal(ready, SERVER_READABLE);
	char byte;
	if (read(rig.pipe[0], &byte, 1) == 0)
		stop(NULL);
	else
		buffer_append_byte(&rig.seen, byte);
}

static void read_a_byte_and_pause(void *context, unsigned ready)
{
	assert_false(server_timer_running(rig.timer));
	read_a_byte(context, ready);
	server_watch_set(rig.watch, 0);
	server_timer_start(rig.timer, 2);
}

TEST(all_that_came_before_a_hang_up_is_read)
{
	assert_int_equal(write(rig.pipe[1], "abc", 3), 3);
	hang_up(1);
	watch(rig.pipe[0], SERVER_READABLE | SERVER_UNHURRIED, read_a_byte);
	server_run(rig.server);
	assert_string_equal(buffer_text(&rig.seen), "abc");
}

TEST(a_paused_watch_is_silent_and_loses_nothing)
{
	assert_int_equal(write(rig.pipe[1], "abc", 3), 3);
	hang_up(1);
	watch(rig.pipe[0], 0, read_a_byte_and_pause);
	after(2, resume);
	server_run(rig.server);
	assert_string_equal(buffer_text(&rig.seen), "abc");
}

static void write_until_refused(void *context, unsigned ready)
{
	assert_int_equal(ready, SERVER_WRITABLE);
	if (write(rig.pipe[1], "x", 1) < 0)
		stop(NULL);
	else
		buffer_append_byte(&rig.seen, 'x');
	if (rig.seen.length == 3)
		hang_up(0);
}

TEST(room_to_write_is_reported_again_and_again_and_so_is_a_reader_that_has_gone)
{
	watch(rig.pipe[1], SERVER_WRITABLE, write_until_refused);
	server_run(rig.server);
	assert_string_equal(buffer_text(&rig.seen), "xxx");
}

static void destroy_own_watch(void *context, unsigned ready)
{
	assert_non_null(rig.watch);
	server_watch_destroy(rig.watch);
	rig.watch = NULL;
	after(5, stop);
}

TEST(a_watch_that_destroys_itself_lets_go_of_its_descriptor)
{
	watch(rig.pipe[1], SERVER_WRITABLE, destroy_own_watch);
	server_run(rig.server);
	hang_up(1);
	assert_int_equal(read(rig.pipe[0], &(char){0}, 1), 0);
}

static void note(void *context)
{
	buffer_append_text(&rig.seen, context);
}

TEST(timers_fire_in_order_and_never_early)
{
	uint64_t start_ms = clock_monotonic_ms();
	struct server_timer *timers[] = {
		server_timer_create(rig.server, note, "first "),
		server_timer_create(rig.server, note, "second "),
		server_timer_create(rig.server, note, "stopped "),
	};
	server_timer_start(timers[2], 60000);
	server_timer_start(timers[0], 0);
	server_timer_start(timers[1], 5);
	server_timer_start(timers[2], 2);
	server_timer_stop(timers[2]);
	after(10, stop);
	server_run(rig.server);
	assert_string_equal(buffer_text(&rig.seen), "first second ");
	assert_true(clock_monotonic_ms() - start_ms >= 10);
	for (size_t i = 0; i < COUNT_OF(timers); i++)
		server_timer_destroy(timers[i]);
}

#define SERVER_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	signal(SIGPIPE, SIG_IGN);
	const struct CMUnitTest tests[] = {
		SERVER_TEST(all_that_came_before_a_hang_up_is_read),
		SERVER_TEST(a_paused_watch_is_silent_and_loses_nothing),
		SERVER_TEST(
			room_to_write_is_reported_again_and_again_and_so_is_a_reader_that_has_gone),
		SERVER_TEST(a_watch_that_destroys_itself_lets_go_of_its_descriptor),
		SERVER_TEST(timers_fire_in_order_and_never_early),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
