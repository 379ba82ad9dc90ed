#include <string.h>
#include <unistd.h>

#include "cli/commands/setup/doctor/checks.h"
#include "tty/capabilities.h"
#include "tty/device/ask.h"
#include "tty/device/desktop.h"

static void check_colors(struct findings *findings, const struct capabilities *capabilities)
{
	static const char *const depths[] = {
		[DEPTH_256] = "256", [DEPTH_16] = "16", [DEPTH_8] = "8", [DEPTH_NONE] = "no"};
	if (capabilities->depth == DEPTH_24_BIT)
		findings_add(findings, VERDICT_OK, NULL, "colour: 24-bit");
	else if (environment_has("NO_COLOR"))
		findings_add(findings, VERDICT_OK, NULL, "colour: none, as NO_COLOR asks");
	else
		findings_add(findings, VERDICT_NOTE,
		             "if the terminal has 24-bit colour: export COLORTERM=truecolor",
		             "colour: TERM and COLORTERM promise %s colours",
		             depths[capabilities->depth]);
}

static void check_text(struct findings *findings, const struct capabilities *capabilities)
{
	if (capabilities->unicode)
		findings_add(findings, VERDICT_OK, NULL, "text: UTF-8");
	else
		findings_add(
			findings, VERDICT_NOTE,
			"set LANG (and LC_ALL, if it is set) to a UTF-8 locale, such as C.UTF-8",
			"text: the locale is not UTF-8, so only ASCII is drawn");
}

static void check_keys(struct findings *findings, const struct capabilities *capabilities)
{
	struct buffer replies = {0};
	/* For the kitty flags, and modifyOtherKeys. */
	if (capabilities->tolerant)
		tty_ask("\033[?u\033[?4m\033[m", &replies);
	if (strstr(buffer_text(&replies), "u\033["))
		findings_add(findings, VERDICT_OK, NULL, "keys: the kitty protocol");
	else if (strstr(buffer_text(&replies), "\033[>4"))
		findings_add(findings, VERDICT_OK, NULL, "keys: modifyOtherKeys");
	else
		findings_add(
			findings, VERDICT_NOTE,
			"turn on \"CSI u\" or the kitty keyboard protocol in its settings, if it "
			"has them",
			"keys: it reports no extended keys, so Shift+Enter may arrive as Enter");
	buffer_finish(&replies);
}

static void check_clipboard(struct findings *findings, const struct capabilities *capabilities)
{
	const char *tool = desktop_copy_tool();
	if (tool)
		findings_add(findings, VERDICT_OK, NULL, "clipboard: %s", tool);
	else if (capabilities->tolerant)
		findings_add(
			findings, VERDICT_NOTE,
			"if copying fails, allow OSC 52 in the terminal, or install wl-clipboard "
			"or xclip",
			"clipboard: only by OSC 52, which a terminal may ignore without a word");
	else
		findings_add(findings, VERDICT_NOTE, NULL,
		             "clipboard: none; what is copied can be pasted only within dunemux");
}

void check_terminal(struct findings *findings)
{
	findings->section = "Terminal";
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		findings_add(findings, VERDICT_NOTE,
		             "run dunemux doctor on a terminal, with no pipe",
		             "there is no terminal to check");
		return;
	}
	struct capabilities capabilities;
	struct error error;
	if (!capabilities_detect(&capabilities, &error)) {
		findings_add_error(findings, VERDICT_FAILED, &error);
		return;
	}
	check_colors(findings, &capabilities);
	check_text(findings, &capabilities);
	/* tmux does not answer for keys; its settings are checked instead. */
	if (!environment_has("TMUX"))
		check_keys(findings, &capabilities);
	check_clipboard(findings, &capabilities);
}
