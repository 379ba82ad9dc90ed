/* Starting a job: look at what the sandbox has, write the runner, and set it going. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/names.h"
#include "backend/drivers/bridge/tunnels.h"
#include "backend/drivers/bridge_0_12/driver.h"
#include "backend/drivers/bridge_0_12/exec.h"
#include "backend/drivers/bridge_0_12/records.h"
#include "backend/wire/api_error.h"
#include "backend/wire/endpoint.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/paths.h"
#include "base/units.h"
#include "loop/scope.h"
#include "net/websocket.h"
#include "proto/frame.h"
#include "store/plain_text.h"

/* Prints "empty", "bash" and "ID [EXIT]" lines. What ended an hour ago is swept away. */
static const char status_script[] =
	"mkdir -p " JOBS_FOLDER " && cd " JOBS_FOLDER " || exit\n"
	"[ -e " STARTED_MARKER " ] || { echo empty; : >" STARTED_MARKER "; }\n"
	"command -v bash >/dev/null && echo bash\n"
	"for old in $(find . -name exit -mmin +60); do rm -rf \"${old%/exit}\"; done\n"
	"for job in *; do echo \"$job $(cat \"$job/exit\" 2>/dev/null)\"; done";

#define PREPARE \
	"need setsid base64 tail head\n" \
	"job=" JOBS_FOLDER "/$1 runner=$2 directory=$3 program=$4; shift 4\n" \
	"cd \"$directory\" 2>/dev/null || fail 1 \"there is no folder $directory\"\n" \
	"env -- \"$@\" /bin/sh -c 'command -v -- \"$0\"' \"$program\" >/dev/null ||\n" \
	"  fail 1 \"program not found: $program\"\n" \
	"mkdir -p \"$job\" && printf %s \"$runner\" >\"$job/run\" && chmod +x \"$job/run\" || " \
	"exit\n"

#define PRINT_PID \
	"tries=0\n" \
	"until [ -s \"$job/pid\" ]; do\n" \
	"  [ ! -e \"$job/exit\" ] || [ -s \"$job/pid\" ] || fail 1 'it could not be started'\n" \
	"  [ $((tries += 1)) -lt 3000 ] || fail 1 'it did not start'\n" \
	"  sleep 0.01\n" \
	"done\n" \
	"cat \"$job/pid\""

/* The second setsid finds itself a leader, and forks. With & the job would ignore SIGINT. */
static const char start_process_script[] = PREPARE
	"(unset LC_ALL; setsid setsid /bin/sh \"$job/run\") </dev/null >/dev/null 2>&1\n" PRINT_PID;

/*
 * The container never reaps an orphan, and one copy runs many scripts. So for those the exec stays,
 * as the parent that waits.
 */
static const char start_awaited_script[] =
	PREPARE "setsid /bin/sh \"$job/run\" </dev/null >/dev/null 2>&1 &\n" PRINT_PID "; wait";

struct runner_launch {
	struct call *caller;
	const struct job_options *options;
	job_handler *next;
	struct job job;
	bool announced; /* `next` has run */
};

static void release(void *context)
{
	struct runner_launch *launch = context;
	job_finish(&launch->job);
	free(launch);
}

/* Returns false, having ended the call, if `text` is none. */
static bool take_pid(struct call *call, struct span text)
{
	struct runner_launch *launch = call->state;
	uint64_t pid = 0;
	if (!parse_number(span_trim(text), INT32_MAX, &pid) || pid < 2) {
		call_fail_bad_reply(call, "a pid");
		return false;
	}
	launch->job.pid = (int)pid;
	return true;
}

static void on_pid(struct call *call, struct span output)
{
	if (take_pid(call, output))
		call_end(call, NULL);
}

static bool on_pid_line(struct call *call, struct span line)
{
	struct runner_launch *launch = call->state;
	if (launch->announced)
		return true;
	if (!take_pid(call, line))
		return false;
	launch->announced = true;
	struct scope_guard guard;
	scope_guard_begin(&guard, call->scope);
	launch->next(launch->caller, &launch->job);
	return scope_guard_end(&guard);
}

