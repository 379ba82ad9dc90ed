#include "tty/paint/pen.h"

#include "tty/paint/color.h"

enum {
	SGR_UNDERLINE = 4,
	SGR_NO_UNDERLINE = 24,
	SGR_FOREGROUND = 30,
	SGR_BACKGROUND = 40,
	SGR_UNDERLINE_COLOR = 50,
	/* Added to any of the three above. */
	SGR_EXTENDED = 8,
	SGR_DEFAULT = 9,
	SGR_BRIGHT = 60,
	LONGEST_SEQUENCE = 128,
};

/* printf would take most of a colourful frame's time. */
static char *put_number(char *at, unsigned number, char after)
{
	char digits[10];
	int count = 0;
	do {
		digits[count++] = (char)('0' + number % 10);
		number /= 10;
	} while (number > 0);
	while (count > 0)
		*at++ = digits[--count];
	*at++ = after;
	return at;
}

static char *begin_sequence(struct pen *pen)
{
	return stpcpy(buffer_reserve(pen->out, LONGEST_SEQUENCE), "\033[");
}

static void end_sequence(struct pen *pen, const char *end)
{
	buffer_commit(pen->out, (size_t)(end - pen->out->data) - pen->out->length);
}

static char *put_color(char *at, unsigned base, uint32_t color)
{
	unsigned value = color & COLOR_VALUE_MASK;
	/* Terminals that lack underline colours skip the colon form, and misread the other. */
	bool colons = base == SGR_UNDERLINE_COLOR;
	char separator = colons ? ':' : ';';
	if (color == COLOR_DEFAULT)
		return put_number(at, base + SGR_DEFAULT, ';');
	if ((color & COLOR_INDEXED) && value < 16 && !colons)
		return put_number(at, base + value % 8 + (value >= 8 ? SGR_BRIGHT : 0), ';');
	at = put_number(at, base + SGR_EXTENDED, separator);
	if (color & COLOR_INDEXED)
		return put_number(put_number(at, 5, separator), value, ';');
	at = stpcpy(at, colons ? "2::" : "2;");
	at = put_number(at, value >> 16, separator);
	at = put_number(at, (value >> 8) & 0xff, separator);
	return put_number(at, value & 0xff, ';');
}

static char *put_attributes(char *at, unsigned attributes)
{
	static const uint8_t codes[] = {1, 2, 3, 5, 7, 8, 9, 53}; /* in the order of the bits */
	for (size_t bit = 0; attributes >> bit != 0; bit++) {
		if (attributes & (1U << bit))
			at = put_number(at, codes[bit], ';');
	}
	return at;
}

static char *put_underline(char *at, unsigned underline)
{
	if (underline == UNDERLINE_NONE)
		return put_number(at, SGR_NO_UNDERLINE, ';');
	if (underline == UNDERLINE_SINGLE)
		return put_number(at, SGR_UNDERLINE, ';');
	return put_number(put_number(at, SGR_UNDERLINE, ':'), underline, ';');
}

static void change_rendition(struct pen *pen, struct style from, struct style to)
{
	static const struct style plain = {0};
	from.link = to.link = 0;
	if (style_equals(&from, &to))
		return;
	char *at = begin_sequence(pen);
	if ((from.attributes & ~to.attributes) != 0 || style_equals(&to, &plain)) {
		at = put_number(at, 0, ';');
		from = plain;
	}
	at = put_attributes(at, to.attributes & ~from.attributes);
	if (to.underline != from.underline)
		at = put_underline(at, to.underline);
	if (to.foreground != from.foreground)
		at = put_color(at, SGR_FOREGROUND, to.foreground);
	if (to.background != from.background)
		at = put_color(at, SGR_BACKGROUND, to.background);
	if (to.underline_color != from.underline_color)
		at = put_color(at, SGR_UNDERLINE_COLOR, to.underline_color);
	at[-1] = 'm';
	end_sequence(pen, at);
}

static void change_link(struct pen *pen, unsigned link)
{
	/* The id makes one link of pieces that are painted apart. */
	if (link != 0)
		buffer_printf(pen->out, "\033]8;id=%u;%s\033\\", link,
		              canvas_link(pen->canvas, link));
	else
		buffer_append_text(pen->out, "\033]8;;\033\\");
}

void pen_set_style(struct pen *pen, const struct style *style)
{
	if (style_equals(style, &pen->asked))
		return;
	struct style shown = style_degrade(*style, pen->capabilities);
	change_rendition(pen, pen->shown, shown);
	if (shown.link != pen->shown.link)
		change_link(pen, shown.link);
	pen->asked = *style;
	pen->shown = shown;
}

void pen_command(struct pen *pen, int number, char final)
{
	char *at = begin_sequence(pen);
	if (number == 1)
		*at++ = final;
	else
		at = put_number(at, (unsigned)number, final);
	end_sequence(pen, at);
}

void pen_move(struct pen *pen, int row, int col)
{
	bool same_row = row == pen->row;
	if (same_row && col == pen->col)
		return;
	if (same_row && col == 0) {
		buffer_append_byte(pen->out, '\r');
	} else if (same_row && pen->col != PEN_LOST) {
		if (col > pen->col)
			pen_command(pen, col - pen->col, 'C');
		else
			pen_command(pen, pen->col - col, 'D');
	} else {
		char *at = put_number(begin_sequence(pen), (unsigned)row + 1, ';');
		end_sequence(pen, put_number(at, (unsigned)col + 1, 'H'));
	}
	pen->row = row;
	pen->col = col;
}
