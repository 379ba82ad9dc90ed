#include "tty/device/graphics.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "loop/child.h"
#include "term/parse/sequence.h"

enum {
	ATTRIBUTE_SIXEL = 4,
	FIRST_KITTY_WITH_PLACEHOLDERS = 28,
};

static bool inside_tmux(void)
{
	return environment_has("TMUX") && (terminal_is("tmux") || terminal_is("screen"));
}

static struct cell_size cell_size_of(int width, int height)
{
	bool valid = width > 0 && height > 0 && width <= UINT8_MAX && height <= UINT8_MAX;
	return valid ? (struct cell_size){width, height} : (struct cell_size){0};
}

static struct cell_size cell_size_of_window(void)
{
	struct winsize size;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
		return (struct cell_size){0};
	return cell_size_of(size.ws_xpixel / size.ws_col, size.ws_ypixel / size.ws_row);
}

void graphics_ask(struct buffer *out)
{
	/* tmux would take the kitty protocol's question for a title. */
	if (!terminal_is("tmux") && !terminal_is("screen"))
		buffer_append_text(out, "\033_Gi=1,a=q,f=24,s=1,v=1;AAAA\033\\\033[>q");
	buffer_append_text(out, "\033[?1;1;0S");
	if (!cell_size_of_window().width)
		buffer_append_text(out, "\033[16t");
}

void graphics_read_reply(struct graphics_support *support, struct span reply)
{
	struct sequence csi;
	support->kitty |= span_starts_with(reply, "\033_Gi=1;OK");
	support->iterm2 |= span_starts_with(reply, "\033P>|iTerm2") ||
	                   span_starts_with(reply, "\033P>|WezTerm") ||
	                   span_starts_with(reply, "\033P>|mintty");
	if (!span_starts_with(reply, "\033[") || !sequence_parse_csi(reply, &csi))
		return;
	int first = sequence_get(&csi, 0, 0);
	for (int i = 1; i < csi.count && csi.command == COMMAND('?', 0, 'c'); i++)
		support->sixel |= csi.parameters[i] == ATTRIBUTE_SIXEL;
	if (csi.command == COMMAND('?', 0, 'S') && first == 1 && sequence_get(&csi, 1, 0) == 0)
		support->sixel_colors = sequence_get(&csi, 2, 0);
	if (csi.command == 't' && first == 6)
		support->cell = cell_size_of(sequence_get(&csi, 2, 0), sequence_get(&csi, 1, 0));
}

struct tmux_question {
	struct graphics_support *support;
	scope_callback answered;
	void *context;
};

static bool has_placeholders(struct span terminal)
{
	if (!span_starts_with(terminal, "kitty("))
		return span_starts_with(terminal, "ghostty");
	field_take(&terminal, '(');
	int major = field_number(field_take(&terminal, '.'));
	int minor = field_number(field_take(&terminal, '.'));
	return major > 0 || minor >= FIRST_KITTY_WITH_PLACEHOLDERS;
}

static void on_tmux_answer(void *context, const struct error *error,
                           const struct child_result *result)
{
	const struct tmux_question *question = context;
	if (error || result->exit_code != 0)
		return;
	struct span rest = result->output;
	struct span passthrough = field_take(&rest, '|');
	bool passes = span_equals(passthrough, "1") || span_equals(passthrough, "on") ||
	              span_equals(passthrough, "all");
	for (struct span features = field_take(&rest, '|'); features.length > 0;)
		question->support->tmux_sixel |= span_equals(field_take(&features, ','), "sixel");
	question->support->tmux_placeholders = passes && has_placeholders(rest);
	question->answered(question->context);
}

void graphics_ask_tmux(struct scope *scope, struct graphics_support *support,
                       scope_callback answered, void *context)
{
	static const char *const argv[] = {
		"tmux", "display-message", "-p",
		"#{allow-passthrough}|#{client_termfeatures}|#{client_termtype}", NULL};
	if (!inside_tmux())
		return;
	struct tmux_question *question = scope_alloc(scope, sizeof(*question));
	*question = (struct tmux_question){support, answered, context};
	child_run(scope, &(struct child_request){.argv = argv}, on_tmux_answer, question);
}

enum picture_method graphics_method(const struct graphics_support *support)
{
	static const char *const names[] = {[PICTURES_BLOCKS] = "blocks",
	                                    [PICTURES_KITTY] = "kitty",
	                                    [PICTURES_SIXEL] = "sixel",
	                                    [PICTURES_ITERM2] = "iterm2"};
	bool tmux = inside_tmux();
	for (size_t method = 0; method < COUNT_OF(names); method++) {
		if (text_equals(getenv("DUNEMUX_PICTURES"), names[method]))
			return method == PICTURES_KITTY && tmux ? PICTURES_PLACEHOLDERS : method;
	}
	if (support->tmux_placeholders)
		return PICTURES_PLACEHOLDERS;
	/* The terminals that are known by name have the others only in part. */
	if (support->iterm2)
		return PICTURES_ITERM2;
	if (support->kitty)
		return PICTURES_KITTY;
	/* Sixel cannot scale. tmux claims it whether or not its own terminal has it. */
	bool sixel = support->sixel && graphics_cell_size(support).width;
	return sixel && (!tmux || support->tmux_sixel) ? PICTURES_SIXEL : PICTURES_BLOCKS;
}

struct cell_size graphics_cell_size(const struct graphics_support *support)
{
	struct cell_size cell = cell_size_of_window();
	return cell.width ? cell : support->cell;
}