static void on_parent_ended(struct call *call, struct span output)
{
	call_fail_bad_reply(call, "a pid"); /* which nobody hears of, if one came */
}

struct first_connection {
	struct call *call;
	struct websocket *socket;
};

static void on_first_text(void *context, struct span message)
{
	struct first_connection *connection = context;
	struct call *call = connection->call;
	const struct runner_launch *launch = call->state;
	struct frame frame;
	if (!frame_parse(message, &frame))
		return;
	if (frame.type == FRAME_ERROR) {
		call_fail(call, ERROR_REMOTE, "%s", frame.message);
	} else if (frame.type == FRAME_READY) {
		websocket_destroy(connection->socket);
		const char *arguments[] = {launch->job.id, NULL};
		exec_run(call, &(struct exec_request){FIND_JOB PRINT_PID, arguments}, on_pid);
	}
}

static void on_first_closed(void *context, const struct websocket_end *end)
{
	const struct first_connection *connection = context;
	call_fail(connection->call, ERROR_NETWORK, "the bridge did not open the terminal: %s",
	          end->error ? end->error->cause : end->reason);
}

/* Only a connection makes a PTY, and only the first one sets its size. */
static void open_pty(struct call *call, struct span output)
{
	static const struct websocket_callbacks callbacks = {.text = on_first_text,
	                                                     .closed = on_first_closed};
	const struct runner_launch *launch = call->state;
	const struct job_options *options = launch->options;
	struct origin origin = call_origin(call);
	struct websocket_request request = {.origin = &origin,
	                                    .path = bridge_0_12_pty_route(call, launch->job.id)};
	if (options->cols > 0 && options->rows > 0)
		request.path = route_format(call, "%s&cols=%d&rows=%d", request.path, options->cols,
		                            options->rows);
	struct first_connection *connection = scope_alloc(call->scope, sizeof(*connection));
	connection->call = call;
	connection->socket = websocket_open(call->scope, &request, &callbacks, connection);
}

static void on_launched(void *context, const struct error *cause)
{
	struct runner_launch *launch = context;
	if (launch->announced)
		return;
	if (cause)
		call_fail_to_start(launch->caller, launch->options, cause);
	else
		launch->next(launch->caller, &launch->job);
}

static void describe(struct job *job, const struct job_options *options)
{
	char uuid[UUID_SIZE];
	random_uuid(uuid);
	*job = (struct job){.kind = options->kind, .started_ms = clock_wall_ms(), .exit.code = -1};
	snprintf(job->id, sizeof(job->id), "%s%s", options->owner ? SCRIPT_ID_PREFIX : "", uuid);
	snprintf(job->name, sizeof(job->name), "%s", options->name ? options->name : "");
	strv_extend(&job->command, options->argv);
	job->cwd = options->directory ? path_join("/workspace", options->directory)
	                              : xstrdup("/workspace");
}

static void launch_job(struct call *caller, const struct job_options *asked, job_handler *next)
{
	struct runner_launch *launch = xcalloc(1, sizeof(*launch));
	/* The job that `next` is given lasts as long as the caller. */
	struct scope *scope = asked->owner ? asked->owner : caller->scope;
	scope_on_destroy(scope, release, launch);
	struct call *call =
		call_begin(caller->backend, scope, caller->sandbox, on_launched, launch);
	struct job_options options = *asked;
	*launch = (struct runner_launch){.caller = caller, .options = asked, .next = next};
	describe(&launch->job, &options);
	call->state = launch;

	struct buffer runner = {0};
	struct strv arguments = {0};
	options.directory = launch->job.cwd;
	runner_write(&runner, launch->job.id, &options);
	strv_extend(&arguments, (const char *[]){launch->job.id, buffer_text(&runner),
	                                         options.directory, options.argv[0], NULL});
	strv_extend(&arguments, options.environment);
	if (options.kind == JOB_SESSION)
		exec_run(call, &(struct exec_request){PREPARE, strv_items(&arguments)}, open_pty);
	else if (options.owner)
		exec_run(call,
		         &(struct exec_request){start_awaited_script, strv_items(&arguments),
		                                on_pid_line, .may_be_silent = true},
		         on_parent_ended);
	else
		exec_run(call, &(struct exec_request){start_process_script, strv_items(&arguments)},
		         on_pid);
	strv_finish(&arguments);
	buffer_finish(&runner);
}

