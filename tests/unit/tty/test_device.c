/* The whole of tty.h, on a PTY whose other end plays the user's terminal. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "loop/loop.h"
#include "support/unit.h"
#include "tty/capabilities.h"
#include "tty/device/tty.h"

#define FENCE_REPLY "\033[?62c"

struct desk {
	int master, slave, saved_input, saved_output;
	struct loop *loop;
	struct tty *tty;
	struct buffer shown, typed;
	int palettes, resizes, clicks;
	bool lend_on_input;
};

static void on_input(void *context, const struct input_event *event)
{
	struct desk *desk = context;
	buffer_append_span(&desk->typed, event->bytes);
	desk->clicks = event->clicks;
	if (desk->lend_on_input)
		tty_lend(desk->tty);
}

static void on_resized(void *context)
{
	((struct desk *)context)->resizes++;
}

static void on_palette(void *context)
{
	((struct desk *)context)->palettes++;
}

static void on_ended(void *context, int signal_number)
{
	fail_msg("ended by signal %d", signal_number);
}

static void set_environment(const char *term)
{
	clearenv();
	setenv("TERM", term, true);
}

static int set_up(void **state)
{
	struct desk *desk = *state = xcalloc(1, sizeof(*desk));
	desk->master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
	assert_int_equal(unlockpt(desk->master), 0);
	desk->slave = open(ptsname(desk->master), O_RDWR | O_NOCTTY);
	ioctl(desk->master, TIOCSWINSZ, &(struct winsize){50, 200});
	desk->saved_input = dup(STDIN_FILENO);
	desk->saved_output = dup(STDOUT_FILENO);
	desk->loop = loop_create_manual();
	set_environment("xterm-256color");
	return 0;
}

static void open_terminal(struct desk *desk)
{
	static const struct tty_callbacks callbacks = {on_input, on_resized, on_palette, on_ended};
	struct error error;
	dup2(desk->slave, STDIN_FILENO);
	dup2(desk->slave, STDOUT_FILENO);
	desk->tty = tty_open(desk->loop, &callbacks, desk, &error);
	assert_non_null(desk->tty);
}

static int tear_down(void **state)
{
	struct desk *desk = *state;
	close(desk->master); /* so that no reply is waited for */
	tty_close(desk->tty);
	dup2(desk->saved_input, STDIN_FILENO);
	dup2(desk->saved_output, STDOUT_FILENO);
	loop_destroy(desk->loop);
	close(desk->slave);
	close(desk->saved_input);
	close(desk->saved_output);
	buffer_finish(&desk->shown);
	buffer_finish(&desk->typed);
	free(desk);
	return 0;
}

static void type(struct desk *desk, const char *bytes)
{
	assert_int_equal(write(desk->master, bytes, strlen(bytes)), strlen(bytes));
}

/* Runs the loop, and reads the screen, until `record` has that text. */
static void run_until(struct desk *desk, const struct buffer *record, const char *text)
{
	for (int turns = 0; !strstr(buffer_text(record), text); turns++) {
		assert_true(turns < 60000);
		loop_settle(desk->loop);
		poll(&(struct pollfd){.fd = desk->master, .events = POLLIN}, 1, 1);
		ssize_t length = read(desk->master, buffer_reserve(&desk->shown, 4096), 4096);
		buffer_commit(&desk->shown, length > 0 ? (size_t)length : 0);
	}
}

static void present_full_frame(struct desk *desk, int number)
{
	struct area area = canvas_area(tty_canvas(desk->tty));
	uint64_t seed = number;
	for (int row = 0; row < area.rows; row++) {
		for (int col = 0; col < area.cols;)
			col = area_printf(area, col, row, (struct style){0}, "%zu",
			                  rng_below(&seed, 1 << 30));
	}
	area_fill(area_row(area, area.rows - 1), (struct style){0});
	/* In a colour of its own, so that all of it is sent whatever was there before. */
	area_printf(area, 0, area.rows - 1, (struct style){COLOR_INDEXED | number}, "frame-%d.",
	            number);
	tty_present(desk->tty);
}

TEST(the_first_frame_waits_for_no_reply)
{
	struct desk *desk = *state;
	open_terminal(desk);
	present_full_frame(desk, 1);
	run_until(desk, &desk->shown, "frame-1.");
	assert_false(tty_palette(desk->tty)->known);
}

