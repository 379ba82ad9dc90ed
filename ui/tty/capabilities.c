#include "tty/capabilities.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Last, because it defines hundreds of macros with plain names. */
#include <term.h>

enum {
	DIRECT_COLORS = 1 << 24,
	FIRST_VTE_WITH_UNDERLINE_STYLES = 5200,
};

bool environment_has(const char *name)
{
	const char *value = getenv(name);
	return value && *value;
}

static const char *environment_text(const char *name)
{
	const char *value = getenv(name);
	return value ? value : "";
}

bool terminal_is(const char *family)
{
	return span_starts_with(span_of(environment_text("TERM")), family);
}

static bool is_hardware_like(void)
{
	static const char *const families[] = {"vt1",  "vt2",  "vt3",    "vt4", "vt5", "ansi",
	                                       "cons", "wsvt", "pcansi", "sun", "mach"};
	for (size_t i = 0; i < COUNT_OF(families); i++) {
		if (terminal_is(families[i]))
			return true;
	}
	return false;
}

static bool locale_is_unicode(void)
{
	static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *value = environment_text(names[i]);
		if (*value)
			return strcasestr(value, "utf-8") || strcasestr(value, "utf8");
	}
	/* Containers and bare logins set no locale, and their terminals still speak UTF-8. */
	return !is_hardware_like();
}

/* Empty if the entry has no such string. */
static const char *terminfo_string(const char *name)
{
	const char *value = tigetstr(name);
	return value && (intptr_t)value != -1 ? value : "";
}

static enum color_depth terminfo_depth(void)
{
	int count = tigetnum("colors");
	if (count >= DIRECT_COLORS || tigetflag("RGB") > 0 || tigetflag("Tc") > 0)
		return DEPTH_24_BIT;
	if (count >= 256)
		return DEPTH_256;
	if (count >= 16)
		return DEPTH_16;
	return count >= 8 ? DEPTH_8 : DEPTH_NONE;
}

static bool read_terminfo(struct capabilities *capabilities)
{
	capabilities->depth = terminfo_depth();
	capabilities->italics = *terminfo_string("sitm");
	capabilities->underline_styles = *terminfo_string("Smulx") || tigetflag("Su") > 0;
	capabilities->scroll_regions = *terminfo_string("csr") && *terminfo_string("ri");
	capabilities->erase_characters = *terminfo_string("ech");
	capabilities->synchronized_output = *terminfo_string("Sync");
	snprintf(capabilities->enter_screen, sizeof(capabilities->enter_screen), "%s",
	         terminfo_string("smcup"));
	snprintf(capabilities->leave_screen, sizeof(capabilities->leave_screen), "%s",
	         terminfo_string("rmcup"));
	return span_starts_with(span_of(terminfo_string("cup")), "\033[");
}

static void read_environment(struct capabilities *capabilities)
{
	const char *colorterm = environment_text("COLORTERM");
	/* tmux takes every colour and underline, and itself makes do with what its client has. */
	bool tmux = terminal_is("tmux") || (terminal_is("screen") && environment_has("TMUX"));
	/* GNU screen inherits the variables of the terminal that it was started in. */
	bool screen = terminal_is("screen") && !tmux;
	bool direct = text_equals(colorterm, "truecolor") || text_equals(colorterm, "24bit");

	capabilities->tolerant = !is_hardware_like() && !terminal_is("linux");
	if (capabilities->depth != DEPTH_NONE && (tmux || (direct && !screen)))
		capabilities->depth = DEPTH_24_BIT;
	if (environment_has("NO_COLOR"))
		capabilities->depth = DEPTH_NONE;
	long vte_version = strtol(environment_text("VTE_VERSION"), NULL, 10);
	if (tmux || (!screen && vte_version >= FIRST_VTE_WITH_UNDERLINE_STYLES))
		capabilities->underline_styles = true;
	capabilities->reports_settings =
		capabilities->tolerant && !screen &&
		!text_equals(environment_text("TERM_PROGRAM"), "Apple_Terminal");
	capabilities->unicode = locale_is_unicode();
	capabilities->remote = environment_has("SSH_CONNECTION") && !tmux && !screen;
}

bool capabilities_detect(struct capabilities *capabilities, struct error *error)
{
	/* For a name that terminfo lacks: that is a new terminal, and all are like this. */
	*capabilities = (struct capabilities){
		.depth = DEPTH_256,
		.italics = true,
		.scroll_regions = true,
		.erase_characters = true,
		.enter_screen = "\033[?1049h",
		.leave_screen = "\033[?1049l",
	};
	bool usable = !terminal_is("dumb");
	int status = 0;
	if (usable && environment_has("TERM") && setupterm(NULL, STDOUT_FILENO, &status) == 0) {
		usable = read_terminfo(capabilities);
		del_curterm(cur_term);
	}
	if (!usable) {
		error_set(error, ERROR_UNSUPPORTED,
		          "this terminal (TERM=%s) cannot show a full screen",
		          environment_text("TERM"));
		return error_advise(error,
		                    "set TERM to your terminal's type, such as xterm-256color, "
		                    "or use: dunemux attach --raw TARGET");
	}
	read_environment(capabilities);
	return true;
}
