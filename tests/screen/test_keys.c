/* The tables of commands, the config's bindings, the help screen and the manual. */
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "rig.h"

static void check_usual_keys(const struct keymap *keymap, const struct command_table *table,
                             const struct command *command)
{
	assert_ptr_equal(table->name ? table_command(table, command->name)
	                             : keymap_command(keymap, command->name),
	                 command);
	assert_true(command->keys || !table->name);
	char *names = xstrdup(command->keys);
	for (char *rest = names, *name; (name = strsep(&rest, " "));) {
		struct key key;
		assert_true(key_parse(name, &key));
		if (keymap_find(keymap, table->name ? table : &keys_after_prefix, key) != command)
			fail_msg("%s has lost the key %s", command->name, name);
	}
	free(names);
}

TEST(every_usual_key_is_bound_to_its_own_command)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	const struct keymap *keymap = app_keymap(rig->app);
	const struct command_table *table;
	for (size_t i = 0; (table = keymap_table_at(keymap, i)); i++) {
		for (size_t k = 0; k < table->count; k++)
			check_usual_keys(keymap, table, &table->commands[k]);
	}
}

TEST(config_changes_the_prefix_and_any_binding)
{
	struct rig *rig = *state;
	write_config(rig, "[keys]\nprefix = C-a\nsplit-beside = v\ndetach = none\n"
	                  "[keys.direct]\nnext-pane = M-o\n");
	struct fake_job *job = open_session(rig, "a");
	assert_shows(rig, "^A ? help");
	press(rig, "C-] C-a % C-a d C-a v M-o C-a C-a");
	assert_false(app_is_leaving(rig->app));
	assert_int_equal(app_workspace(rig->app)->pane_count, 2);
	assert_received(job, "\x1d\x01");
}

TEST(mistakes_give_file_line_and_suggestion_and_the_rest_holds)
{
	struct rig *rig = *state;
	write_config(rig, "[keys]\nsplit-besid = v\nzoom = Ctrl-Banana\nnew-tab = t\n"
	                  "[keys.direct]\ndetach = d\n");
	open_session(rig, "a");
	resize(rig, 200, 24);
	assert_shows(rig, "config:2:");
	assert_shows(rig, "\"split-beside\"?");
	assert_shows(rig, "config:3:");
	assert_shows(rig, "config:6:");
	press(rig, "d C-] t");
	assert_false(app_is_leaving(rig->app));
	assert_int_equal(app_workspace(rig->app)->tab_count, 2);
}

TEST(each_view_has_a_table_of_keys_and_its_hints_follow)
{
	struct rig *rig = *state;
	write_config(rig,
	             "[keys.wall]\nback = Q\n[keys.list]\nfilter = f\n[keys.rewnd]\nplay = p\n");
	open_session(rig, "a");
	resize(rig, 200, 24);
	assert_shows(rig, "config:6:");
	assert_shows(rig, "\"rewind\"?");
	press(rig, "C-] w q");
	assert_shows(rig, "Q leave");
	assert_shows(rig, "/ filter");
	press(rig, "Q C-] k");
	assert_hides(rig, "WATCHING");
	assert_shows(rig, "f filter");
	type(rig, "fUSR");
	assert_hides(rig, "TERM");
}

TEST(reload_takes_effect_at_once)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	for (int i = 0; i < 100; i++)
		fake_print(job, "line\r\n");
	assert_true(app_tty(rig->app)->reports.mouse);
	write_config(rig, "[terminal]\nscrollback = 10\n[keys]\nprefix = F1\n[ui]\nmouse = "
	                  "off\nborders = ascii\nsidebar-from = 80\n");
	press(rig, "C-] R");
	wait_ms(rig, 30000);
	assert_shows(rig, "F1 ? help");
	assert_hides(rig, "│");
	assert_false(app_tty(rig->app)->reports.mouse);
	press(rig, "F1 [");
	assert_shows(rig, "/10");
}

