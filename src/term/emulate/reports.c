#include "term/emulate/reports.h"

#include <strings.h>

#include "base/version.h"
#include "term/emulate/colors.h"
#include "term/emulate/kitty_graphics.h"
#include "term/emulate/modes.h"

/* Also frees the reply. */
static void send_reply(struct terminal *terminal, struct buffer *reply)
{
	if (reply->length > 0 && terminal->callbacks.reply)
		terminal->callbacks.reply(terminal->context, buffer_span(reply));
	buffer_finish(reply);
}

static bool is_dark(uint32_t rgb)
{
	return 3 * (rgb >> 16) + 6 * ((rgb >> 8) & 0xff) + (rgb & 0xff) < 10 * 128;
}

static void answer_status(const struct terminal *terminal, int which, const char *leader,
                          struct buffer *reply)
{
	struct margins from = addressable_area(terminal);
	if (which == 5 && !*leader)
		buffer_append_text(reply, "\033[0n");
	else if (which == 6)
		buffer_printf(reply, "\033[%s%d;%dR", leader, terminal->cursor.row - from.top + 1,
		              terminal->cursor.col - from.left + 1);
	else if (which == 996 && *leader)
		buffer_printf(reply, "\033[?997;%dn",
		              is_dark(colors_get(terminal, COLOR_SLOT_BACKGROUND)) ? 1 : 2);
}

/* The title is never reported: it would let any file that is printed type a command. */
static void answer_window(const struct terminal *terminal, int which, struct buffer *reply)
{
	struct cell_size cell = terminal->cell_size;
	if (which == 14)
		buffer_printf(reply, "\033[4;%d;%dt", terminal->rows * cell.height,
		              terminal->cols * cell.width);
	else if (which == 16)
		buffer_printf(reply, "\033[6;%d;%dt", cell.height, cell.width);
	else if (which == 18 || which == 19)
		buffer_printf(reply, "\033[%d;%d;%dt", which - 10, terminal->rows, terminal->cols);
}

/* XTSMGRAPHICS: how many colours Sixel has, and how much room. Neither can be changed. */
static void answer_graphics(const struct terminal *terminal, int which, struct buffer *reply)
{
	if (which == 1)
		buffer_append_text(reply, "\033[?1;0;256S");
	else if (which == 2)
		buffer_printf(reply, "\033[?2;0;%d;%dS", terminal->cols * terminal->cell_size.width,
		              terminal->rows * terminal->cell_size.height);
	else
		buffer_printf(reply, "\033[?%d;1;0S", which);
}

static void answer_csi(const struct terminal *terminal, int command, int first,
                       struct buffer *reply)
{
	const char *leader = command >> 16 == '?' ? "?" : "";
	switch (command) {
	case 'c':
		if (first == 0)
			buffer_append_text(reply, "\033[?62;4;22;52c");
		break;
	case COMMAND('>', 0, 'c'):
		/* libvterm's answer, from which vim knows that the SGR mouse works. */
		if (first == 0)
			buffer_append_text(reply, "\033[>0;100;0c");
		break;
	case COMMAND('>', 0, 'q'):
		buffer_append_text(reply, "\033P>|dunemux " DUNEMUX_VERSION "\033\\");
		break;
	case 'n':
	case COMMAND('?', 0, 'n'):
		answer_status(terminal, first, leader, reply);
		break;
	case COMMAND(0, '$', 'p'):
	case COMMAND('?', '$', 'p'):
		buffer_printf(reply, "\033[%s%d;%d$y", leader, first,
		              (int)modes_get_mode(terminal, first + (*leader ? MODE_PRIVATE : 0)));
		break;
	case COMMAND('?', 0, 'u'):
		buffer_printf(reply, "\033[?%uu", terminal->modes.kitty_flags);
		break;
	case COMMAND('?', 0, 'm'):
		if (first == 4)
			buffer_printf(reply, "\033[>4;%dm", terminal->modes.modify_other_keys);
		break;
	case COMMAND('?', 0, 'S'):
		answer_graphics(terminal, first, reply);
		break;
	case 't':
		answer_window(terminal, first, reply);
		break;
	default:
		break;
	}
}

void report_csi(struct terminal *terminal, const struct sequence *sequence)
{
	struct buffer reply = {0};
	answer_csi(terminal, sequence->command, sequence_get(sequence, 0, 0), &reply);
	send_reply(terminal, &reply);
}

/* DECRQSS. */
static void answer_setting(const struct terminal *terminal, struct span name, struct buffer *reply)
{
	struct margins margins = terminal->margins;
	struct buffer setting = {0};
	if (span_equals(name, "m")) {
		style_append_sgr(&setting, &terminal->pen);
		buffer_consume(&setting, strlen("\033["));
	} else if (span_equals(name, "r")) {
		buffer_printf(&setting, "%d;%dr", margins.top + 1, margins.bottom);
	} else if (span_equals(name, "s")) {
		buffer_printf(&setting, "%d;%ds", margins.left + 1, margins.right);
	} else if (span_equals(name, " q")) {
		buffer_printf(&setting, "%d q", (int)terminal->settings.cursor_shape);
	}
	buffer_printf(reply, "\033P%d$r%s\033\\", setting.length > 0, buffer_text(&setting));
	buffer_finish(&setting);
}

static void append_hex(struct buffer *out, const char *text)
{
	for (; *text; text++)
		buffer_printf(out, "%02X", (unsigned char)*text);
}

/* XTGETTCAP, for what the xterm-256color entry does not say. No byte of the query is echoed. */
static void answer_capability(struct span hex_name, struct buffer *reply)
{
	static const struct {
		const char *name, *value;
	} capabilities[] = {
		{"TN", "xterm-256color"},
		{"Co", "256"},
		{"colors", "256"},
		{"RGB", "8"},
		{"Tc", ""},
		{"Ms", "\033]52;%p1%s;%p2%s\a"},
		{"Smulx", "\033[4:%p1%dm"},
		{"Setulc", "\033[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%dm"},
		{"indn", "\033[%p1%dS"},
	};
	struct buffer entry = {0};
	for (size_t i = 0; i < COUNT_OF(capabilities) && entry.length == 0; i++) {
		append_hex(&entry, capabilities[i].name);
		if (entry.length != hex_name.length ||
		    strncasecmp(buffer_text(&entry), hex_name.data, entry.length) != 0) {
			buffer_truncate(&entry, 0);
		} else if (*capabilities[i].value) {
			buffer_append_byte(&entry, '=');
			append_hex(&entry, capabilities[i].value);
		}
	}
	buffer_printf(reply, "\033P%d+r%s\033\\", entry.length > 0, buffer_text(&entry));
	buffer_finish(&entry);
}

void report_dcs(struct terminal *terminal, struct span text)
{
	struct buffer reply = {0};
	struct span names = span_after(text, 2);
	if (span_starts_with(text, "$q"))
		answer_setting(terminal, names, &reply);
	while (span_starts_with(text, "+q") && names.length > 0)
		answer_capability(field_take(&names, ';'), &reply);
	send_reply(terminal, &reply);
}

void report_colors(struct terminal *terminal, int number, struct span fields, bool ends_with_bell)
{
	struct buffer reply = {0};
	colors_run_osc(terminal, number, fields, ends_with_bell, &reply);
	send_reply(terminal, &reply);
}

void report_kitty_graphics(struct terminal *terminal, const struct terminal_token *token)
{
	struct buffer reply = {0};
	kitty_graphics_run(terminal, token, &reply);
	send_reply(terminal, &reply);
}
