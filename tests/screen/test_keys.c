/* The table of actions, the config's bindings, the help screen and the manual. */
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "rig.h"
#include "tui/features/copy/copy_keys.h"
#include "tui/features/sidebar/sidebar_keys.h"
#include "tui/keys/keymap.h"

TEST(every_usual_key_is_bound_to_its_own_action)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	const struct action *action;
	for (size_t i = 0; (action = action_at(i)); i++) {
		assert_ptr_equal(action_named(action->name), action);
		char *names = xstrdup(action->keys);
		char *rest = NULL;
		for (char *name = strtok_r(names, " ", &rest); name;
		     name = strtok_r(NULL, " ", &rest)) {
			struct key key;
			assert_true(key_parse(name, &key));
			if (keymap_find(rig->app->keymap, KEYS_AFTER_PREFIX, key) != action)
				fail_msg("%s has lost the key %s", action->name, name);
		}
		free(names);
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
	assert_false(rig->app->leaving);
	assert_int_equal(rig->app->workspace.pane_count, 2);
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
	assert_false(rig->app->leaving);
	assert_int_equal(rig->app->workspace.tab_count, 2);
}

TEST(reload_takes_effect_at_once)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	for (int i = 0; i < 100; i++)
		fake_print(job, "line\r\n");
	assert_true(rig->app->tty->reports.mouse);
	write_config(rig, "[terminal]\nscrollback = 10\n[keys]\nprefix = F1\n[ui]\nmouse = "
	                  "off\nborders = ascii\n");
	press(rig, "C-] R");
	wait_ms(rig, 30000);
	assert_shows(rig, "F1 ? help");
	assert_hides(rig, "│");
	assert_false(rig->app->tty->reports.mouse);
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
	assert_int_equal(rig->app->workspace.pane_count, 2);
	assert_received(job, "");
}

static void add_row(struct buffer *out, const char *keys, const char *summary, const char *name)
{
	buffer_append_text(out, "|");
	char *names = xstrdup(keys);
	char *rest = NULL;
	for (char *key = strtok_r(names, " ", &rest); key; key = strtok_r(NULL, " ", &rest))
		buffer_printf(out, " `%s%s`", text_equals(key, "|") ? "\\" : "", key);
	free(names);
	buffer_printf(out, " | %s |", summary);
	if (name)
		buffer_printf(out, " `%s` |", name);
	buffer_append_text(out, "\n");
}

static void write_tables(struct buffer *out, const struct copy_keys *copy_keys)
{
	static const char header[] = "| Keys | Does | Action |\n|---|---|---|\n";
	buffer_append_text(out, "## After the prefix\n");
	const struct action_group *group;
	for (size_t i = 0; (group = action_group_at(i)); i++) {
		buffer_printf(out, "\n### %s\n\n%s", group->title, header);
		for (size_t k = 0; k < group->count; k++)
			add_row(out, group->actions[k].keys, group->actions[k].summary,
			        group->actions[k].name);
	}
	buffer_append_text(out, "\n## In the side panes\n\n| Keys | Does |\n|---|---|\n");
	const struct sidebar_key *key;
	for (size_t i = 0; (key = sidebar_key_at(i)); i++)
		add_row(out, key->key, key->summary, NULL);
	buffer_printf(out, "\n## In copy mode\n\n%s", header);
	struct copy_key_help help;
	for (size_t i = 0; copy_keys_help(copy_keys, i, &help); i++)
		add_row(out, help.keys, help.summary, help.action);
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
	write_tables(&wanted, rig->app->copy_keys);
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
	assert_int_equal(rig->app->workspace.tab_count, 2);
	press(rig, "C-] :");
	type(rig, "close-tab\r");
	assert_int_equal(rig->app->workspace.tab_count, 1);
	press(rig, "C-] :");
	type(rig, "quit\r");
	assert_true(rig->app->leaving);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(every_usual_key_is_bound_to_its_own_action),
		SCREEN_TEST(config_changes_the_prefix_and_any_binding),
		SCREEN_TEST(mistakes_give_file_line_and_suggestion_and_the_rest_holds),
		SCREEN_TEST(reload_takes_effect_at_once),
		SCREEN_TEST(help_shows_the_keys_as_bound_filters_and_runs_them),
		SCREEN_TEST(manual_lists_exactly_the_keys_that_there_are),
		SCREEN_TEST(palette_knows_the_words_of_tmux_and_the_names_in_the_config),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
