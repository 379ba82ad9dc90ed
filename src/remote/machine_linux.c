#include "remote/machine.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "base/files.h"
#include "local/system/programs.h"
#include "loop/child.h"
#include "loop/work.h"
#include "remote/service.h"

enum {
	BOOT_ID_LIMIT = 64
};

struct machine_search {
	char *folder;
	bool starts;
	char *socket_path;
	char *agent; /* set if it is to be started */
	struct error error;
};

struct machine_approach {
	struct scope *scope;
	const char *directory, *socket_path;
	machine_reached *done;
	void *context;
};

/* Machines and containers may share one home, and must not reach each other's agents. */
static char *name_socket(const char *folder)
{
	struct buffer identity = {0};
	struct stat processes = {0}, root = {0};
	file_read("/proc/sys/kernel/random/boot_id", BOOT_ID_LIMIT, &identity, &(struct error){0});
	stat("/proc/self/ns/pid", &processes);
	stat("/", &root);
	buffer_printf(&identity, "%ju %ju %ju", (uintmax_t)processes.st_ino, (uintmax_t)root.st_dev,
	              (uintmax_t)root.st_ino);
	char checksum[CHECKSUM_SIZE];
	digest_of(buffer_span(&identity), checksum);
	buffer_finish(&identity);
	return xasprintf("%s/machine-%.12s", folder, checksum);
}

static void search(void *job, const struct work *work)
{
	struct machine_search *self = job;
	self->socket_path = name_socket(self->folder);
	if (service_answers(self->socket_path))
		return;
	if (!self->starts)
		error_set(&self->error, ERROR_STOPPED, "nothing that dunemux started runs there");
	else if (directory_create(self->folder, 0700, &self->error))
		self->agent = program_find_agent(&self->error);
}

static void release_search(void *job)
{
	struct machine_search *self = job;
	free(self->folder);
	free(self->socket_path);
	free(self->agent);
	free(self);
}

static void on_started(void *context, const struct error *error, const struct child_result *result)
{
	const struct machine_approach *approach = context;
	struct error failure;
	if (!error && result->exit_code != 0) {
		struct span said = span_trim(result->errors);
		error_set(&failure, ERROR_SYSTEM, "the agent did not start: %.*s", (int)said.length,
		          said.data);
		error = &failure;
	}
	approach->done(approach->context, error, error ? NULL : approach->socket_path);
}

static void on_searched(void *context, void *job)
{
	struct machine_approach *approach = context;
	const struct machine_search *found = job;
	if (found->error.kind != ERROR_NONE) {
		approach->done(approach->context, &found->error, NULL);
	} else if (!found->agent) {
		approach->done(approach->context, NULL, found->socket_path);
	} else {
		approach->socket_path = scope_strdup(approach->scope, found->socket_path);
		const char *argv[] = {found->agent, MACHINE_FLAG, found->socket_path, NULL};
		child_run(approach->scope,
		          &(struct child_request){argv, .directory = approach->directory},
		          on_started, approach);
	}
}

void machine_reach(struct scope *scope, const struct machine_request *request,
                   machine_reached *done, void *context)
{
	static const struct work_type type = {search, on_searched, release_search};
	struct machine_approach *approach = scope_alloc(scope, sizeof(*approach));
	*approach = (struct machine_approach){scope, scope_strdup(scope, request->directory),
	                                      .done = done, .context = context};
	struct machine_search *job = xmalloc(sizeof(*job));
	*job = (struct machine_search){xstrdup(request->folder), request->starts};
	work_start(scope, &type, job, approach);
}
