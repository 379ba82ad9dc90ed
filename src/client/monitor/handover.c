#include "client/monitor/handover.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "client/endpoints/access.h"
#include "client/monitor/duty.h"
#include "loop/child.h"
#include "loop/loop.h"
#include "loop/work.h"
#include "store/secret.h"

enum {
	HANDOVER_VERSION = 1
};

extern char **environ;

struct pending_handover {
	struct handover_request request;
	struct scope *scope;
	backend_done *done;
	void *context;
};

struct need_check {
	char *config_path;
	struct sandbox_ref sandbox;
	char *program; /* set if a duty needs the monitor */
};

static void finish(struct pending_handover *handover, const struct error *error)
{
	scope_detach(handover->scope);
	handover->done(handover->context, error);
	scope_destroy(handover->scope);
}

static void check_need(void *job, const struct work *work)
{
	struct need_check *check = job;
	struct config *config = config_load(check->config_path);
	bool needed = false;
	for (size_t i = 0; monitor_duties[i]; i++)
		needed = needed || monitor_duties[i]->is_needed(config, &check->sandbox);
	config_destroy(config);
	if (!needed)
		return;
	char *folder = own_program_folder();
	check->program = folder ? path_join(folder, "dunemux") : xstrdup("dunemux");
	free(folder);
	char *absolute = check->config_path ? realpath(check->config_path, NULL) : NULL;
	free(check->config_path);
	check->config_path = absolute;
}

static void release_check(void *job)
{
	struct need_check *check = job;
	free(check->config_path);
	free(check->program);
	free(check);
}

static void on_program_ended(void *context, const struct error *error,
                             const struct child_result *result)
{
	struct error failure = error ? *error : (struct error){0};
	if (!error && result->exit_code == 0) {
		finish(context, NULL);
		return;
	}
	if (!error)
		error_set(&failure, ERROR_SYSTEM, "it exited with %d", result->exit_code);
	error_wrap(&failure,
	           "the monitor did not start, so no alert comes while no client is open, "
	           "and no checkpoint is taken");
	error_advise(&failure, "see why with: dunemux monitor");
	finish(context, &failure);
}

/* The monitor serves every endpoint, so what chooses one for this run is left out. */
static void copy_environment(struct strv *out)
{
	for (char **item = environ; *item; item++) {
		if (!span_starts_with(span_of(*item), "DUNEMUX_ENDPOINT=") &&
		    !span_starts_with(span_of(*item), "SANDBOX_API_KEY="))
			strv_push(out, *item);
	}
}

static void run_program(void *context, void *job)
{
	struct pending_handover *handover = context;
	const struct need_check *check = job;
	if (!check->program) {
		finish(handover, NULL);
		return;
	}
	json_t *object = json_pack(
		"{si ss ss ss* so*}", "version", HANDOVER_VERSION, "endpoint",
		check->sandbox.endpoint, "sandbox", check->sandbox.name, "config",
		check->config_path, "access",
		endpoints_export_access(handover->request.endpoints, check->sandbox.endpoint));
	struct buffer message = secret_buffer();
	json_append_and_release(&message, object);
	struct strv environment = {0};
	copy_environment(&environment);
	struct child_request request = {
		.argv = (const char *const[]){check->program, "monitor", "--handover", NULL},
		.environment = strv_items(&environment),
		.streams = CHILD_SILENT,
		.input = buffer_span(&message),
	};
	child_run(handover->scope, &request, on_program_ended, handover);
	strv_finish(&environment);
	secret_buffer_finish(&message);
}

void handover_start(struct scope *scope, const struct handover_request *request, backend_done *done,
                    void *context)
{
	static const struct work_type type = {check_need, run_program, release_check};
	struct scope *own = scope_create(scope);
	struct pending_handover *handover = scope_alloc(own, sizeof(*handover));
	*handover = (struct pending_handover){*request, own, done, context};
	struct need_check *check = xmalloc(sizeof(*check));
	*check = (struct need_check){xstrdup(request->config_path), request->sandbox};
	work_start(own, &type, check, handover);
}

bool handover_read(struct endpoints *endpoints, struct span message, struct sandbox_ref *sandbox,
                   char **config_path, struct error *error)
{
	json_t *object = json_parse(message);
	const char *endpoint = json_get_string(object, "endpoint"),
		   *name = json_get_string(object, "sandbox");
	const json_t *access = json_object_get(object, "access");
	bool read = json_get_integer(object, "version", 0, HANDOVER_VERSION, 0) && endpoint && name;
	if (!read)
		error_set(error, ERROR_PROTOCOL, "that is no handover of this version of dunemux");
	else if (access)
		read = endpoints_import_access(endpoints, endpoint, access, error);
	if (read) {
		*sandbox = sandbox_ref_make(endpoint, name);
		*config_path = xstrdup(json_get_string(object, "config"));
	}
	json_decref(object);
	return read;
}
