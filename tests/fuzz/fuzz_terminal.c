/* A program's output. Parts take turns: two bytes that give a size, and then bytes to show. */
#include <string.h>

#include "harness.h"
#include "term/extract.h"
#include "term/queries.h"
#include "term/snapshot.h"
#include "term/urls.h"
#include "tty/paint/painter.h"

enum {
	SCROLLBACK = 40
};

static void check_title(void *context, const char *title)
{
	CHECK(is_printable(title));
}

static void check_notification(void *context, const char *title, const char *body)
{
	CHECK(is_printable(title) && is_printable(body));
}

static void check_reply(void *context, struct span bytes)
{
	/* A shell that was not asking would run what comes before a line's end. */
	CHECK(!memchr(bytes.data, '\r', bytes.length) && !memchr(bytes.data, '\n', bytes.length));
}

static void check_url(void *context, const char *url, struct range range)
{
	CHECK(is_printable(url));
}

static void check_cells(const struct terminal *terminal, int64_t number)
{
	const struct line *line = terminal_line(terminal, number);
	/* Reflow to a single column keeps wide graphemes, which then stick out. */
	CHECK(line->length <= terminal_cols(terminal) ||
	      (line->length == 2 && line->cells->width == 2));
	for (int col = 0; col < line->length; col++) {
		char scratch[UTF8_MAX_LENGTH];
		for (struct span text = line_cell_text(line, col, scratch); text.length > 0;) {
			uint32_t codepoint;
			text = span_after(text, utf8_decode(text, &codepoint));
			CHECK(!codepoint_is_control(codepoint));
		}
		CHECK((line->cells[col].width == 2) == (line_cell(line, col + 1).width == 0));
	}
	CHECK(line_cell(line, 0).width != 0);
}

static void read_everything(const struct terminal *terminal)
{
	int64_t first = terminal_first_line(terminal);
	int64_t end = terminal_screen_line(terminal) + terminal_rows(terminal);
	for (int64_t number = first; number < end; number++)
		check_cells(terminal, number);
	urls_each(terminal, first, (int)(end - first), check_url, NULL);
	struct buffer text = {0};
	extract_text(terminal, (struct range){{first, 0}, {end, 0}}, EXTRACT_STYLES, &text);
	terminal_snapshot(terminal, SCROLLBACK, &text);
	buffer_finish(&text);
}

static void paint(const struct terminal *terminal, struct canvas *canvas, struct painter *painter)
{
	struct buffer frame = {0};
	canvas_clear(canvas);
	area_terminal(canvas_area(canvas), terminal, terminal_screen_line(terminal), 1);
	painter_paint(painter, canvas, &frame);
	buffer_finish(&frame);
}

void fuzz_terminal(struct span input)
{
	static const struct terminal_callbacks callbacks = {
		.reply = check_reply, .notify = check_notification, .title = check_title};
	static const struct capabilities capabilities = {
		.unicode = true, .scroll_regions = true, .tolerant = true};
	struct terminal *terminal = terminal_create(20, 5, SCROLLBACK, &callbacks, NULL);
	struct query_filter *filter = query_filter_create();
	struct canvas *canvas = canvas_create(18, 6);
	struct painter *painter = painter_create(&capabilities);
	struct buffer filtered = {0};
	for (struct span size, output; take_part(&input, &size) && take_part(&input, &output);) {
		if (size.length >= 2)
			terminal_resize(terminal, 1 + (uint8_t)size.data[0] % 48,
			                1 + (uint8_t)size.data[1] % 12);
		terminal_write(terminal, output);
		query_filter_write(filter, output, CUT_QUERIES | CUT_ALERTS, &filtered);
		struct terminal_cursor cursor = terminal_cursor(terminal);
		CHECK(cursor.row >= 0 && cursor.row < terminal_rows(terminal));
		CHECK(cursor.col >= 0 && cursor.col < terminal_cols(terminal));
		paint(terminal, canvas, painter);
	}
	read_everything(terminal);
	buffer_finish(&filtered);
	painter_destroy(painter);
	canvas_destroy(canvas);
	query_filter_destroy(filter);
	terminal_destroy(terminal);
}