static void return_script(struct call *call, struct job *job)
{
	call_return_job(call, job);
}

static void return_recorded(struct call *call, const struct error *failure)
{
	const struct job *job = call->state;
	if (!failure) {
		call_return_job(call, job);
		return;
	}
	struct error error = *failure;
	error_wrap(&error, "pid %d has started, but cannot be remembered", job->pid);
	call_end(call, &error);
}

static void record_and_return(struct call *call, struct job *job)
{
	call->state = job;
	records_put(call, job, return_recorded);
}

/* What follows `start` on the first line that has it; with no data if none does. */
static struct span rest_of_line(struct span text, const char *start)
{
	for (struct span line; plain_text_next_line(&text, &line);)
		if (span_starts_with(line, start))
			return (struct span){line.data + strlen(start),
			                     line.length - strlen(start)};
	return (struct span){0};
}

/* `jobs` were read before the statuses, so one that it lacks has gone, and is not merely new. */
static void reconcile(struct call *call, struct job_list *jobs, struct span statuses)
{
	for (size_t i = 0; i < jobs->count; i++) {
		struct job *job = &jobs->items[i];
		struct span status = rest_of_line(statuses, route_format(call, "%s ", job->id));
		if (!status.data) {
			job->exited = true;
			records_note_gone(call, job->id);
		} else if (!job->exited && runner_parse_exit(status, &job->exit)) {
			job->exited = true;
			records_note_exit(call, job->id, job->exit);
		}
	}
}

struct job_start {
	struct job_options options;
	struct job_list *jobs; /* as recorded before the statuses were asked for */
	bool was_in_use;
	script_handler *next;
};

/* If so, the old container's tunnels are forgotten. */
static bool shows_restart(struct call *call, struct span statuses)
{
	bool restarted = rest_of_line(statuses, "empty").data &&
	                 ((struct job_start *)call->state)->was_in_use;
	if (restarted)
		tunnels_forget(call);
	return restarted;
}

static void report_restart(struct call *call, struct span statuses)
{
	struct sandbox sandbox = {call->sandbox, SANDBOX_RUNNING};
	if (shows_restart(call, statuses))
		sandbox.notice = "was restarted, and came back empty";
	reconcile(call, ((struct job_start *)call->state)->jobs, statuses);
	call_return_sandbox(call, &sandbox);
}

static void on_statuses(struct call *call, struct span statuses)
{
	static const char *const shells[][2] = {{"sh"}, {"bash"}};
	struct job_start *start = call->state;
	struct job_options *options = &start->options;
	struct job_list *jobs = start->jobs;
	if (shows_restart(call, statuses) && options->found_restarted)
		*options->found_restarted = true;
	if (!options->argv[0])
		options->argv = shells[rest_of_line(statuses, "bash").data != NULL];

	struct error error;
	reconcile(call, jobs, statuses);
	if (!options->name || names_check_free(jobs, options->name, NULL, &error))
		launch_job(call, options, record_and_return);
	else
		call_end(call, &error);
}

static void ask_for_statuses(struct call *call, const struct error *failure, json_t *root)
{
	struct job_start *start = call->state;
	struct job_list *jobs = records_parse(call, failure, root);
	if (!jobs)
		return;
	start->jobs = jobs;
	start->was_in_use = records_exist(call, root);
	exec_run(call, &(struct exec_request){.script = status_script}, start->next);
}

static void load_records(struct call *call)
{
	stored_state_load(call, &records_file, ask_for_statuses);
}

void bridge_0_12_start_job(struct call *call, const struct job_options *options)
{
	if (options->owner) {
		launch_job(call, options, return_script);
		return;
	}
	call->state = call_keep(call, &(struct job_start){*options, .next = on_statuses},
	                        sizeof(struct job_start));
	bridge_restore_buckets(call, load_records);
}

void bridge_0_12_report_waking(struct call *call)
{
	call->state = call_keep(call, &(struct job_start){.next = report_restart},
	                        sizeof(struct job_start));
	bridge_restore_buckets(call, load_records);
}
