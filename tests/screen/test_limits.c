/* The limits of the terminal, of listings and of the TUI. */
#include <stdlib.h>
#include <string.h>

#include "screen/rig.h"
#include "tree/manifest.h"
#include "tui/features/wall/wall.h"
#include "unit/term/helpers.h"

/* The caller frees it. */
static char *repeated(const char *before, const char *piece, size_t count, const char *after)
{
	struct buffer text = {0};
	buffer_append_text(&text, before);
	for (size_t i = 0; i < count; i++)
		buffer_append_text(&text, piece);
	buffer_append_text(&text, after);
	char *copy = xstrdup(buffer_text(&text));
	buffer_finish(&text);
	return copy;
}

/* Frees `output`, which must show only an "x". Gives that cell's style. */
static struct style style_of_x(char *output)
{
	struct terminal *terminal = terminal_showing(10, 2, output);
	assert_screen(terminal, "x");
	struct style style = cell_at(terminal, 0, 0).style;
	terminal_destroy(terminal);
	free(output);
	return style;
}

TEST(a_screen_is_clamped_to_1000_by_1000)
{
	struct terminal *terminal = terminal_showing(10, 2, "");
	terminal_resize(terminal, 1001, 1 << 30);
	assert_int_equal(terminal_cols(terminal), 1000);
	assert_int_equal(terminal_rows(terminal), 1000);
	terminal_destroy(terminal);
}

TEST(a_sequence_over_256_bytes_is_dropped)
{
	assert_int_not_equal(style_of_x(repeated("\033[", "0", 251, "31mx")).foreground, 0);
	assert_int_equal(style_of_x(repeated("\033[", "0", 257, "31mx")).foreground, 0);
}

TEST(parameters_after_the_32nd_are_ignored)
{
	assert_int_not_equal(style_of_x(repeated("\033[", "1;", 31, "31mx")).foreground, 0);
	assert_int_equal(style_of_x(repeated("\033[", "1;", 32, "31mx")).foreground, 0);
}

TEST(a_hyperlink_over_8192_bytes_is_plain_text)
{
	assert_int_not_equal(style_of_x(repeated("\033]8;;a:", "b", 8190, "\ax")).link, 0);
	assert_int_equal(style_of_x(repeated("\033]8;;a:", "b", 8191, "\ax")).link, 0);
}

static void count_copied(void *context, struct span bytes)
{
	*(size_t *)context += bytes.length;
}

TEST(a_clipboard_write_over_4_mib_is_dropped)
{
	enum {
		QUADS = (1 << 20) - 2
	};
	size_t copied = 0;
	struct terminal_callbacks callbacks = {.clipboard = count_copied};
	struct terminal *terminal = terminal_create(10, 2, 0, &callbacks, &copied);
	for (size_t quads = QUADS; quads <= QUADS + 1; quads++) {
		char *output = repeated("\033]52;c;", "QUFB", quads, "\ax");
		feed(terminal, output);
		free(output);
		assert_int_equal(copied, 3 * QUADS);
	}
	assert_screen(terminal, "xx");
	terminal_destroy(terminal);
}

TEST(a_listing_holds_two_million_files_with_names_of_4095_bytes)
{
	struct manifest files = {0};
	struct error error;
	while (manifest_take(&files, &(struct entry){0}, &error))
		assert_in_range(files.count, 1, 2000000);
	assert_int_equal(files.count, 2000000);
	assert_int_equal(error.kind, ERROR_LIMIT);
	manifest_finish(&files);

	char *name = repeated("", "a", 4096, "");
	assert_true(name_is_contained(name + 1));
	assert_false(name_is_contained(name));
	free(name);
}

TEST(a_paste_over_48_mib_is_refused_whole)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	struct span text = {NULL, (48 << 20) + 1};
	char *bytes = memset(xmalloc(text.length), 'x', text.length);
	text.data = bytes;
	paste(rig, text);
	assert_shows(rig, "Nothing was pasted");
	assert_received(job, "");
	paste(rig, span_after(text, 1));
	wait_ms(rig, 1000);
	assert_int_equal(job->input.length, 48 << 20);
	free(bytes);
}

TEST(a_tab_holds_64_panes)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	resize(rig, 200, 60);
	for (int panes = 1; panes < 64; panes++)
		press(rig, "C-] % C-] M-5");
	assert_int_equal(list_count(&rig->local->jobs), 64);
	press(rig, "C-] %");
	assert_shows(rig, "No room");
	assert_int_equal(list_count(&rig->local->jobs), 64);
}

TEST(the_wall_holds_1000_tiles)
{
	struct rig *rig = *state;
	for (int count = 0; count < 1001; count++)
		fake_add_job(rig->local, "web", JOB_SESSION, "");
	open_tui(rig, (struct tui_options){.watch = true});
	assert_non_null(wall_tile_at(wall_on_screen(rig->app), 999));
	assert_null(wall_tile_at(wall_on_screen(rig->app), 1000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_screen_is_clamped_to_1000_by_1000),
		cmocka_unit_test(a_sequence_over_256_bytes_is_dropped),
		cmocka_unit_test(parameters_after_the_32nd_are_ignored),
		cmocka_unit_test(a_hyperlink_over_8192_bytes_is_plain_text),
		cmocka_unit_test(a_clipboard_write_over_4_mib_is_dropped),
		cmocka_unit_test(a_listing_holds_two_million_files_with_names_of_4095_bytes),
		SCREEN_TEST(a_paste_over_48_mib_is_refused_whole),
		SCREEN_TEST(a_tab_holds_64_panes),
		SCREEN_TEST(the_wall_holds_1000_tiles),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
