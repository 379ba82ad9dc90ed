#include "typist.h"

#include <stdlib.h>

#include "tty/decode/decoder.h"
#include "tui/features/copy/copy_mode.h"
#include "tui/widgets/list_view.h"

int type_into(int (*take)(void *widget, const struct input_event *event), void *widget,
              const char *bytes, int clicks)
{
	struct decoder decoder = {0};
	int result = 0;
	decoder_feed(&decoder, span_of(bytes));
	decoder_expire(&decoder);
	for (struct decoded item; decoder_next(&decoder, &item);) {
		item.event.clicks = clicks;
		result = take(widget, &item.event);
	}
	decoder_finish(&decoder);
	return result;
}

const struct keymap *keymap_with(struct config *config)
{
	static struct keymap *keymap;
	if (!keymap) {
		keymap = keymap_create();
		keymap_add_table(keymap, &list_keys);
		keymap_add_table(keymap, &copy_keys);
	}
	keymap_load(keymap, config);
	return keymap;
}

const struct keymap *usual_keymap(void)
{
	return keymap_with(&(struct config){0});
}

const struct theme *plain_theme(void)
{
	static struct theme theme;
	theme = theme_make(THEME_DARK, &(struct color_scheme){0}, NULL, true);
	return &theme;
}

void expect_screen(const struct canvas *canvas, const char *expected)
{
	char *screen = canvas_dump(canvas);
	assert_string_equal(screen, expected);
	free(screen);
}

bool screen_has(const struct canvas *canvas, const char *text)
{
	char *screen = canvas_dump(canvas);
	bool found = strstr(screen, text) != NULL;
	free(screen);
	return found;
}
