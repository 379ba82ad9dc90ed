#include "remote/far/stdio_server.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "local/local.h"
#include "loop/child.h"
#include "loop/loop.h"
#include "proto/target.h"
#include "remote/far/local_calls.h"
#include "remote/far/stopped_sandbox.h"
#include "remote/machine.h"
#include "remote/names.h"
#include "remote/service.h"
#include "store/named_secrets.h"

enum {
	PROGRAM_SIZE_LIMIT = 256 * 1024 * 1024,
	UNUSED_COPY_SECONDS = 24 * 60 * 60,
};

struct stdio_server {
	struct scope *scope;
	char *folder; /* that holds this program */
};

static void join_agent(void *context, const struct error *error, const char *socket_path)
{
	struct routed_request *request = context;
	int fd = error ? -1 : service_connect(socket_path);
	struct error refused;
	if (!error && fd < 0) {
		error_set_errno(&refused, errno, "cannot connect to the agent");
		refused.kind = ERROR_NETWORK;
	}
	if (fd >= 0)
		mux_channel_join(request->channel, fd);
	else
		routed_request_fail(request, error ? error : &refused);
}

static void on_found(void *context, const struct error *error, const struct local_sandbox *sandbox)
{
	struct error stopped;
	if (!error && !sandbox->running) {
		if (stopped_sandbox_answer(context, sandbox->records))
			return;
		error_set(&stopped, ERROR_STOPPED,
		          "sandbox \"%s\" is stopped, and all that ran in it has ended",
		          sandbox->name);
		error_advise(&stopped, "start it again with: dunemux new %s@local", sandbox->name);
		error = &stopped;
	}
	join_agent(context, error, error ? NULL : sandbox->socket_path);
}

static void on_received(void *context, struct mux_channel *channel)
{
	const struct stdio_server *server = context;
	void **state = mux_channel_state(channel);
	struct span body;
	if (*state || !(*state = routed_request_parse(channel, &body)))
		return;
	struct routed_request *request = *state;
	if (!request->sandbox)
		local_call_start(request, body);
	else if (text_equals(request->sandbox, MACHINE_SANDBOX))
		machine_reach(request->scope,
		              &(struct machine_request){server->folder, .starts = request->starts},
		              join_agent, request);
	else if (request->starts)
		local_start(request->scope, request->sandbox, NULL, on_found, request);
	else
		local_find(request->scope, request->sandbox, on_found, request);
}

static void on_ended(void *context, const struct error *error)
{
	struct stdio_server *server = context;
	loop_stop(scope_loop(server->scope));
	scope_destroy(server->scope);
}

/* A program that is running cannot be opened for writing. */
static bool is_unused_copy(int folder, const char *name)
{
	struct stat status;
	if ((!span_starts_with(span_of(name), AGENT_COPY_PREFIX) &&
	     !span_starts_with(span_of(name), AGENT_PART_PREFIX)) ||
	    fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
	    time(NULL) - status.st_mtime < UNUSED_COPY_SECONDS)
		return false;
	int fd = openat(folder, name, O_WRONLY | O_CLOEXEC);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* Each copy's time is that of its last connection. */
static void clear_old_copies(const char *program, const char *folder)
{
	utimensat(AT_FDCWD, program, NULL, 0);
	DIR *entries = opendir(folder);
	if (!entries)
		return;
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (is_unused_copy(dirfd(entries), entry->d_name))
			unlinkat(dirfd(entries), entry->d_name, 0);
	closedir(entries);
}

static char *find_self(struct error *error)
{
	char *program = own_program();
	if (!program)
		error_set(error, ERROR_UNSUPPORTED, "cannot find its own file: is /proc mounted?");
	return program;
}

bool stdio_server_run(struct error *error)
{
	char *program = find_self(error);
	if (!program)
		return false;
	setenv("DUNEMUX_AGENT", program, true);
	named_secrets_use_only_lent();
	struct loop *loop = loop_create();
	struct stdio_server server = {scope_create(loop_scope(loop)), path_dirname(program)};
	clear_old_copies(program, server.folder);
	mux_create(server.scope, STDIN_FILENO, STDOUT_FILENO,
	           &(struct mux_callbacks){on_received, on_ended}, &server);
	loop_run(loop);
	loop_destroy(loop);
	free(server.folder);
	free(program);
	return true;
}

bool own_checksum(char checksum[CHECKSUM_SIZE], struct error *error)
{
	struct buffer contents = {0};
	char *program = find_self(error);
	bool read = program && file_read(program, PROGRAM_SIZE_LIMIT, &contents, error);
	digest_of(buffer_span(&contents), checksum);
	buffer_finish(&contents);
	free(program);
	return read;
}
