#include "remote/near/bootstrap.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/files.h"
#include "loop/data_dir.h"
#include "loop/fd_io.h"
#include "remote/names.h"

enum {
	AGENT_SIZE_LIMIT = 256 * 1024 * 1024,
	SCRIPT_LINE_LIMIT = 4096,
	FOLDER_COUNT = 4, /* that the script tries, and so how often it may ask for the agent */
	REASON_LIMIT = 120,
};

static const char *const cpus[] = {"x86_64", "aarch64"};

/*
 * sh reads ahead, so it gets the script as one group, and nothing more until it asks. The agent is
 * named only once it has run and given its own checksum. The script sets no variable that the
 * agent's jobs would inherit.
 */
static const char script_format[] =
	"{\n"
	"say() { printf '\\n%%s %%s\\n' $dmx_mark \"$*\"; }\n"
	"fail() { say \"$@\"; exit 1; }\n"
	"ours() { [ -d \"$1\" ] && [ ! -L \"$1\" ] && [ -O \"$1\" ]; }\n"
	"run() { say ready; exec \"$1\" " STDIO_FLAG "; }\n"
	"dmx_mark=%s dmx_installs=%s\n"
	"[ -t 0 ] && fail terminal\n"
	"for dmx_tool in uname id head cat mkdir chmod mv rm; do\n"
	"  command -v $dmx_tool >/dev/null || fail lacks $dmx_tool\n"
	"done\n"
	"dmx_system=$(uname -sm) dmx_user=$(id -u)\n"
	"case $dmx_system in\n"
	"%s"
	"*) dmx_sum=;;\n"
	"esac\n"
	"dmx_name=" AGENT_COPY_PREFIX "$dmx_sum\n"
	"set -- \"${XDG_DATA_HOME:-$HOME/.local/share}/dunemux/agents\" /var/tmp/dunemux-$dmx_user "
	"/tmp/dunemux-$dmx_user /dev/shm/dunemux-$dmx_user\n"
	"for dmx_dir; do\n"
	"  ours \"$dmx_dir\" || continue\n"
	"  [ -x \"$dmx_dir/$dmx_name\" ] && run \"$dmx_dir/$dmx_name\"\n"
	"  for dmx_old in \"$dmx_dir\"/" AGENT_COPY_PREFIX "*; do\n"
	"    [ -f \"$dmx_old\" ] && dmx_installs=true\n"
	"  done\n"
	"done\n"
	"$dmx_installs || fail absent\n"
	"[ -n \"$dmx_sum\" ] || fail system $dmx_system\n"
	"for dmx_dir; do\n"
	"  dmx_part=$dmx_dir/" AGENT_PART_PREFIX "$dmx_mark\n"
	"  if dmx_why=$(exec 2>&1; umask 077; mkdir -p \"$dmx_dir\" && ours \"$dmx_dir\" &&\n"
	"      chmod 700 \"$dmx_dir\" && echo exit >\"$dmx_part\" && chmod 700 \"$dmx_part\" &&\n"
	"      { \"$dmx_part\" 2>/dev/null || ! echo programs cannot run there; }); then\n"
	"    say send $dmx_system\n"
	"    dmx_why=$(head -c $dmx_size | { cat 2>&1 >\"$dmx_part\" || cat >/dev/null; })\n"
	"    [ -n \"$dmx_why\" ] || dmx_why=$(\"$dmx_part\" " CHECKSUM_FLAG " 2>&1 </dev/null) ||\n"
	"      dmx_why=${dmx_why:-the agent does not run}\n"
	"    [ \"$dmx_why\" = $dmx_sum ] && mv -f \"$dmx_part\" \"$dmx_dir/$dmx_name\" &&\n"
	"      run \"$dmx_dir/$dmx_name\"\n"
	"  fi\n"
	"  rm -f \"$dmx_part\" 2>/dev/null\n"
	"  dmx_why=${dmx_why##*: }\n"
	"  say skipped \"$dmx_dir: ${dmx_why:-not yours}\"\n"
	"done\n"
	"fail nowhere\n"
	"}\n";

struct bootstrap {
	bootstrap_done *done;
	void *context;
	struct fd_writer *writer;
	char mark[17]; /* starts each line of the script's */
	struct buffer agents[COUNT_OF(cpus)];
	struct buffer line, reasons;
	size_t written, requests;
};

static void send_bytes(struct bootstrap *bootstrap, struct span bytes)
{
	bootstrap->written += bytes.length;
	fd_writer_write(bootstrap->writer, bytes);
}

size_t bootstrap_progress(const struct bootstrap *bootstrap)
{
	return bootstrap->written - fd_writer_queued(bootstrap->writer);
}

static bool send_agent(struct bootstrap *bootstrap, const char *system, struct error *error)
{
	for (size_t i = 0; i < COUNT_OF(cpus); i++) {
		if (strstr(system, cpus[i]) && bootstrap->requests++ < FOLDER_COUNT) {
			send_bytes(bootstrap, buffer_span(&bootstrap->agents[i]));
			return true;
		}
	}
	return error_set(error, ERROR_PROTOCOL, "what came over the connection makes no sense");
}

