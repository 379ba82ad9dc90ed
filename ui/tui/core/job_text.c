#include "tui/core/job_text.h"

#include <stdio.h>

bool endpoint_is_url(const char *name)
{
	return endpoint_text(name) != name;
}

const char *endpoint_text(const char *name)
{
	const char *scheme_end = strstr(name, "://");
	return scheme_end ? scheme_end + strlen("://") : name;
}

struct short_text job_program(const struct job *job)
{
	const char *path = job->foreground ? job->foreground : strv_items(&job->command)[0];
	if (!path)
		path = "shell";
	const char *slash = strrchr(path, '/');
	struct short_text program;
	text_copy_printable(program.text, sizeof(program.text), span_of(slash ? slash + 1 : path));
	return program;
}

struct short_text exit_text(struct exit_status exit)
{
	struct short_text result = {"ended"};
	if (exit.timed_out)
		snprintf(result.text, sizeof(result.text), "timed out");
	else if (exit.signal && signal_name(exit.signal))
		snprintf(result.text, sizeof(result.text), "SIG%s", signal_name(exit.signal));
	else if (exit.code >= 0)
		snprintf(result.text, sizeof(result.text), "exit %d", exit.code);
	return result;
}

enum tone exit_tone(struct exit_status exit)
{
	return exit.code > 0 || exit.signal || exit.timed_out ? TONE_DANGER : TONE_PLAIN;
}
