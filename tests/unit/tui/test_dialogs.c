#include <stdlib.h>

#include "tui/widgets/dialog.h"
#include "typist.h"

static const struct menu_item SIGNALS[] = {
	{"Interrupt", "INT", 'i'},
	{"Stop", "not on this endpoint", 's', true},
	{"Kill", "KILL", 'k'},
};

static int take(void *dialog, const struct input_event *event)
{
	dialog_set_keymap(dialog, usual_keymap());
	return dialog_input(dialog, event);
}

static enum dialog_state press(struct dialog *dialog, const char *keys)
{
	return type_into(take, dialog, keys, 1);
}

static struct canvas *draw(struct dialog *dialog, int cols, int rows)
{
	struct canvas *canvas = canvas_create(cols, rows);
	dialog_set_keymap(dialog, usual_keymap());
	dialog_draw(dialog, canvas_area(canvas), plain_theme());
	return canvas;
}

static bool shows(struct dialog *dialog, const char *text)
{
	struct canvas *canvas = draw(dialog, 80, 24);
	bool found = screen_has(canvas, text);
	canvas_destroy(canvas);
	return found;
}

static struct dialog *removal_question(void)
{
	return confirm_create(&(struct confirm_spec){
		"Remove web", "Its files \033[2Jwill be lost for good.", "Remove", true});
}

TEST(a_question_wraps_its_message_and_shows_its_keys)
{
	struct dialog *dialog = removal_question();
	struct canvas *canvas = draw(dialog, 30, 6);
	expect_screen(canvas, "+ Remove web ----------------+\n"
	                      "| Its files \\x1b[2Jwill be   |\n"
	                      "| lost for good.             |\n"
	                      "|                            |\n"
	                      "|  y Remove    n Cancel      |\n"
	                      "+----------------------------+\n");
	assert_int_equal(press(dialog, "\033[<0;6;5M"), DIALOG_ACCEPTED);
	canvas_destroy(canvas);
	dialog_destroy(dialog);
}

TEST(a_dangerous_question_is_not_accepted_by_accident)
{
	struct dialog *dialog = removal_question();
	assert_int_equal(press(dialog, PASTED("y")), DIALOG_OPEN);
	assert_int_equal(press(dialog, "\r"), DIALOG_CANCELLED);
	assert_int_equal(press(dialog, "\t\r"), DIALOG_ACCEPTED);
	assert_int_equal(press(dialog, "y"), DIALOG_ACCEPTED);
	dialog_destroy(dialog);
}

TEST(a_menu_chooses_by_shortcut_but_never_a_disabled_item)
{
	struct dialog *dialog = menu_create(&(struct menu_spec){"Signal", NULL, SIGNALS, 3});
	assert_true(shows(dialog, "not on this endpoint"));
	assert_int_equal(press(dialog, "s\r"), DIALOG_OPEN);
	assert_int_equal(press(dialog, "k"), DIALOG_ACCEPTED);
	assert_int_equal(menu_choice(dialog), 2);
	assert_int_equal(press(dialog, "/int\r"), DIALOG_ACCEPTED);
	assert_string_equal(menu_label(dialog), "Interrupt");
	assert_int_equal(press(dialog, ESCAPE ESCAPE), DIALOG_CANCELLED);
	dialog_destroy(dialog);
}

TEST(late_items_keep_the_filter_and_the_selection)
{
	struct dialog *dialog = menu_create(&(struct menu_spec){"Go", NULL, &SIGNALS[2], 1, true});
	press(dialog, "i");
	menu_set_items(dialog, SIGNALS, 3);
	assert_true(shows(dialog, "Interrupt"));
	assert_false(shows(dialog, "Stop"));
	assert_string_equal(menu_label(dialog), "Kill");
	dialog_destroy(dialog);
}

static void remember_directory(void *asked, const char *directory)
{
	xstrset(asked, directory);
}

static void offer(struct dialog *dialog, const char *directory)
{
	struct strv names = {0};
	strv_extend(&names,
	            (const char *const[]){"main.h", "main.c", ".git/", "net/", "é1", "è2", NULL});
	prompt_offer_names(dialog, directory, &names);
	strv_finish(&names);
}

TEST(tab_completes_what_is_shared_and_then_takes_turns)
{
	char *asked = NULL;
	struct dialog *dialog =
		prompt_create(&(struct prompt_spec){.title = "Upload",
	                                            .initial = "src/m",
	                                            .list_directory = remember_directory,
	                                            .context = &asked});
	press(dialog, "\t");
	assert_string_equal(asked, "src/");
	offer(dialog, "src/");
	assert_string_equal(prompt_text(dialog), "src/main.");
	assert_true(shows(dialog, "main.h"));
	press(dialog, "\t\t");
	assert_string_equal(prompt_text(dialog), "src/main.h");

	press(dialog, "\025n\t");
	offer(dialog, "");
	assert_string_equal(prompt_text(dialog), "net/");
	press(dialog, "\t");
	offer(dialog, "net/");
	assert_false(shows(dialog, ".git"));
	press(dialog, "z\t");
	offer(dialog, "net/");
	assert_true(shows(dialog, "no name starts like that"));
	free(asked);
	dialog_destroy(dialog);
}

TEST(names_that_typing_has_overtaken_are_dropped)
{
	char *asked = NULL;
	struct dialog *dialog = prompt_create(
		&(struct prompt_spec){.list_directory = remember_directory, .context = &asked});
	press(dialog, "m\ta");
	offer(dialog, "");
	assert_string_equal(prompt_text(dialog), "ma");
	free(asked);
	dialog_destroy(dialog);
}

TEST(a_complaint_stays_until_the_text_changes)
{
	struct dialog *dialog =
		prompt_create(&(struct prompt_spec){.title = "Key", .secret = true});
	assert_int_equal(press(dialog, "hunter2\r"), DIALOG_ACCEPTED);
	prompt_complain(dialog, "it was refused");
	assert_true(shows(dialog, "it was refused"));
	assert_true(shows(dialog, "> *******"));
	press(dialog, "\177");
	assert_false(shows(dialog, "it was refused"));
	dialog_destroy(dialog);
}

TEST(every_dialog_fits_every_screen)
{
	struct dialog *dialogs[] = {
		removal_question(),
		menu_create(&(struct menu_spec){"日本語", "which one?", SIGNALS, 3, true}),
		menu_create(&(struct menu_spec){0}),
		prompt_create(&(struct prompt_spec){"Name", "日本語 words", "typed"}),
	};
	const char *essentials[] = {"y Remove", "Interrupt", "nothing", "typed"};
	for (size_t i = 0; i < COUNT_OF(dialogs); i++) {
		for (int size = 0; size < 30 * 10; size++) {
			int cols = 1 + size % 30;
			int rows = 1 + size / 30;
			struct canvas *canvas = draw(dialogs[i], cols, rows);
			assert_true(cols < 20 || rows < 6 || screen_has(canvas, essentials[i]));
			canvas_destroy(canvas);
		}
		dialog_destroy(dialogs[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_question_wraps_its_message_and_shows_its_keys),
		cmocka_unit_test(a_dangerous_question_is_not_accepted_by_accident),
		cmocka_unit_test(a_menu_chooses_by_shortcut_but_never_a_disabled_item),
		cmocka_unit_test(late_items_keep_the_filter_and_the_selection),
		cmocka_unit_test(tab_completes_what_is_shared_and_then_takes_turns),
		cmocka_unit_test(names_that_typing_has_overtaken_are_dropped),
		cmocka_unit_test(a_complaint_stays_until_the_text_changes),
		cmocka_unit_test(every_dialog_fits_every_screen),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
