#include "backend/drivers/bridge/script_text.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/words.h"

enum {
	STATUS_CORRUPT = 65,
	STATUS_NOT_FOUND = 66,
	STATUS_MISSING_TOOL = 69,
	STATUS_CONFLICT = 73,
	WRAPPER_WORDS = 5,
};

static const char prelude[] =
	"export LC_ALL=C\n"
	"CORRUPT=65 NOT_FOUND=66 MISSING_TOOL=69 CONFLICT=73\n"
	"fail() { printf '%s\\n' \"$2\" >&2; exit \"$1\"; }\n"
	"need() { for tool; do command -v \"$tool\" >/dev/null || fail $MISSING_TOOL \"$tool\"; "
	"done; }\n"
	"id=$1; shift\n"
	"for word; do shift; word=$(printf '%bx' \"$word\"); set -- \"$@\" \"${word%x}\"; done\n"
	"own=$PWD/" TEMPORARY_PREFIX "$id scratch=${TMPDIR:-/tmp}/dunemux-$id litter=\n"
	"input=$own.in\n"
	"trap 'rm -rf \"$own.in\" \"$own.gz\" \"$scratch\" \"$scratch.out\" "
	"${litter:+\"$litter\"}' EXIT\n"
	/* A bridge's container never reaps an orphan, so a script waits for its children. */
	"trap 'kill $! 2>/dev/null; wait; exit 143' TERM\n";

/*
 * A log holds about 1 MiB. The sleep bounds the file's life if we die before we fetch it. It gets
 * SIGKILL, since a child that has not begun to run still has the shell's trap, and loses SIGTERM.
 */
static const char bulk_format[] = "need sha256sum wc\n"
				  "(trap 'exit 143' TERM; %s\n) >\"$scratch.out\" || exit\n"
				  "sum=$(sha256sum <\"$scratch.out\")\n"
				  "if [ \"$(wc -c <\"$scratch.out\")\" -le 500000 ]; then\n"
				  "  printf 'inline %%.64s\\n' \"$sum\"; cat \"$scratch.out\"\n"
				  "else\n"
				  "  need gzip; gzip -1 <\"$scratch.out\" >\"$own.gz\" || exit\n"
				  "  rm \"$scratch.out\"; printf 'staged %%.64s\\n' \"$sum\"\n"
				  "  trap 'kill -KILL $! 2>/dev/null; wait; exit 143' TERM\n"
				  "  sleep 900 >/dev/null 2>&1 & wait\n"
				  "fi";

/* What a client that died has left in /workspace goes after a day. */
static const char sweep[] = "find . -maxdepth 1 -name '" TEMPORARY_PREFIX
			    "*' -mmin +1440 -exec rm -rf {} + 2>/dev/null\n";

/* Arguments travel in JSON, which cannot carry bytes that are not UTF-8. */
static void push_escaped(struct strv *argv, const char *word)
{
	struct buffer escaped = {0};
	for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
		if (*at >= ' ' && *at <= '~' && *at != '\\')
			buffer_append_byte(&escaped, (char)*at);
		else
			buffer_printf(&escaped, "\\0%03o", *at);
	}
	strv_push(argv, buffer_text(&escaped));
	buffer_finish(&escaped);
}

void script_append_quoted(struct buffer *out, const char *word)
{
	buffer_append_byte(out, ' ');
	words_quote_always(out, word);
}

void script_command(const struct script_request *request, const char *id, struct strv *argv)
{
	struct buffer text = {0};
	buffer_append_text(&text, prelude);
	if (request->input.data || request->data)
		buffer_append_text(&text, sweep);
	if (request->bulk_limit > 0)
		buffer_printf(&text, bulk_format, request->script);
	else
		buffer_append_text(&text, request->script);

	strv_extend(argv, (const char *[]){"sh", "-c", buffer_text(&text), SCRIPT_NAME, id, NULL});
	for (const char *const *word = request->arguments; word && *word; word++)
		push_escaped(argv, *word);
	buffer_finish(&text);
}

bool script_is_ours(const struct job *job)
{
	return job->kind == JOB_PROCESS && job->command.count > 3 &&
	       strcmp(job->command.items[3], SCRIPT_NAME) == 0;
}

static const char input_wrapper[] = "exec <\"$1\" && rm -f \"$1\" && shift && exec \"$@\"";

void script_wrap_for_input(const struct job_options *options, struct strv *argv)
{
	strv_extend(argv,
	            (const char *[]){"sh", "-c", input_wrapper, "sh", options->input_file, NULL});
	strv_extend(argv, options->argv);
}

void script_unwrap(struct strv *command)
{
	if (command->count <= WRAPPER_WORDS || strcmp(command->items[2], input_wrapper) != 0)
		return;
	struct strv wrapped = *command;
	*command = (struct strv){0};
	strv_extend(command, strv_items(&wrapped) + WRAPPER_WORDS);
	strv_finish(&wrapped);
}

/* The shell puts "dunemux-helper: 12: " or "dunemux-helper: line 12: " before its messages. */
static struct span last_message(struct span errors)
{
	struct span line = span_trim(errors);
	size_t start = line.length;
	while (start > 0 && line.data[start - 1] != '\n')
		start--;
	line = span_after(line, start);
	if (!span_starts_with(line, SCRIPT_NAME))
		return line;
	line = span_after(line, strlen(SCRIPT_NAME));
	if (span_starts_with(line, ": line"))
		line = span_after(line, strlen(": line"));
	while (line.length > 0 && (isdigit((unsigned char)*line.data) || strchr(": ", *line.data)))
		line = span_after(line, 1);
	return line;
}

/* Tools exit with 1 whatever went wrong, and end their message with the C library's words for it.
 */
static enum error_kind kind_of(int status, const char *message)
{
	const char *colon = strrchr(message, ':');
	const char *reason = colon ? colon : message;
	if (status == STATUS_CORRUPT)
		return ERROR_CORRUPT;
	if (status == STATUS_CONFLICT)
		return ERROR_CONFLICT;
	if (status == STATUS_NOT_FOUND || strstr(reason, "No such"))
		return ERROR_NOT_FOUND;
	if (strstr(reason, "No space left") || strstr(reason, "quota exceeded"))
		return ERROR_LIMIT;
	if (strstr(reason, "Permission denied") || strstr(reason, "not permitted"))
		return ERROR_DENIED;
	return ERROR_REMOTE;
}

void script_explain_failure(int status, struct span errors, struct error *error)
{
	char message[400];
	text_copy_printable(message, sizeof(message), last_message(errors));
	if (status == STATUS_MISSING_TOOL) {
		error_set(error, ERROR_UNSUPPORTED, "the sandbox has no \"%s\", which this needs",
		          message);
		error_advise(error, "add it to the sandbox's image");
	} else if (message[0]) {
		error_set(error, kind_of(status, message), "%s", message);
	} else {
		error_set(error, ERROR_REMOTE, "a command in the sandbox failed with status %d",
		          status);
	}
}
