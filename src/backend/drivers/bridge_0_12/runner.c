#include "backend/drivers/bridge_0_12/runner.h"

#include <inttypes.h>
#include <string.h>

#include "backend/drivers/bridge/script_text.h"
#include "backend/drivers/bridge_0_12/exit_mark.h"
#include "base/units.h"

enum {
	SIGNAL_OFFSET = 128,
	HIGHEST_SIGNAL = 64,
};

/* The bridge runs a PTY's program with no arguments, so the words must be in the script. */
static void append_all_quoted(struct buffer *out, const char *const *words)
{
	for (; words && *words; words++)
		script_append_quoted(out, *words);
}

static void append_redirections(struct buffer *out, const struct job_options *options)
{
	if (options->kind == JOB_PROCESS)
		buffer_append_text(out, "exec >>\"$job/out\" 2>>\"$job/err\"\n");
	if (options->input_file) {
		buffer_append_text(out, "set --");
		script_append_quoted(out, options->input_file);
		buffer_append_text(out, "; exec <\"$1\"; rm -f \"$1\"\n");
	}
	/* Or this shell would add "Killed" to the job's own output. */
	buffer_append_text(out, "exec 3>&2 2>/dev/null\n");
}

static void append_watchdog(struct buffer *out, uint64_t timeout_ms)
{
	buffer_printf(out,
	              "(sleep %" PRIu64 ".%03" PRIu64 "; [ ! -e \"$job/exit\" ] || exit\n"
	              "  : >\"$job/timeout\"; group=-$(cat \"$job/pid\")\n"
	              "  kill -15 \"$group\"; sleep 2; kill -9 \"$group\"; sleep 1\n"
	              /* A daemon outside the group may still hold the output open. */
	              "  [ -e \"$job/exit\" ] || { echo '137 timeout' >\"$job/late\"; "
	              "mv \"$job/late\" \"$job/exit\"; }) >/dev/null 3>&- &\n",
	              timeout_ms / 1000, timeout_ms % 1000);
}

void runner_write(struct buffer *out, const char *id, const struct job_options *options)
{
	bool is_session = options->kind == JOB_SESSION;
	/* The bridge runs it for any connection that finds no PTY, and once is all that is meant.
	 */
	buffer_printf(out, "#!/bin/sh\njob=" JOBS_FOLDER "/%s\nrm \"$job/run\" || exit\n", id);
	append_redirections(out, options);
	if (options->timeout_ms > 0)
		append_watchdog(out, options->timeout_ms);

	/* A subshell leads no group, so setsid does not fork and needs no -w, which BusyBox lacks.
	 */
	buffer_append_text(out, is_session ? "(cd" : "{ { (cd");
	script_append_quoted(out, options->directory);
	buffer_printf(out, " && exec setsid%s env --", is_session ? " -c" : "");
	append_all_quoted(out, options->environment);
	buffer_append_text(out, " /bin/sh -c 'echo $$ >\"$0/pid\"; exec \"$@\"' \"$job\"");
	append_all_quoted(out, options->argv);
	/* A process writes through two `cat`s, which end once its last child has closed the pipes.
	 */
	buffer_append_text(out, is_session ? " 2>&3 3>&-)\nstatus=$?\n"
	                                   : " 2>&3 3>&- 4>&-) 3>&1 >&4; echo $? >\"$job/code\"; } "
	                                     "| cat >&3; } 4>&1 | cat\n"
	                                     "read -r status <\"$job/code\"\n");

	if (is_session)
		buffer_printf(out, "printf '" EXIT_MARK_FORMAT "%%s\\a' \"$status\"\n", id);
	buffer_append_text(out,
	                   "[ ! -e \"$job/timeout\" ] || status=\"$status timeout\"\n"
	                   "echo \"$status\" >\"$job/ending\"; mv \"$job/ending\" \"$job/exit\"\n");
}

struct exit_status runner_exit_status(int code)
{
	bool signalled = code > SIGNAL_OFFSET && code <= SIGNAL_OFFSET + HIGHEST_SIGNAL;
	return (struct exit_status){.code = code, .signal = signalled ? code - SIGNAL_OFFSET : 0};
}

bool runner_parse_exit(struct span text, struct exit_status *status)
{
	const char *space = text.length > 0 ? memchr(text.data, ' ', text.length) : NULL;
	uint64_t code;
	if (!parse_number(space ? span_first(text, (size_t)(space - text.data)) : text, UINT8_MAX,
	                  &code))
		return false;
	*status = runner_exit_status((int)code);
	status->timed_out = space != NULL;
	return true;
}