static bool refuse_system(const char *system, struct error *error)
{
	error_set(error, ERROR_UNSUPPORTED, "it runs %s, and this dunemux has no agent for that",
	          system);
	return error_advise(error, "dunemux's package has agents for Linux on x86_64 and aarch64");
}

/* Returns false, with `error` set, if the script has given up. */
static bool take_word(struct bootstrap *bootstrap, struct span word, const char *rest,
                      struct error *error)
{
	if (span_equals(word, "send"))
		return send_agent(bootstrap, rest, error);
	if (span_equals(word, "system"))
		return refuse_system(rest, error);
	if (span_equals(word, "absent"))
		return error_set(error, ERROR_STOPPED, "nothing that dunemux started runs there");
	if (span_equals(word, "lacks"))
		return error_set(error, ERROR_UNSUPPORTED,
		                 "it has no %s, which dunemux needs to put its agent there", rest);
	if (span_equals(word, "terminal")) {
		error_set(error, ERROR_USAGE, "the command makes a terminal, which changes bytes");
		return error_advise(error, "leave out its -t");
	}
	if (span_equals(word, "nowhere")) {
		error_set(error, ERROR_UNSUPPORTED, "no folder there can take the agent: %s",
		          buffer_text(&bootstrap->reasons));
		return error_advise(error, "it needs a few MB that you can write to and run from");
	}
	if (bootstrap->reasons.length < sizeof(error->cause))
		buffer_printf(&bootstrap->reasons, "%s%.*s", bootstrap->reasons.length ? "; " : "",
		              REASON_LIMIT, rest);
	return true;
}

/* Returns false once `done` has run. `unread` is what follows the line. */
static bool take_line(struct bootstrap *bootstrap, const char *line, struct span unread)
{
	if (!span_starts_with(span_of(line), bootstrap->mark))
		return true;
	line += strlen(bootstrap->mark);
	line += strspn(line, " ");
	struct span word = {line, strcspn(line, " \r")};
	const char *rest = line + word.length + (line[word.length] != '\0');
	struct error error;
	if (span_equals(word, "ready"))
		bootstrap->done(bootstrap->context, NULL, unread);
	else if (!take_word(bootstrap, word, rest, &error))
		bootstrap->done(bootstrap->context, &error, unread);
	else
		return true;
	return false;
}

static void on_data(void *context, struct span bytes)
{
	struct bootstrap *bootstrap = context;
	struct buffer *line = &bootstrap->line;
	while (bytes.length > 0) {
		const char *end = memchr(bytes.data, '\n', bytes.length);
		struct span piece = end ? span_first(bytes, (size_t)(end - bytes.data)) : bytes;
		buffer_append_span(line, span_first(piece, SCRIPT_LINE_LIMIT - line->length));
		bytes = span_after(bytes, piece.length + 1);
		if (!end || !take_line(bootstrap, buffer_text(line), bytes))
			return;
		buffer_truncate(line, 0);
	}
}

static void on_ended(void *context, const struct error *ignored)
{
	const struct bootstrap *bootstrap = context;
	bootstrap->done(bootstrap->context,
	                &(struct error){ERROR_NETWORK, "the command ended before our script did",
	                                "it must pass its input on, as `docker exec -i` does"},
	                span_of(""));
}

static void release(void *context)
{
	struct bootstrap *bootstrap = context;
	for (size_t i = 0; i < COUNT_OF(cpus); i++)
		buffer_finish(&bootstrap->agents[i]);
	buffer_finish(&bootstrap->line);
	buffer_finish(&bootstrap->reasons);
}

/* Adds a case to the script, if there is an agent for that CPU. */
static void offer_agent(const char *cpu, struct buffer *contents, struct buffer *cases)
{
	char *path = data_dir_find_agent(cpu, &(struct error){0}), checksum[CHECKSUM_SIZE];
	if (path && file_read(path, AGENT_SIZE_LIMIT, contents, &(struct error){0})) {
		digest_of(buffer_span(contents), checksum);
		buffer_printf(cases, "'Linux %s') dmx_sum=%s dmx_size=%zu;;\n", cpu, checksum,
		              contents->length);
	}
	free(path);
}

struct bootstrap *bootstrap_start(struct scope *scope, const struct bootstrap_request *request,
                                  bootstrap_done *done, void *context)
{
	struct bootstrap *bootstrap = scope_alloc(scope, sizeof(*bootstrap));
	*bootstrap = (struct bootstrap){done, context};
	scope_on_destroy(scope, release, bootstrap);
	random_hex(bootstrap->mark, sizeof(bootstrap->mark));
	fd_reader_create(scope, request->input, &(struct fd_reader_callbacks){on_data, on_ended},
	                 bootstrap);
	/* If writing fails, the end of its output follows, after any word of why. */
	bootstrap->writer =
		fd_writer_create(scope, request->output, &(struct fd_writer_callbacks){0}, NULL);

	struct buffer cases = {0}, script = {0};
	for (size_t i = 0; i < COUNT_OF(cpus); i++)
		offer_agent(cpus[i], &bootstrap->agents[i], &cases);
	buffer_printf(&script, script_format, bootstrap->mark, request->installs ? "true" : "false",
	              buffer_text(&cases));
	send_bytes(bootstrap, buffer_span(&script));
	buffer_finish(&script);
	buffer_finish(&cases);
	return bootstrap;
}