TEST(replies_give_colours_and_features_and_are_not_typed)
{
	struct desk *desk = *state;
	open_terminal(desk);
	type(desk, "a\033P1$r0;38:2::1:2:3m\033\\\033]11;rgb:ffff/eeee/dddd\033\\"
	           "\033]4;15;rgb:01/02/03\a\033]4;16;rgb:01/02/03\a" FENCE_REPLY "z");
	run_until(desk, &desk->typed, "az");
	const struct outer_palette *palette = tty_palette(desk->tty);
	assert_int_equal(desk->palettes, 1);
	assert_true(palette->known);
	assert_int_equal(palette->depth, DEPTH_24_BIT);
	assert_int_equal(palette->colors.background, 0xffeedd);
	assert_int_equal(palette->colors.palette[15], 0x010203);
}

TEST(keys_typed_before_it_opens_are_kept)
{
	struct desk *desk = *state;
	type(desk, "early");
	open_terminal(desk);
	run_until(desk, &desk->typed, "early");
}

TEST(keys_read_before_lending_are_delivered_after_it)
{
	struct desk *desk = *state;
	open_terminal(desk);
	desk->lend_on_input = true;
	type(desk, FENCE_REPLY "abc");
	run_until(desk, &desk->typed, "a");
	loop_advance(desk->loop, 1000);
	assert_string_equal(buffer_text(&desk->typed), "a");
	desk->lend_on_input = false;
	tty_reclaim(desk->tty);
	run_until(desk, &desk->typed, "abc");
}

TEST(a_lone_escape_arrives_within_a_frame)
{
	struct desk *desk = *state;
	open_terminal(desk);
	type(desk, "a\033");
	run_until(desk, &desk->typed, "a");
	loop_advance(desk->loop, 16);
	assert_string_equal(buffer_text(&desk->typed), "a\033");
}

TEST(quick_clicks_on_one_cell_are_counted)
{
	struct desk *desk = *state;
	open_terminal(desk);
	type(desk, "\033[<0;5;5M\033[<0;5;5m\033[<0;5;5M");
	run_until(desk, &desk->typed, "m\033[<0;5;5M");
	assert_int_equal(desk->clicks, 2);
	loop_advance(desk->loop, 1000);
	type(desk, "\033[<0;5;5M");
	run_until(desk, &desk->typed, "M\033[<0;5;5M");
	assert_int_equal(desk->clicks, 1);
}

TEST(a_stalled_terminal_gets_the_newest_frame_and_no_backlog)
{
	struct desk *desk = *state;
	open_terminal(desk);
	for (int number = 1; number <= 60; number++)
		present_full_frame(desk, number);
	run_until(desk, &desk->shown, "frame-60.");
	assert_null(strstr(buffer_text(&desk->shown), "frame-30."));
}

TEST(over_ssh_frames_wait_for_the_terminal_itself)
{
	struct desk *desk = *state;
	setenv("SSH_CONNECTION", "somewhere", true);
	open_terminal(desk);
	type(desk, FENCE_REPLY "a");
	run_until(desk, &desk->typed, "a");
	for (int number = 1; number <= 9; number++) {
		present_full_frame(desk, number);
		char title[] = {'t', (char)('0' + number), '\0'};
		tty_set_title(desk->tty, title);
		run_until(desk, &desk->shown, title);
	}
	assert_null(strstr(buffer_text(&desk->shown), "frame-6."));
	assert_null(strstr(buffer_text(&desk->shown), "frame-9."));
	type(desk, FENCE_REPLY);
	run_until(desk, &desk->shown, "frame-9.");
}

TEST(titles_and_notices_carry_no_controls)
{
	struct desk *desk = *state;
	struct error error;
	open_terminal(desk);
	tty_set_title(desk->tty, "a\a\033[2J");
	tty_notify(desk->tty, "4;1", "\033\\");
	assert_true(tty_copy(desk->tty, span_of("hi\033"), &error));
	run_until(desk, &desk->shown,
	          "\033]2;a\\x07\\x1b[2J\033\\\033]9;dunemux: 4;1: \\x1b\\\a\033]52;c;aGkb\a");
}

