#include <fcntl.h>
#include <pty.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "fixture.h"
#include "loop/fd_io.h"

enum {
	LARGE = 1024 * 1024 + 3
};

struct flow {
	struct fd_reader *reader;
	struct buffer read;
	bool pauses, ended;
	int drains;
	struct error error;
};

static void on_data(void *context, struct span bytes)
{
	struct flow *flow = context;
	buffer_append_span(&flow->read, bytes);
	if (flow->pauses)
		fd_reader_pause(flow->reader);
}

static void on_end(void *context, const struct error *error)
{
	struct flow *flow = context;
	assert_false(flow->ended);
	flow->ended = true;
	if (error)
		flow->error = *error;
}

static void on_drained(void *context)
{
	((struct flow *)context)->drains++;
}

static const struct fd_reader_callbacks reading = {on_data, on_end};
static const struct fd_writer_callbacks writing = {on_drained, on_end};

static void assert_read(struct flow *flow, struct buffer *sent)
{
	assert_int_equal(flow->error.kind, ERROR_NONE);
	assert_int_equal(flow->read.length, sent->length);
	assert_memory_equal(flow->read.data, sent->data, sent->length);
	buffer_finish(&flow->read);
	buffer_finish(sent);
}

/* One thread has both ends, so a write that blocked would never return. */
static void check_channel(struct loop_fixture *fixture, int from, int to)
{
	struct buffer sent = {0};
	struct flow flow = {0};
	fill_with_noise(&sent, LARGE);
	struct fd_writer *writer = fd_writer_create(fixture->scope, to, &writing, &flow);
	fd_writer_write(writer, buffer_span(&sent));
	loop_settle(fixture->loop);
	assert_true(fd_writer_queued(writer) > 0);

	fd_reader_create(fixture->scope, from, &reading, &flow);
	AWAIT(fixture->loop, flow.read.length == sent.length);
	assert_int_equal(flow.drains, 1);
	assert_false((fcntl(from, F_GETFL) | fcntl(to, F_GETFL)) & O_NONBLOCK);

	fd_writer_destroy(writer);
	close(to);
	AWAIT(fixture->loop, flow.ended);
	assert_read(&flow, &sent);
	close(from);
}

TEST(a_pipe_carries_every_byte_without_blocking)
{
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	check_channel(*state, ends[0], ends[1]);
}

TEST(a_socket_carries_every_byte_without_blocking)
{
	int ends[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	check_channel(*state, ends[0], ends[1]);
}

TEST(a_terminal_carries_every_byte_without_blocking)
{
	int master, slave;
	struct termios raw = {0};
	cfmakeraw(&raw);
	assert_int_equal(openpty(&master, &slave, NULL, &raw, NULL), 0);
	check_channel(*state, master, slave);
}

TEST(a_file_is_written_and_read_back_through_pauses)
{
	struct loop_fixture *fixture = *state;
	int fd = open(fixture->folder, O_TMPFILE | O_RDWR, 0600);
	struct buffer sent = {0};
	struct flow flow = {.pauses = true};
	fill_with_noise(&sent, LARGE);
	struct fd_writer *writer = fd_writer_create(fixture->scope, fd, &writing, &flow);
	fd_writer_write(writer, span_first(buffer_span(&sent), 10));
	fd_writer_write(writer, span_after(buffer_span(&sent), 10));
	AWAIT(fixture->loop, flow.drains == 1);

	lseek(fd, 0, SEEK_SET);
	flow.reader = fd_reader_create(fixture->scope, fd, &reading, &flow);
	while (!flow.ended) {
		size_t before = flow.read.length;
		loop_settle(fixture->loop);
		assert_true(flow.read.length - before <= 64 * 1024);
		fd_reader_resume(flow.reader);
	}
	assert_read(&flow, &sent);
	close(fd);
}

TEST(a_reader_that_went_away_fails_the_writer_once_and_later)
{
	struct loop_fixture *fixture = *state;
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	close(ends[0]);
	struct flow flow = {0};
	struct fd_writer *writer = fd_writer_create(fixture->scope, ends[1], &writing, &flow);
	fd_writer_write(writer, span_of("lost"));
	assert_false(flow.ended);
	AWAIT(fixture->loop, flow.ended);
	fd_writer_write(writer, span_of("dropped"));
	loop_settle(fixture->loop);
	assert_int_equal(flow.error.kind, ERROR_CANCELLED);
	assert_int_equal(fd_writer_queued(writer), 0);
	close(ends[1]);
}

TEST(a_full_disk_and_an_unreadable_input_are_errors)
{
	struct loop_fixture *fixture = *state;
	int full = open("/dev/full", O_WRONLY), folder = open(fixture->folder, O_RDONLY);
	struct flow out = {0}, in = {0};
	fd_writer_write(fd_writer_create(fixture->scope, full, &writing, &out), span_of("x"));
	fd_reader_create(fixture->scope, folder, &reading, &in);
	AWAIT(fixture->loop, out.ended && in.ended);
	assert_contains(out.error.cause, "No space left");
	assert_contains(in.error.cause, "Is a directory");
	close(full);
	close(folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_LOOP(a_pipe_carries_every_byte_without_blocking),
		ON_LOOP(a_socket_carries_every_byte_without_blocking),
		ON_LOOP(a_terminal_carries_every_byte_without_blocking),
		ON_LOOP(a_file_is_written_and_read_back_through_pauses),
		ON_LOOP(a_reader_that_went_away_fails_the_writer_once_and_later),
		ON_LOOP(a_full_disk_and_an_unreadable_input_are_errors),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
