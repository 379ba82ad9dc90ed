#include "tty/input.h"

bool input_is_modifier(const struct input_event *event)
{
	/* The kitty protocol's numbers: the three locks, and Left Shift up to the last key. */
	enum {
		CAPS_LOCK = 57358,
		NUM_LOCK = 57360,
		LEFT_SHIFT = 57441,
	};
	uint32_t code = event->key.code;
	return event->kind == INPUT_KEY && ((code >= CAPS_LOCK && code <= NUM_LOCK) ||
	                                    (code >= LEFT_SHIFT && code <= KEYCODE_LAST));
}

struct key input_key(const struct input_event *event)
{
	if (event->kind != INPUT_KEY || event->key.action == KEY_RELEASED ||
	    input_is_modifier(event))
		return (struct key){0};
	return key_normalize(event->key);
}

bool input_is(const struct input_event *event, uint32_t code, unsigned modifiers)
{
	struct key key = input_key(event);
	return key.code != 0 && key_equals(key, (struct key){.code = code, .modifiers = modifiers});
}

bool input_is_press(const struct input_event *event, enum mouse_button button)
{
	return event->kind == INPUT_MOUSE && event->mouse.action == MOUSE_PRESSED &&
	       event->mouse.button == button;
}

uint32_t input_character(const struct input_event *event)
{
	struct key key = input_key(event);
	return key.code != 0 ? key_character(key) : 0;
}

bool input_is_cancel(const struct input_event *event)
{
	return input_is(event, KEYCODE_ESCAPE, 0) || input_is(event, 'c', MOD_CTRL) ||
	       input_is(event, 'g', MOD_CTRL) || input_is(event, '[', MOD_CTRL);
}

bool input_is_enter(const struct input_event *event)
{
	return input_is(event, KEYCODE_ENTER, 0) || input_is(event, 'j', MOD_CTRL) ||
	       input_is(event, 'm', MOD_CTRL);
}