TEST(lending_restores_the_modes_and_leaves_typing_to_the_borrower)
{
	struct desk *desk = *state;
	struct termios modes;
	open_terminal(desk);
	tty_set_reports(desk->tty, (struct tty_reports){.mouse = true});
	type(desk, FENCE_REPLY "a");
	run_until(desk, &desk->typed, "a");
	tty_lend(desk->tty);
	tcgetattr(desk->slave, &modes);
	assert_true(modes.c_lflag & ICANON);
	type(desk, "editor\n");
	run_until(desk, &desk->shown, "editor");
	char line[16] = "";
	assert_int_equal(read(desk->slave, line, sizeof(line)), 7);

	buffer_truncate(&desk->shown, 0);
	tty_reclaim(desk->tty);
	run_until(desk, &desk->shown, "\033[?1002h");
	assert_int_equal(desk->resizes, 1);
}

TEST(capabilities_come_from_terminfo_and_the_environment)
{
	struct capabilities found;
	struct error error;
	assert_true(capabilities_detect(&found, &error) && found.unicode);
	assert_int_equal(found.depth, DEPTH_256);
	setenv("COLORTERM", "truecolor", true);
	setenv("LANG", "C", true);
	assert_true(capabilities_detect(&found, &error) && !found.unicode);
	assert_int_equal(found.depth, DEPTH_24_BIT);
	setenv("NO_COLOR", "1", true);
	assert_true(capabilities_detect(&found, &error));
	assert_int_equal(found.depth, DEPTH_NONE);
	set_environment("linux");
	assert_true(capabilities_detect(&found, &error) && !found.tolerant);
	assert_int_equal(found.depth, DEPTH_8);
	set_environment("not-yet-invented");
	assert_true(capabilities_detect(&found, &error));
	set_environment("dumb");
	assert_false(capabilities_detect(&found, &error));
	assert_non_null(strstr(error.cause, "TERM=dumb"));
}

#define AT_DESK(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

TEST(an_interrupt_for_the_borrower_is_not_ours_however_late_the_loop_runs)
{
	struct desk *desk = *state;
	open_terminal(desk);
	type(desk, FENCE_REPLY "a");
	run_until(desk, &desk->typed, "a");
	tty_lend(desk->tty);
	raise(SIGINT);
	raise(SIGQUIT);
	tty_reclaim(desk->tty);
	type(desk, "b");
	run_until(desk, &desk->typed, "b");

	struct sigaction action;
	sigaction(SIGINT, NULL, &action);
	assert_true(action.sa_handler != SIG_IGN);
}

TEST(of_a_flood_of_copies_and_bells_only_the_ends_get_out)
{
	struct desk *desk = *state;
	struct error error;
	open_terminal(desk);
	tty_set_title(desk->tty, "start");
	for (int i = 0; i < 1000; i++) {
		tty_bell(desk->tty);
		assert_true(tty_copy(desk->tty, span_of(i == 999 ? "end" : "hi!"), &error));
	}
	run_until(desk, &desk->shown, "aGkh");
	loop_advance(desk->loop, 1000);
	run_until(desk, &desk->shown, "start\033\\\a\033]52;c;aGkh\a\033]52;c;ZW5k\a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_DESK(the_first_frame_waits_for_no_reply),
		AT_DESK(replies_give_colours_and_features_and_are_not_typed),
		AT_DESK(keys_typed_before_it_opens_are_kept),
		AT_DESK(keys_read_before_lending_are_delivered_after_it),
		AT_DESK(a_lone_escape_arrives_within_a_frame),
		AT_DESK(quick_clicks_on_one_cell_are_counted),
		AT_DESK(a_stalled_terminal_gets_the_newest_frame_and_no_backlog),
		AT_DESK(over_ssh_frames_wait_for_the_terminal_itself),
		AT_DESK(titles_and_notices_carry_no_controls),
		AT_DESK(lending_restores_the_modes_and_leaves_typing_to_the_borrower),
		AT_DESK(capabilities_come_from_terminfo_and_the_environment),
		AT_DESK(an_interrupt_for_the_borrower_is_not_ours_however_late_the_loop_runs),
		AT_DESK(of_a_flood_of_copies_and_bells_only_the_ends_get_out),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
