/* A process's output, read from its files in base64. The resume point is an offset into each. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/drivers/bridge_0_12/driver.h"
#include "backend/drivers/bridge_0_12/exec.h"
#include "backend/wire/api_error.h"
#include "base/encoding.h"

/*
 * Prints "r", then "o DATA" and "e DATA", and at last "x STATUS" or, with $3, "n". "w NAME"
 * names a child that keeps the output open after the program has ended. It gives up
 * after 4 MiB or 20 s, to be run again: the Worker holds all of an exec's output in memory, and
 * nothing would stop one whose reader has gone.
 */
static const char follow_script[] = FIND_JOB
	"echo r; cd \"$job\" || exit; out=$1 err=$2 sent=0 naps=0 late=0\n"
	"piece() {\n"
	"  n=$(($(wc -c <\"$2\") - $3)); [ $n -le 393216 ] || n=393216; [ $n -gt 0 ] || return 0\n"
	"  printf '%s ' \"$1\"; tail -c \"+$(($3 + 1))\" \"$2\" | head -c $n | base64 | tr -d "
	"'\\n'; echo\n"
	"}\n"
	"while [ $sent -lt 4194304 ] && [ $naps -lt 200 ]; do\n"
	"  status=; [ ! -e exit ] || read -r status <exit; before=$sent\n"
	"  piece o out $out; out=$((out + n)) sent=$((sent + n))\n"
	"  piece e err $err; err=$((err + n)) sent=$((sent + n))\n"
	"  [ $sent -eq $before ] || continue\n"
	"  if [ -n \"$status\" ]; then\n"
	"    case $job in */" SCRIPT_ID_PREFIX "*) rm -rf \"$job\"; esac\n"
	"    echo \"x $status\"; break\n"
	"  fi\n"
	"  [ -z \"$3\" ] || { echo n; break; }\n"
	"  [ ! -e code ] || [ $((late += 1)) -ne 20 ] || echo \"w $(cat /proc/[0-9]*/stat 2>/dev/null |\n"
	"    sed -n \"s/^\\([0-9]*\\) (\\(.*\\)) [^Z] [0-9]* [0-9]* $(cat pid) .*/\\2 (pid \\1)/p\" | head -n 1)\"\n"
	"  [ $((naps += 1)) -gt 10 ] && sleep 0.1 || sleep 0.01\n"
	"done";

struct output_follower {
	struct pending_request *request; /* NULL between runs of the script */
	uint64_t offsets[2];             /* into stdout and stderr */
	bool ready;
	bool paused;
};

static bool fail_bad_reply(struct link *link)
{
	call_fail_bad_reply(link->call, "a process's output");
	return false;
}

static bool deliver(struct link *link, struct span encoded, bool is_stderr)
{
	struct output_follower *follower = link->connection;
	struct buffer bytes = {0};
	bool decoded = base64_decode(&bytes, encoded);
	char resume[48];
	follower->offsets[is_stderr] += bytes.length;
	snprintf(resume, sizeof(resume), "%" PRIu64 " %" PRIu64, follower->offsets[0],
	         follower->offsets[1]);
	struct link_event event = {.kind = LINK_OUTPUT,
	                           .resume = resume,
	                           .bytes = buffer_span(&bytes),
	                           .is_stderr = is_stderr};
	bool open = decoded ? link_emit(link, &event) : fail_bad_reply(link);
	buffer_finish(&bytes);
	return open;
}

static bool on_line(struct call *call, struct span line)
{
	struct link *link = call->link;
	struct output_follower *follower = link->connection;
	struct exit_status status;
	if (span_equals(line, "r")) {
		bool announced = follower->ready;
		follower->ready = true;
		return announced || link_emit(link, &(struct link_event){.kind = LINK_READY});
	}
	if (!follower->ready)
		return fail_bad_reply(link);
	if (span_starts_with(line, "o ") || span_starts_with(line, "e "))
		return deliver(link, span_after(line, 2), *line.data == 'e');
	if (span_starts_with(line, "w")) {
		struct span name =
			line.length > 2 ? span_after(line, 2) : span_of("another process");
		return link_emit(link, &(struct link_event){.kind = LINK_WRITER, .bytes = name});
	}

	if (span_starts_with(line, "x ") && runner_parse_exit(span_after(line, 2), &status))
		bridge_0_12_end_with_exit(link, status);
	else if (span_equals(line, "n") && link->options.until_now)
		link_end(link, LINK_FINISHED, NULL);
	else
		fail_bad_reply(link);
	return false;
}

static void follow(struct link *link);

static void on_script_over(struct call *call, struct span output)
{
	struct output_follower *follower = call->link->connection;
	follower->request = NULL;
	if (!follower->ready)
		fail_bad_reply(call->link);
	else if (!follower->paused)
		follow(call->link);
}

static void follow(struct link *link)
{
	struct output_follower *follower = link->connection;
	char offsets[2][24];
	for (size_t i = 0; i < COUNT_OF(offsets); i++)
		snprintf(offsets[i], sizeof(offsets[i]), "%" PRIu64, follower->offsets[i]);
	const char *arguments[] = {link->options.job.id, offsets[0], offsets[1],
	                           link->options.until_now ? "until now" : "", NULL};
	follower->request =
		exec_run(link->call, &(struct exec_request){follow_script, arguments, on_line},
	                 on_script_over);
}

static void open_link(struct link *link)
{
	if (bridge_0_12_refuse_passive(link))
		return;
	struct output_follower *follower = scope_alloc(link->scope, sizeof(*follower));
	link->connection = follower;
	if (link->options.resume) {
		char *rest;
		follower->offsets[0] = strtoull(link->options.resume, &rest, 10);
		follower->offsets[1] = strtoull(rest, NULL, 10);
	}
	follow(link);
}

static void pause_link(struct link *link, bool paused)
{
	struct output_follower *follower = link->connection;
	follower->paused = paused;
	if (follower->request)
		request_pause(follower->request, paused);
	else if (!paused)
		follow(link);
}

const struct link_operations bridge_0_12_process_link_operations = {.open = open_link,
                                                                    .pause = pause_link};
