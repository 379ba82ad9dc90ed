#include "stand_ins.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>

#include "agent/files/workspace.h"
#include "agent/jobs/spawn.h"
#include "backend/drivers/bridge/script.h"
#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/outcome.h"
#include "cli/prompt.h"
#include "client/changes/job.h"
#include "client/changes/store/git.h"
#include "harness.h"
#include "local/local.h"
#include "loop/child.h"
#include "remote/near/remote_connection.h"

enum {
	WAIT_MS = 2000,
	MOST_WAITS = 3,
};

struct span program_outputs = {""};
unsigned programs_asked_for;
const char *spawned_output_path, *scanned_workspace;

#define STAND_IN(function) __typeof__(function) __wrap_##function, __real_##function
STAND_IN(child_run);
STAND_IN(copy_job_scan_awake);
STAND_IN(git_run);
STAND_IN(kill);
STAND_IN(local_create);
STAND_IN(local_start);
STAND_IN(outcome_await);
STAND_IN(posix_spawnp);
STAND_IN(prompt_confirm);
STAND_IN(remote_connection_await);
STAND_IN(script_run);
STAND_IN(spawn);
STAND_IN(workspace_resolve);

static struct span next_output(void)
{
	struct span output;
	take_part(&program_outputs, &output);
	return output;
}

struct pretend_child {
	child_callback done;
	void *context;
};

static void end_child(void *context)
{
	const struct pretend_child *child = context;
	child->done(child->context, NULL, &(struct child_result){0, next_output(), span_of("")});
}

void __wrap_child_run(struct scope *scope, const struct child_request *request, child_callback done,
                      void *context)
{
	struct pretend_child *child = scope_alloc(scope, sizeof(*child));
	*child = (struct pretend_child){done, context};
	programs_asked_for++;
	loop_defer(scope, end_child, child);
}

bool __wrap_copy_job_scan_awake(struct copy_job *job, const json_t *only, struct error *error)
{
	if (!scanned_workspace)
		return __real_copy_job_scan_awake(job, only, error);
	xstrset(&job->sandbox.path, scanned_workspace);
	job->sandbox.volume = local_volume_create(job->thread, &job->progress, 0);
	side_listing(&job->sandbox);
	return true;
}

/* No branch exists yet. */
bool __wrap_git_run(const struct git *git, const char *const *arguments, struct span input,
                    struct buffer *output, struct error *error)
{
	if (text_equals(arguments[0], "show-ref"))
		return error_set(error, ERROR_NOT_FOUND, "there is no such ref");
	if (text_equals(arguments[0], "init")) {
		char *folder = path_join(git->directory, "objects/info");
		CHECK(directory_create(folder, 0700, error));
		free(folder);
	}
	if (output)
		buffer_append_span(output, next_output());
	return true;
}

struct running_script *__wrap_script_run(struct call *call, const struct script_request *request,
                                         script_handler *handler)
{
	handler(call, next_output());
	return NULL;
}

int __wrap_posix_spawnp(pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const argv[],
                        char *const environment[])
{
	if (!spawned_output_path)
		return ENOENT;
	char *const harmless[] = {"/bin/cat", (char *)spawned_output_path, NULL};
	return __real_posix_spawnp(pid, harmless[0], actions, attributes, harmless,
	                           (char *[]){NULL});
}

bool __wrap_spawn(const char *program, const struct spawn_options *options, struct spawned *child,
                  struct error *error)
{
	struct spawn_options harmless = *options;
	harmless.argv = (const char *const[]){"/bin/sleep", "0.05", NULL};
	harmless.environment = (const char *const[]){NULL};
	return __real_spawn(harmless.argv[0], &harmless, child, error);
}

int __wrap_kill(pid_t pid, int number)
{
	return 0;
}

char *__wrap_workspace_resolve(const char *workspace, const char *path)
{
	return __real_workspace_resolve(workspace, workspace_contains(path) ? path : "elsewhere");
}

void __wrap_local_start(struct scope *scope, const char *name,
                        const struct sandbox_settings *wanted, local_sandbox_callback done,
                        void *context)
{
	local_find(scope, name, done, context);
}

void __wrap_local_create(struct scope *scope, const char *name,
                         const struct sandbox_settings *wanted, local_made_callback made,
                         local_sandbox_callback done, void *context)
{
	local_find(scope, name, done, context);
}

void __wrap_remote_connection_await(struct remote_connection *connection, struct scope *parent,
                                    bool installs, remote_connected *done, void *context)
{
	done(context, NULL, REMOTE_SOCKET);
}

bool __wrap_prompt_confirm(const char *question, struct error *error)
{
	return true;
}

/* On a manual clock. The user soon loses patience, and presses Ctrl-C. */
bool __wrap_outcome_await(struct outcome *outcome, struct invocation *invocation,
                          struct error *error)
{
	loop_settle(invocation->loop);
	for (int waits = 0; waits < MOST_WAITS && !outcome->ended; waits++) {
		if (waits == 1 && outcome->on_signal)
			outcome->on_signal(outcome->signal_context, SIGINT);
		loop_advance(invocation->loop, WAIT_MS);
	}
	*error = outcome->error;
	return outcome->ended ? error->kind == ERROR_NONE
	                      : error_set(error, ERROR_CANCELLED, "interrupted");
}
