#include "term/emulate/row_fast_path.h"

#include "term/emulate/print.h"
#include "term/parse/scan.h"

struct writing {
	struct packed_row *packed;
	const struct style *pen;
	int col, cols;
	bool after_text;
};

static void advance(struct writing *writing)
{
	writing->col = writing->packed->length;
	writing->after_text = true;
}

static void reach_cursor(struct writing *writing)
{
	if (writing->packed->length < writing->col)
		packed_row_pad(writing->packed, writing->col);
}

/* Each of the take_ functions returns how many bytes it took. */
static size_t take_ascii(struct writing *writing, struct span bytes)
{
	size_t room = writing->cols - writing->col;
	bytes.length =
		scan_plain((struct span){bytes.data, bytes.length < room ? bytes.length : room});
	reach_cursor(writing);
	packed_row_add_ascii(writing->packed, bytes, writing->pen);
	advance(writing);
	return bytes.length;
}

static bool add_character(struct writing *writing, uint32_t codepoint, int width)
{
	if (width == 0 || writing->col + width > writing->cols)
		return false;
	reach_cursor(writing);
	packed_row_add_character(writing->packed, codepoint, width, writing->pen);
	advance(writing);
	return true;
}

static bool add_uncommon_character(struct writing *writing, uint32_t codepoint)
{
	struct grapheme grapheme = grapheme_start(codepoint);
	char scratch[UTF8_MAX_LENGTH];
	struct joined joined;
	bool follows_text = writing->col > 0 && writing->col == writing->packed->length;
	if (!follows_text || !print_may_join(grapheme, writing->after_text) ||
	    !print_join(packed_row_last_text(writing->packed, scratch), codepoint, &joined))
		return add_character(writing, codepoint, grapheme.width);
	packed_row_replace_last(writing->packed, joined.text, joined.width);
	if (writing->packed->length > writing->col)
		advance(writing);
	return true;
}

static size_t take_character(struct writing *writing, struct span bytes)
{
	uint32_t codepoint;
	size_t length = scan_character(bytes, &codepoint);
	if (length == 0)
		return 0;
	int width = codepoint_common_width(codepoint);
	bool added = width > 0 ? add_character(writing, codepoint, width)
	                       : add_uncommon_character(writing, codepoint);
	if (!added)
		return 0;
	/* A mark has joined a cell that may have another style than the pen. */
	if (!style_equals(&writing->packed->style, writing->pen))
		return length;
	struct span rest = {bytes.data + length, bytes.length - length};
	size_t more = packed_row_add_common(writing->packed, rest, writing->cols);
	if (more > 0)
		advance(writing);
	return length + more;
}

size_t row_fast_path_run(struct terminal *terminal, struct span bytes)
{
	struct cursor *cursor = &terminal->cursor;
	struct slot *slot = screen_slot(terminal, cursor->row);
	if (slot->line.length > 0 || slot->packed.length > cursor->col || cursor->at_edge ||
	    terminal->settings.insert || has_side_margins(terminal) ||
	    terminal->charsets.designated[terminal->charsets.active])
		return 0;

	struct writing writing = {&slot->packed, &terminal->pen, cursor->col, terminal->cols,
	                          terminal->after_text};
	size_t done = 0;
	for (size_t taken = 1; taken > 0 && done < bytes.length && writing.col < writing.cols;) {
		struct span rest = {bytes.data + done, bytes.length - done};
		uint8_t byte = rest.data[0];
		taken = byte >= ' ' && byte < 0x7f ? take_ascii(&writing, rest)
		                                   : take_character(&writing, rest);
		done += taken;
	}
	cursor->at_edge = writing.col == writing.cols;
	cursor->col = writing.col - cursor->at_edge;
	terminal->after_text = writing.after_text;
	terminal->libvterm.cursor_stale = true;
	return done;
}