TEST(help_shows_the_keys_as_bound_filters_and_runs_them)
{
	struct rig *rig = *state;
	write_config(rig, "[keys]\nsplit-below = F5\n");
	struct fake_job *job = open_session(rig, "a");
	press(rig, "C-] ?");
	assert_shows(rig, "^] or F12");
	type(rig, "/split-below");
	assert_shows(rig, "F5");
	assert_hides(rig, "Detach");
	press(rig, "Enter");
	assert_int_equal(app_workspace(rig->app)->pane_count, 2);
	assert_received(job, "");
}

static void add_row(struct buffer *out, const struct command *command)
{
	buffer_append_text(out, "|");
	char *names = xstrdup(command->keys);
	for (char *rest = names, *key; (key = strsep(&rest, " "));)
		buffer_printf(out, " `%s%s`", text_equals(key, "|") ? "\\" : "", key);
	free(names);
	buffer_printf(out, " | %s | `%s` |\n", command->summary, command->name);
}

static void write_section(struct buffer *out, const struct keymap *keymap, bool of_views)
{
	const struct command_table *table;
	const char *title = NULL;
	for (size_t i = 0; (table = keymap_table_at(keymap, i)); i++) {
		if ((table->name != NULL) != of_views)
			continue;
		if (!text_equals(title, table->title)) {
			buffer_printf(out, "\n### %s\n\n", table->title);
			if (of_views)
				buffer_printf(out, "`[keys.%s]`\n\n", table->name);
			buffer_append_text(out, "| Keys | Does | Action |\n|---|---|---|\n");
		}
		title = table->title;
		for (size_t k = 0; k < table->count; k++)
			add_row(out, &table->commands[k]);
	}
}

static void write_tables(struct buffer *out, const struct keymap *keymap)
{
	buffer_append_text(out, "## After the prefix\n");
	write_section(out, keymap, false);
	buffer_append_text(out, "\n## With no prefix\n");
	write_section(out, keymap, true);
}

/* The tables end the page. With DUNEMUX_UPDATE_DOCS set, this writes them anew. */
TEST(manual_lists_exactly_the_keys_that_there_are)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	struct buffer manual = {0};
	assert_true(file_read(KEYS_MANUAL, 1 << 20, &manual, &rig->error));
	const char *tables = strstr(buffer_text(&manual), "## After the prefix\n");
	assert_non_null(tables);
	struct buffer wanted = {0};
	buffer_append(&wanted, manual.data, (size_t)(tables - manual.data));
	write_tables(&wanted, app_keymap(rig->app));
	if (getenv("DUNEMUX_UPDATE_DOCS"))
		assert_true(file_replace(KEYS_MANUAL, buffer_span(&wanted), 0644, &rig->error));
	else if (!text_equals(manual.data, wanted.data))
		fail_msg("doc/keys.md is out of date: run this test with DUNEMUX_UPDATE_DOCS=1");
	buffer_finish(&wanted);
	buffer_finish(&manual);
}

TEST(palette_knows_the_words_of_tmux_and_the_names_in_the_config)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	press(rig, "C-] :");
	type(rig, "new-window\r");
	assert_int_equal(app_workspace(rig->app)->tab_count, 2);
	press(rig, "C-] :");
	type(rig, "close-tab\r");
	assert_int_equal(app_workspace(rig->app)->tab_count, 1);
	press(rig, "C-] :");
	type(rig, "quit\r");
	assert_true(app_is_leaving(rig->app));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(every_usual_key_is_bound_to_its_own_command),
		SCREEN_TEST(config_changes_the_prefix_and_any_binding),
		SCREEN_TEST(mistakes_give_file_line_and_suggestion_and_the_rest_holds),
		SCREEN_TEST(each_view_has_a_table_of_keys_and_its_hints_follow),
		SCREEN_TEST(reload_takes_effect_at_once),
		SCREEN_TEST(help_shows_the_keys_as_bound_filters_and_runs_them),
		SCREEN_TEST(manual_lists_exactly_the_keys_that_there_are),
		SCREEN_TEST(palette_knows_the_words_of_tmux_and_the_names_in_the_config),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
