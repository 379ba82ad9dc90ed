#include <stdlib.h>
#include <string.h>

#include "base/version.h"
#include "cli/commands.h"
#include "cli/invocation.h"
#include "cli/output.h"
#include "store/plain_text.h"
#include "tui/shell/tui.h"

static const char closing_sections[] =
	".SH EXIT STATUS\n"
	"0 is success, 1 failure, 2 wrong usage, and 124 a \\fB\\-\\-timeout\\fR that ran out.\n"
	"\\fBexec\\fR, \\fBwait \\-\\-exit\\fR and \\fBattach \\-\\-raw\\fR exit as the remote "
	"program did\n"
	"(128 + N after signal N), and with 125 if dunemux itself fails.\n"
	".SH ENVIRONMENT\n"
	".TP\n.B DUNEMUX_ENDPOINT\nAs \\fB\\-e\\fR.\n"
	".TP\n.B DUNEMUX_PICTURES\nHow pictures are drawn: kitty, sixel, iterm2 or blocks.\n"
	".TP\n.B SANDBOX_API_KEY\nThe key of an endpoint that is given as a URL.\n"
	".TP\n.B DUNEMUX_PASSPHRASE\nUnlocks the stored keys without a prompt.\n"
	".TP\n.BR https_proxy \", \" http_proxy \", \" no_proxy\nThe proxy.\n"
	".TP\n.B NO_COLOR\nNo colour.\n"
	".SH FILES\n"
	"The XDG variables move these.\n"
	".TP\n.I \\(ti/.config/dunemux/config\nSettings and key bindings.\n"
	".TP\n.I \\(ti/.local/state/dunemux\nThe layout, and stored endpoints with their keys.\n"
	".TP\n.I \\(ti/.local/share/dunemux\nLocal sandboxes and their snapshots.\n"
	".SH SEE ALSO\n"
	".BR dunemux\\-agent (1),\n"
	"and the pages in\n"
	".I share/doc/dunemux\n"
	"under the prefix that dunemux is installed in.\n";

/* Spelled so that an example can be copied from the page, and no line is taken for a request. */
static void print_escaped(struct span text)
{
	static const char special[] = "\\-'`^~\"";
	static const char *const spellings[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
	                                        "\\(ha", "\\(ti", "\\(dq"};
	if (span_starts_with(text, "."))
		fputs("\\&", stdout);
	for (size_t i = 0; i < text.length; i++) {
		const char *found = strchr(special, text.data[i]);
		if (found)
			fputs(spellings[found - special], stdout);
		else
			putchar(text.data[i]);
	}
}

static void print_line(const char *request, const char *format, ...) PRINTF_LIKE(2, 3);

static void print_line(const char *request, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	fputs(request, stdout);
	print_escaped(span_of(text));
	putchar('\n');
	free(text);
}

/* In a command's details, an indented line is an example. */
static void print_details(const char *details)
{
	struct span rest = span_of(details ? details : "");
	bool in_example = false;
	bool new_paragraph = true;
	for (struct span line; plain_text_next_line(&rest, &line);) {
		bool is_example = span_starts_with(line, "  ");
		if (in_example && !is_example)
			puts(".EE");
		if (new_paragraph)
			puts(".PP");
		if (is_example && !in_example)
			puts(".EX");
		in_example = is_example;
		new_paragraph = line.length == 0;
		if (!new_paragraph)
			print_line("", "%.*s", (int)line.length, line.data);
	}
	if (in_example)
		puts(".EE");
}

static void print_flags(const struct flag *flags)
{
	for (const struct flag *flag = flags; flag && flag->name; flag++) {
		const char letter[] = {'-', flag->letter, ',', ' ', '\0'};
		print_line(".TP\n.B ", "%s--%s%s%s", flag->letter ? letter : "", flag->name,
		           flag->value ? " " : "", flag->value ? flag->value : "");
		print_line("", "%s", flag->help);
	}
}

static void print_commands(void)
{
	puts(".SH COMMANDS");
	for (const struct command *const *entry = commands; *entry; entry++) {
		const struct command *command = *entry;
		print_line(".SS ", "%s %s", command->name,
		           command->operands ? command->operands : "");
		print_line("", "%s.", command->summary);
		print_details(command->details);
		print_flags(command->flags);
	}
}

static void print_keys(void)
{
	puts(".SH KEYS\n"
	     "These follow the prefix, which is Ctrl\\-] or F12. The command palette has more.");
	struct keymap *keymap = tui_keymap_create();
	for (const struct command *const *each = keymap_commands(keymap); *each; each++) {
		if (!(*each)->keys)
			continue;
		print_line(".TP\n.B ", "%s", (*each)->keys);
		print_line("", "%s", (*each)->summary);
	}
	keymap_destroy(keymap);
}

static bool run(struct invocation *invocation, struct error *error)
{
	puts(".TH DUNEMUX 1 \"\" \"dunemux " DUNEMUX_VERSION "\"\n"
	     ".nh\n.ad l\n"
	     ".SH NAME\ndunemux \\- a terminal multiplexer for sandboxes\n"
	     ".SH SYNOPSIS\n.B dunemux\n[\\fIFLAGS\\fR] [\\fICOMMAND\\fR]\n"
	     ".SH DESCRIPTION");
	print_details(command_default.details);
	puts(".SH FLAGS\nThese go before or after any command.");
	print_flags(global_flags);
	print_commands();
	print_keys();
	fputs(closing_sections, stdout);
	return true;
}

const struct command command_manual = {
	.name = "manual",
	.summary = "Print the man page",
	.details = "  dunemux manual | man -l -\n",
	.no_endpoint = true,
	.run = run,
};
