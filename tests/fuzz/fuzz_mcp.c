/* What a model sends. Every answer is JSON-RPC, and a sandbox that it was not given is untouched.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/commands/mcp/server.h"
#include "cli/commands/mcp/transcript.h"
#include "harness.h"
#include "proto/json.h"
#include "screen/rig.h"
#include "store/plain_text.h"

static void check_answers(int fd)
{
	struct buffer answers = {0};
	struct error error;
	CHECK(lseek(fd, 0, SEEK_SET) == 0 &&
	      file_read_open(fd, "", SIZE_MAX / 2, &answers, &error));
	for (struct span rest = buffer_span(&answers), line; plain_text_next_line(&rest, &line);) {
		json_t *answer = json_loadb(line.data, line.length, JSON_ALLOW_NUL, NULL);
		CHECK(json_object_get(answer, "id"));
		CHECK(!json_object_get(answer, "result") != !json_object_get(answer, "error"));
		json_decref(answer);
	}
	buffer_finish(&answers);
}

static void replace_descriptor(int fd, struct span contents)
{
	int file = memfd_create("mcp", 0);
	CHECK(write_all(file, contents) && lseek(file, 0, SEEK_SET) == 0 && dup2(file, fd) == fd);
	close(file);
}

void fuzz_mcp(struct span input)
{
	struct rig *rig;
	rig_create((void **)&rig);
	fake_print(fake_add_job(rig->local, "task-1", JOB_SESSION, "shell"), "$ \033[1mls\r\n");
	fake_add_sandbox(rig->local, "task-2", SANDBOX_STOPPED);
	const struct fake_job *private = fake_add_job(rig->local, "private", JOB_SESSION, "shell");
	struct invocation invocation = {.arguments = &(struct arguments){.help = false},
	                                .loop = rig->loop,
	                                .scope = scope_create(loop_scope(rig->loop)),
	                                .client = rig->client};
	struct toolbox toolbox = {&invocation,
	                          .transcripts = transcripts_create(rig->client, invocation.scope)};
	struct error error;
	CHECK(allowed_init(&toolbox.allowed, rig->client, invocation.scope,
	                   (const char *const[]){"task-*", NULL}, &error));
	replace_descriptor(STDIN_FILENO, input);
	replace_descriptor(STDOUT_FILENO, span_of(""));
	if (!mcp_serve(&toolbox, &error))
		check_error(&error);
	check_answers(STDOUT_FILENO);

	CHECK(fake_find_job(rig->local, "private", "shell") == private);
	CHECK(private->input.length == 0 && private->signal == 0 && rig->prod->requests == 0);
	LIST_FOR_EACH (struct fake_job, job, &rig->local->jobs, link)
		CHECK(job == private ||
		      span_starts_with(span_of(job->sandbox->sandbox.name), "task-"));
	scope_destroy(invocation.scope);
	rig_destroy((void **)&rig);
}
