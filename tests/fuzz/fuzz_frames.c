/*
 * A terminal's socket. Each part is a message: text if it starts with a brace, else binary. One
 * that starts with a plus is more of the message before it.
 */
#include "backend/wire/translator.h"
#include "harness.h"

static bool check_event(void *context, const struct link_event *event)
{
	buffer_append_span(context, event->bytes);
	CHECK(event->cols >= 0 && event->cols <= JOB_MAX_SIZE);
	CHECK(event->rows >= 0 && event->rows <= JOB_MAX_SIZE);
	if (event->error)
		check_error(event->error);
	return event->kind != LINK_CLOSED;
}

/* What was understood is written in a form that reads the same. */
static void check_frame(struct span text)
{
	struct frame frame, again;
	if (!frame_parse(text, &frame) || frame.type == FRAME_UNKNOWN)
		return;
	CHECK(is_printable(frame.message) && is_printable(frame.code));
	struct buffer written = {0};
	frame_format(&written, &frame);
	CHECK(frame_parse(buffer_span(&written), &again) && again.type == frame.type);
	buffer_finish(&written);
}

void fuzz(struct span input)
{
	struct buffer output = {0};
	struct translator translator = {check_event, &output, .resuming = input.length % 2};
	size_t length = input.length;
	bool open = true;
	for (struct span message; open && take_part(&input, &message);) {
		check_frame(message);
		open = span_starts_with(message, "{")
		               ? translator_text(&translator, message)
		               : translator_binary(&translator, message,
		                                   !span_starts_with(input, "+"));
	}
	CHECK(translator.packed || output.length <= length);
	translator_finish(&translator);
	buffer_finish(&output);
}
