#include "tty/device/desktop.h"

#include <stdlib.h>

#include "base/encoding.h"
#include "base/text.h"
#include "local/system/programs.h"
#include "loop/child.h"
#include "tty/capabilities.h"

enum {
	LONGEST_TEXT = 256
};

static void append_printable(struct buffer *out, const char *text)
{
	char printable[LONGEST_TEXT];
	text_copy_printable(printable, sizeof(printable), span_of(text));
	buffer_append_text(out, printable);
}

void desktop_encode_title(struct buffer *out, const char *title)
{
	buffer_append_text(out, "\033]2;");
	append_printable(out, title);
	buffer_append_text(out, "\033\\");
}

void desktop_encode_notification(struct buffer *out, const char *title, const char *body)
{
	/* Our name comes first, because some terminals take OSC 9 and a number as a command. */
	bool rxvt_style =
		terminal_is("rxvt") || terminal_is("foot") || environment_has("VTE_VERSION");
	struct buffer sequence = {0};
	buffer_append_text(&sequence, rxvt_style ? "\033]777;notify;dunemux;" : "\033]9;dunemux: ");
	append_printable(&sequence, title);
	buffer_append_text(&sequence, *title && *body ? ": " : "");
	append_printable(&sequence, body);
	buffer_append_byte(&sequence, '\a');
	/* tmux passes on only what is wrapped, with each ESC doubled. */
	buffer_printf(out, environment_has("TMUX") ? "\033Ptmux;\033%s\033\\" : "%s",
	              buffer_text(&sequence));
	buffer_finish(&sequence);
}

void desktop_encode_copy(struct buffer *out, struct span text)
{
	buffer_append_text(out, "\033]52;c;");
	base64_encode(out, text);
	buffer_append_byte(out, '\a');
}

/* Each list is tried in order until one tool succeeds. */
struct copy_tool {
	const char *needs; /* an environment variable */
	const char *argv[5];
};

static const struct copy_tool TMUX_TOOLS[] = {
	{"TMUX", {"tmux", "load-buffer", "-w", "-"}},
	{"TMUX", {"tmux", "load-buffer", "-"}}, /* before 3.2 */
	{0},
};

static const struct copy_tool DESKTOP_TOOLS[] = {
	{"WAYLAND_DISPLAY", {"wl-copy"}},
	{"DISPLAY", {"xclip", "-selection", "clipboard"}},
	{"DISPLAY", {"xsel", "--clipboard", "--input"}},
	{0},
};

struct copy_attempt {
	struct scope *scope;
	const struct copy_tool *next;
	struct span text;
};

static void try_next_tool(struct copy_attempt *attempt);

static void on_tool_done(void *context, const struct error *error,
                         const struct child_result *result)
{
	struct copy_attempt *attempt = context;
	if (error || result->exit_code != 0)
		try_next_tool(attempt);
	else
		scope_destroy(attempt->scope);
}

/* The first of `tools` that has its variable, or the end of the list. */
static const struct copy_tool *first_usable(const struct copy_tool *tools)
{
	while (tools->needs && !environment_has(tools->needs))
		tools++;
	return tools;
}

static void try_next_tool(struct copy_attempt *attempt)
{
	attempt->next = first_usable(attempt->next);
	if (!attempt->next->needs) {
		scope_destroy(attempt->scope);
		return;
	}
	struct child_request request = {
		.argv = attempt->next->argv, .streams = CHILD_SILENT, .input = attempt->text};
	attempt->next++;
	child_run(attempt->scope, &request, on_tool_done, attempt);
}

static void try_tools(struct scope *parent, const struct copy_tool *tools, struct span text)
{
	struct scope *scope = scope_create(parent);
	struct copy_attempt *attempt = scope_alloc(scope, sizeof(*attempt));
	const char *copy = memcpy(scope_alloc(scope, text.length + 1), text.data, text.length);
	*attempt = (struct copy_attempt){scope, tools, {copy, text.length}};
	try_next_tool(attempt);
}

void desktop_copy_by_tools(struct scope *scope, struct span text)
{
	try_tools(scope, TMUX_TOOLS, text);
	try_tools(scope, DESKTOP_TOOLS, text);
}

bool desktop_may_have_tools(void)
{
	return first_usable(TMUX_TOOLS)->needs || first_usable(DESKTOP_TOOLS)->needs;
}

const char *desktop_copy_tool(void)
{
	for (const struct copy_tool *tool = DESKTOP_TOOLS; tool->needs; tool++) {
		char *path = environment_has(tool->needs) ? program_find(tool->argv[0]) : NULL;
		if (path) {
			free(path);
			return tool->argv[0];
		}
	}
	return NULL;
}
