/*
 * The TUI with no terminal: keys in, a grid out. It has the fake endpoints `local` and `prod`, a
 * manual clock, and a state folder of its own. Every step ends with the screen up to date.
 */
#pragma once

#include "fake_tty.h"
#include "loop/loop.h"
#include "support/fake_backend.h"
#include "support/unit.h"
#include "tui/shell/tui.h"

struct rig {
	struct loop *loop;
	struct client *client;
	struct fake_backend *local, *prod;
	struct app *app; /* NULL while the TUI is closed */
	char *folder;    /* for the state, the config and the sockets */
	char *screen;
	struct buffer summary;
	struct error error;
};

int rig_create(void **state);
int rig_destroy(void **state);

#define SCREEN_TEST(name) cmocka_unit_test_setup_teardown(name, rig_create, rig_destroy)

/* `options.client` is filled in. */
void open_tui(struct rig *rig, struct tui_options options);
/* Adds the running session `web/NAME` to `local`, and opens the TUI on it. */
struct fake_job *open_session(struct rig *rig, const char *name);
struct job_ref ref_of(const struct fake_job *job);
/* As `tui_run` ends. Returns its result. */
bool close_tui(struct rig *rig);
/* With no chance to save anything. */
void kill_tui(struct rig *rig);
/* Writes a file below the rig's folder. A config is also loaded, unless the TUI is open. */
void write_file(struct rig *rig, const char *name, const char *text);
void write_config(struct rig *rig, const char *text);

void wait_ms(struct rig *rig, uint64_t milliseconds);
void send_event(struct rig *rig, struct input_event event);
/* tmux's names for keys, with spaces between: "C-] %". */
void press(struct rig *rig, const char *keys);
void type(struct rig *rig, const char *text);
void paste(struct rig *rig, struct span text);
void mouse(struct rig *rig, enum mouse_action action, enum mouse_button button, int col, int row);
void click(struct rig *rig, int col, int row);
void drag(struct rig *rig, int col, int row, int to_col, int to_row);
void resize(struct rig *rig, int cols, int rows);
void print(struct rig *rig, struct fake_job *job, const char *text);

/* Borrowed until the next call. */
const char *screen(struct rig *rig);
/* Where the text first is on screen. Fails the test if it is not there. */
struct position locate(struct rig *rig, const char *text);
void click_on(struct rig *rig, const char *text);
/* The session that the focused pane shows. */
struct fake_job *focused_job(struct rig *rig);

void check_text(const char *whole, const char *part, bool wanted, const char *file, int line);

#define assert_contains(whole, part) check_text(whole, part, true, __FILE__, __LINE__)
#define assert_shows(rig, text) check_text(screen(rig), text, true, __FILE__, __LINE__)
#define assert_hides(rig, text) check_text(screen(rig), text, false, __FILE__, __LINE__)
#define assert_received(job, text) assert_string_equal(buffer_text(&(job)->input), text)
#define assert_size(fake, want_cols, want_rows) \
	(assert_int_equal((fake)->job.cols, want_cols), \
	 assert_int_equal((fake)->job.rows, want_rows))
