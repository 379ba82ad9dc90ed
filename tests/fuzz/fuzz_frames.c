/*
 * A terminal's socket. Each part is a message: text if it starts with a brace, else binary. One
 * that starts with a plus is more of the message before it.
 */
#include "backend/drivers/bridge_0_12/exit_mark.h"
#include "backend/wire/frame_decoder.h"
#include "harness.h"
#include "term/wire_colors.h"

static bool check_event(void *context, const struct link_event *event)
{
	buffer_append_span(context, event->bytes);
	CHECK(event->cols >= 0 && event->cols <= JOB_MAX_SIZE);
	CHECK(event->rows >= 0 && event->rows <= JOB_MAX_SIZE);
	if (event->error)
		check_error(event->error);
	return event->kind != LINK_CLOSED;
}

static bool ignore_answer(void *context, const struct frame *answer)
{
	return true;
}

static void use_colors(const struct frame_colors *colors)
{
	struct terminal *terminal = terminal_create(4, 2, 0, NULL, NULL);
	wire_colors_apply(colors, terminal);
	struct cell_size cell = terminal_outer_cell_size(terminal);
	CHECK(cell.width > 0 && cell.height > 0);
	terminal_destroy(terminal);
}

/* What was understood is written in a form that reads the same. */
static void check_frame(struct span text)
{
	struct frame frame, again;
	if (!frame_parse(text, &frame) || frame.type == FRAME_UNKNOWN)
		return;
	CHECK(is_printable(frame.message) && is_printable(frame.code));
	if (frame.type == FRAME_COLORS)
		use_colors(&frame.colors);
	struct buffer written = {0};
	frame_format(&written, &frame);
	CHECK(frame_parse(buffer_span(&written), &again) && again.type == frame.type);
	buffer_finish(&written);
}

static int scan_for_exit(struct span output, size_t piece_length, struct buffer *shown)
{
	struct exit_scanner scanner;
	int status = -1;
	exit_scanner_init(&scanner, "id");
	for (; output.length > 0 && status < 0; output = span_after(output, piece_length))
		status = exit_scanner_write(&scanner, span_first(output, piece_length), shown);
	if (status < 0)
		buffer_append_span(shown, buffer_span(&scanner.held));
	exit_scanner_finish(&scanner);
	return status;
}

/* A 0.12 bridge sends bare output. However it is cut, only the mark of an exit is taken out. */
static void check_bare_output(struct span output)
{
	struct buffer whole = {0}, cut = {0};
	int status = scan_for_exit(output, output.length, &whole);
	CHECK(scan_for_exit(output, 1 + output.length % 7, &cut) == status);
	CHECK(same_bytes(&whole, &cut) && (status >= 0 || whole.length == output.length));
	buffer_finish(&whole);
	buffer_finish(&cut);
}

void fuzz_frames(struct span input)
{
	check_bare_output(input);
	struct buffer output = {0};
	struct frame_decoder decoder = {check_event, ignore_answer, &output,
	                                .resuming = input.length % 2};
	size_t length = input.length;
	bool open = true;
	for (struct span message; open && take_part(&input, &message);) {
		check_frame(message);
		open = span_starts_with(message, "{")
		               ? frame_decoder_text(&decoder, message)
		               : frame_decoder_binary(&decoder, message,
		                                      !span_starts_with(input, "+"));
	}
	CHECK(decoder.packed || output.length <= length);
	frame_decoder_finish(&decoder);
	buffer_finish(&output);
}
