#include "term/emulate/row_fast_path.h"

#include <sys/param.h>

#include "term/emulate/print.h"
#include "term/parse/character_kind.h"
#include "term/parse/scan.h"
#include "term/parse/sgr.h"
#include "term/storage/row_writer.h"

enum {
	GLYPHS_AT_ONCE = 128,
	RULE = u'─', /* what boxes mostly consist of */
};

static void advance(struct terminal *terminal, int col)
{
	terminal->cursor.at_edge = col == terminal->cols;
	terminal->cursor.col = col - terminal->cursor.at_edge;
	terminal->after_text = true;
	terminal->libvterm.cursor_stale = true;
}

/* Each of these returns how many bytes it took. This takes a character that joins the last cell. */
static size_t join_packed(struct terminal *terminal, struct packed_row *packed, struct span bytes)
{
	uint32_t codepoint;
	size_t length = scan_character(bytes, &codepoint);
	if (length == 0 || packed->length == 0 || packed->length != terminal->cursor.col)
		return 0;
	char scratch[UTF8_MAX_LENGTH];
	struct joined joined;
	if (!print_may_join(grapheme_start(codepoint), terminal->after_text) ||
	    !print_join(packed_row_last_text(packed, scratch), codepoint, &joined))
		return 0;
	packed_row_replace_last(packed, joined.text, joined.width);
	if (packed->length > terminal->cursor.col)
		advance(terminal, packed->length);
	return length;
}

/* The width of the cell that `bytes` begins, if that is plain to see and it fits; otherwise 0. */
static inline unsigned scan_cell(struct span bytes, size_t room, uint32_t *codepoint,
                                 size_t *length)
{
	*length = scan_character(bytes, codepoint);
	unsigned kind = *length > 0 ? character_kind(*codepoint) : CHARACTER_OTHER;
	return kind <= CHARACTER_WIDE && kind <= room ? kind : 0;
}

static inline size_t write_rule(struct row_writer *writer, struct span bytes)
{
	static const char rule[] = "─";
	const char *in = bytes.data;
	for (size_t count = MIN(bytes.length / strlen(rule), writer->room);
	     count > 0 && writer->out <= writer->limit && in[0] == rule[0] && in[1] == rule[1] &&
	     in[2] == rule[2];
	     count--, in += strlen(rule))
		row_writer_add_character(writer, RULE, 1);
	return in - bytes.data;
}

/* Text and changes of style, for as long as nothing else comes. */
static size_t write_packed(struct terminal *terminal, struct packed_row *packed, struct span bytes)
{
	struct row_writer writer = row_writer_begin(packed, terminal->cols);
	const char *in = bytes.data, *end = in + bytes.length;
	bool pen_is_new = true;
	while (in < end && row_writer_can_add(&writer)) {
		struct span rest = {in, end - in};
		uint8_t byte = *in;
		if (is_plain(byte)) {
			if (pen_is_new)
				row_writer_set_style(&writer, packed, &terminal->pen);
			pen_is_new = false;
			in += row_writer_add_plain(&writer, rest);
		} else if (byte > 0x7f) {
			uint32_t codepoint;
			size_t length;
			unsigned width = scan_cell(rest, writer.room, &codepoint, &length);
			if (width > 0) {
				if (pen_is_new)
					row_writer_set_style(&writer, packed, &terminal->pen);
				pen_is_new = false;
				row_writer_add_character(&writer, codepoint, width);
				if (codepoint == RULE)
					length += write_rule(
						&writer,
						(struct span){in + length, rest.length - length});
			} else if (length > 0 && !pen_is_new &&
			           character_kind(codepoint) == CHARACTER_MARK) {
				row_writer_add_mark(&writer, (struct span){in, length});
			} else {
				break;
			}
			in += length;
		} else {
			struct sequence sequence;
			size_t length = byte == ESC ? sequence_parse_usual_csi(rest, &sequence) : 0;
			if (length == 0 || sequence.command != 'm')
				break;
			sgr_apply_quickly(&terminal->pen, &sequence);
			pen_is_new = true;
			in += length;
		}
	}
	row_writer_end(&writer, packed, terminal->cols);
	advance(terminal, packed->length);
	terminal->after_text = !pen_is_new;
	return in - bytes.data;
}

static size_t append_packed(struct terminal *terminal, struct packed_row *packed, struct span bytes)
{
	int col = terminal->cursor.col;
	if (!is_plain(bytes.data[0])) {
		uint32_t codepoint;
		size_t length;
		bool is_cell = scan_cell(bytes, terminal->cols - col, &codepoint, &length) > 0;
		/* Even that joins a zero-width joiner just before it. */
		size_t joined =
			!is_cell || terminal->after_text ? join_packed(terminal, packed, bytes) : 0;
		if (joined > 0 || !is_cell)
			return joined;
	}
	if (packed->length < col)
		packed_row_pad(packed, col);
	return write_packed(terminal, packed, bytes);
}

static size_t overwrite_ascii(struct terminal *terminal, struct line *line, struct span bytes)
{
	int col = terminal->cursor.col;
	bytes.length = MIN(bytes.length, (size_t)(terminal->cols - col));
	bytes.length = scan_plain(bytes);
	line_put_ascii(line, col, bytes, &terminal->pen);
	advance(terminal, col + (int)bytes.length);
	return bytes.length;
}

static size_t overwrite_characters(struct terminal *terminal, struct line *line, struct span bytes)
{
	int col = terminal->cursor.col;
	/* A zero-width joiner may have come last, and is then in a cluster. */
	if (terminal->after_text && line->clusters.length > 0)
		return 0;
	struct {
		uint32_t codepoint;
		int width;
	} glyphs[GLYPHS_AT_ONCE];
	int count = 0, width = 0;
	size_t taken = 0;
	for (; count < GLYPHS_AT_ONCE && taken < bytes.length; count++) {
		uint32_t codepoint;
		size_t length;
		int kind = (int)scan_cell((struct span){bytes.data + taken, bytes.length - taken},
		                          terminal->cols - col - width, &codepoint, &length);
		if (kind == 0)
			break;
		glyphs[count].codepoint = codepoint;
		glyphs[count].width = kind;
		width += kind;
		taken += length;
	}
	if (count == 0)
		return 0;
	struct style pen = terminal->pen;
	struct cell *cell = line_open(line, col, width);
	for (int i = 0; i < count; i++) {
		*cell++ = (struct cell){glyphs[i].codepoint, glyphs[i].width, pen};
		if (glyphs[i].width == 2)
			*cell++ = (struct cell){.style = pen};
	}
	advance(terminal, col + width);
	return taken;
}

size_t row_fast_path_run(struct terminal *terminal, struct span bytes)
{
	if (terminal->cursor.at_edge || terminal->settings.insert || has_side_margins(terminal) ||
	    terminal->charsets.designated[terminal->charsets.active])
		return 0;
	struct slot *slot = screen_slot(terminal, terminal->cursor.row);
	if (slot->line.length == 0 && slot->packed.length <= terminal->cursor.col)
		return append_packed(terminal, &slot->packed, bytes);
	if (is_plain(bytes.data[0]))
		return overwrite_ascii(terminal, cursor_line(terminal), bytes);
	return overwrite_characters(terminal, cursor_line(terminal), bytes);
}
