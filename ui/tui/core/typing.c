#include "tui/core/typing.h"

bool may_be_escape_and_key(const struct input_event *event)
{
	struct span bytes = event->bytes;
	return event->kind == INPUT_KEY && (event->key.modifiers & MOD_ALT) &&
	       ((bytes.length == 2 && bytes.data[0] == KEYCODE_ESCAPE) ||
	        span_starts_with(bytes, "\x1b\x1b"));
}

bool typing_encode(const struct terminal_modes *modes, const struct input_event *event,
                   struct paste *paste, struct buffer *out)
{
	/* Under modifyOtherKeys, Alt-: would type a character where vim was meant to leave insert
	 * mode. So what is in doubt goes on as it came. */
	bool in_doubt =
		may_be_escape_and_key(event) && event->bytes.length == 2 && !modes->kitty_flags;
	if (event->kind == INPUT_PASTE_BEGIN)
		paste_begin(paste, modes, out);
	else if (event->kind == INPUT_PASTE_TEXT)
		paste_write(paste, event->bytes, out);
	else if (event->kind == INPUT_PASTE_END)
		paste_end(paste, out);
	else if (event->kind == INPUT_KEY && !in_doubt)
		input_encode_key(modes, event->key, out);
	else
		buffer_append_span(out, event->bytes);
	return event->kind != INPUT_PASTE_BEGIN && event->kind != INPUT_PASTE_TEXT;
}
