#include "backend/wire/sandbox_api.h"

#include <stdlib.h>
#include <string.h>

#include "backend/wire/api_error.h"
#include "base/paths.h"
#include "base/text.h"
#include "term/wire_colors.h"

/* A call takes one step at a time, so one of these serves all of them. */
struct api_step {
	void (*after_running)(struct call *call, bool running);
	void (*after_list)(struct call *call, struct job_list *jobs);
	job_handler *after_job;
	operation *if_running;
	const struct job_options *options;
	bool must_run;
	size_t shell;
	struct job_list lists[2]; /* by kind */
	int lists_awaited;
};

static void release_step(void *context)
{
	struct api_step *step = context;
	job_list_finish(&step->lists[JOB_SESSION]);
	job_list_finish(&step->lists[JOB_PROCESS]);
}

static struct api_step *begin_step(struct call *call)
{
	call->step = scope_alloc(call->scope, sizeof(*call->step));
	scope_on_destroy(call->scope, release_step, call->step);
	return call->step;
}

static void on_running(struct call *call, const struct reply *reply)
{
	if (json_is_boolean(json_object_get(reply->json, "running")))
		call->step->after_running(call, json_get_flag(reply->json, "running"));
	else
		call_fail_bad_reply(call, "the sandbox's state");
}

void api_ask_running(struct call *call, void (*next)(struct call *call, bool running))
{
	begin_step(call)->after_running = next;
	request_send(call, &(struct request){.route = "/running"}, on_running);
}

void api_end_no_sandbox(struct call *call)
{
	struct error error;
	error_set(&error, ERROR_NOT_FOUND, "there is no sandbox \"%s\" on endpoint \"%s\"",
	          call->sandbox, backend_name(call->backend));
	error_advise(&error, "make it with: dunemux new %s", call_operand(call));
	call_end(call, &error);
}

static void go_on_if_running(struct call *call, bool running)
{
	if (running)
		call->step->if_running(call);
	else
		call_fail(call, ERROR_STOPPED, "sandbox \"%s\" is stopped: nothing runs in it",
		          call->sandbox);
}

void api_require_running(struct call *call, operation *next)
{
	api_ask_running(call, go_on_if_running);
	call->step->if_running = next;
}

static void take_list(struct call *call, const struct reply *reply, enum job_kind kind)
{
	struct api_step *step = call->step;
	struct error error;
	if (call_refuse_long_list(call, json_array_size(reply->json), LISTED_JOBS_MAX,
	                          kind == JOB_SESSION ? "sessions in one sandbox"
	                                              : "processes in one sandbox"))
		return;
	if (!job_list_from_json(reply->json, kind, &step->lists[kind], &error)) {
		call_end(call, &error);
		return;
	}
	if (--step->lists_awaited > 0)
		return;
	for (size_t i = 0; i < step->lists[JOB_PROCESS].count; i++)
		job_list_add(&step->lists[JOB_SESSION], &step->lists[JOB_PROCESS].items[i]);
	step->after_list(call, &step->lists[JOB_SESSION]);
}

static void on_sessions(struct call *call, const struct reply *reply)
{
	take_list(call, reply, JOB_SESSION);
}

static void on_processes(struct call *call, const struct reply *reply)
{
	take_list(call, reply, JOB_PROCESS);
}

void api_list_jobs(struct call *call, void (*next)(struct call *call, struct job_list *jobs))
{
	struct api_step *step = begin_step(call);
	step->after_list = next;
	step->lists_awaited = 2;
	request_send(call, &(struct request){.route = "/terminals"}, on_sessions);
	const char *processes = call->only_running ? "/processes?running=1" : "/processes";
	request_send(call, &(struct request){.route = processes}, on_processes);
}

static void take_job(struct call *call, const struct reply *reply, enum job_kind kind)
{
	struct job job;
	struct error error;
	if (!job_from_json(reply->json, kind, &job, &error)) {
		call_end(call, &error);
		return;
	}
	if (job.exited && call->step->must_run)
		call_fail(call, ERROR_NOT_FOUND, "the %s has already ended", job_kind_name(kind));
	else
		call->step->after_job(call, &job);
	job_finish(&job);
}

static json_t *environment_json(const char *const *settings)
{
	json_t *object = json_object();
	for (; *settings; settings++) {
		size_t length = strcspn(*settings, "=");
		char *name = xstrndup(*settings, length);
		json_object_set_new(object, name, json_string(*settings + length + 1));
		free(name);
	}
	return object;
}

static void set_if_positive(json_t *object, const char *key, json_int_t number)
{
	if (number > 0)
		json_object_set_new(object, key, json_integer(number));
}

static json_t *colors_json(const struct terminal_colors *colors)
{
	struct frame_colors wire = wire_colors_from(colors);
	json_t *object = json_object();
	frame_write_colors(object, &wire);
	return object;
}

static int history_lines(const struct call *call)
{
	int wanted = call->step->options->history_lines;
	return backend_can(call->backend, IS_NEARBY) || wanted < REMOTE_HISTORY_LINES
	               ? wanted
	               : REMOTE_HISTORY_LINES;
}

static json_t *job_request_json(const struct call *call, const char *const *argv)
{
	const struct job_options *options = call->step->options;
	json_t *body = json_pack("{so}", "argv", json_string_array(argv));
	if (options->name)
		json_object_set_new(body, "name", json_string(options->name));
	if (options->writer)
		json_object_set_new(body, "client", json_string(options->writer));
	if (options->input_from_link)
		json_object_set_new(body, "stdin", json_true());
	if (options->directory) {
		/* Only our agent takes a relative one. */
		char *directory = path_join(
			backend_can(call->backend, CAN_RESTORE_SCREEN) ? "" : "/workspace",
			options->directory);
		json_object_set_new(body, "cwd", json_string(directory));
		free(directory);
	}
	if (options->environment && options->environment[0])
		json_object_set_new(body, "env", environment_json(options->environment));
	if (options->kind == JOB_SESSION) {
		set_if_positive(body, "cols", options->cols);
		set_if_positive(body, "rows", options->rows);
		set_if_positive(body, "scrollback", history_lines(call));
		if (options->colors)
			json_object_set_new(body, "colors", colors_json(options->colors));
	} else {
		set_if_positive(body, "timeout", (json_int_t)options->timeout_ms);
	}
	return body;
}

static const char *const shells[][2] = {{"bash"}, {"sh"}};
/* On the machine itself: as ssh and tmux start it. */
static const char *const own_shell[] = {"sh", "-c", "exec \"${SHELL:-sh}\" -l", NULL};

static void post_job(struct call *call);

/*
 * The one failure after which another create is safe: nothing was started. A bridge gives every
 * failure to start a terminal the same code, so only the text tells this one apart.
 */
static bool lacks_shell(const struct call *call, const struct reply *reply)
{
	return !call->step->options->argv[0] && text_equals(reply->code, "exec_transport_error") &&
	       strstr(reply->error->cause, "not found") &&
	       strstr(reply->error->cause, shells[call->step->shell][0]);
}

static void on_started(struct call *call, const struct reply *reply)
{
	const struct job_options *options = call->step->options;
	if (!reply->error) {
		take_job(call, reply, options->kind);
	} else if (lacks_shell(call, reply) && call->step->shell + 1 < COUNT_OF(shells)) {
		call->step->shell++;
		post_job(call);
	} else {
		call_fail_to_start(call, options, reply->error);
	}
}

static void post_job(struct call *call)
{
	const struct job_options *options = call->step->options;
	const char *const *shell =
		text_equals(call->sandbox, MACHINE_SANDBOX) ? own_shell : shells[call->step->shell];
	const char *const *argv = options->argv[0] ? options->argv : shell;
	struct request request = {
		.method = "POST",
		.route = options->kind == JOB_SESSION ? "/terminals" : "/processes",
		.json = job_request_json(call, argv),
		.may_fail = true,
	};
	request_send(call, &request, on_started);
}

void api_start_job(struct call *call, const struct job_options *options, job_handler *next)
{
	begin_step(call)->after_job = next;
	call->step->options = options;
	post_job(call);
}

static void end_job_missing(struct call *call, bool running)
{
	struct error error;
	const char *kind = job_kind_name(call->job.kind);
	if (running) {
		error_set(&error, ERROR_NOT_FOUND, "sandbox \"%s\" no longer has this %s",
		          call->sandbox, kind);
		error_advise(&error, "see what it has with: dunemux ls %s", call_operand(call));
	} else {
		error_set(&error, ERROR_STOPPED,
		          "sandbox \"%s\" has stopped, and the %s is gone with it%s", call->sandbox,
		          kind,
		          backend_can(call->backend, CAN_KEEP_FILES) ? "; its files are kept" : "");
		error_advise(&error, "start it again with: dunemux new %s", call_operand(call));
	}
	call_end(call, &error);
}

/* A bridge forgets a job only to make room for others. */
static void end_restarted_if_empty(struct call *call, struct job_list *jobs)
{
	if (jobs->count > 0) {
		end_job_missing(call, true);
		return;
	}
	struct error error;
	api_error_restarted(call, &error);
	call_end(call, &error);
}

static void look_for_restart(struct call *call, bool running)
{
	if (running && backend_can(call->backend, WAKEFUL_FOR_JOBS))
		api_list_jobs(call, end_restarted_if_empty);
	else
		end_job_missing(call, running);
}

void api_end_job_missing(struct call *call)
{
	api_ask_running(call, look_for_restart);
}

static void on_snapshot(struct call *call, const struct reply *reply)
{
	if (reply->status == 404)
		api_end_job_missing(call);
	else if (reply->error)
		call_end(call, reply->error);
	else
		take_job(call, reply, call->job.kind);
}

void api_get_job(struct call *call, job_handler *next)
{
	begin_step(call)->after_job = next;
	request_send(call, &(struct request){.route = route_of_job(call, ""), .may_fail = true},
	             on_snapshot);
}

void api_get_running_job(struct call *call, job_handler *next)
{
	api_get_job(call, next);
	call->step->must_run = true;
}

void api_send_signal(struct call *call, const char *suffix, int signal, reply_handler *next)
{
	struct request request = {
		.method = "POST",
		.route = route_of_job(call, suffix),
		.json = json_pack("{si}", "signal", signal),
	};
	request_send(call, &request, next);
}
