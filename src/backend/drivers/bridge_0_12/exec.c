#include "backend/drivers/bridge_0_12/exec.h"

#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/script_text.h"
#include "backend/drivers/bridge_0_12/records.h"
#include "backend/wire/api_error.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "proto/events.h"

enum {
	OUTPUT_MAX_LENGTH = 1024 * 1024,
	ERRORS_MAX_LENGTH = 4096,
	/* Those of FIND_JOB. */
	STATUS_JOB_GONE = 74,
	STATUS_RESTARTED = 75,
};

/* Stands between the request and its caller, as a call of its own. */
struct exec {
	struct call *caller;
	bool (*line)(struct call *call, struct span line);
	script_handler *handler;
	struct event_reader events;
	struct line_reader lines;
	struct buffer output;
	struct buffer errors;
	int status; /* -1 until it has exited */
};

static void release(void *context)
{
	struct exec *exec = context;
	event_reader_finish(&exec->events);
	line_reader_finish(&exec->lines);
	buffer_finish(&exec->output);
	buffer_finish(&exec->errors);
	free(exec);
}

static bool fail_bad_reply(struct call *call)
{
	call_fail_bad_reply(call, "a command's output");
	return false;
}

/* This and the next return false once the call has ended. */
static bool take_output(struct call *call, struct span encoded)
{
	struct exec *exec = call->state;
	if (exec->output.length > OUTPUT_MAX_LENGTH || !base64_decode(&exec->output, encoded))
		return fail_bad_reply(call);
	if (!exec->line)
		return true;

	struct span rest = buffer_span(&exec->output);
	struct span line;
	enum stream_result result;
	while ((result = line_reader_next(&exec->lines, &rest, OUTPUT_MAX_LENGTH, &line)) ==
	       STREAM_ITEM)
		if (!exec->line(exec->caller, line))
			return false;
	buffer_truncate(&exec->output, 0);
	return result == STREAM_NEEDS_MORE || fail_bad_reply(call);
}

static bool take_event(struct call *call, const struct stream_event *event)
{
	struct exec *exec = call->state;
	if (strcmp(event->name, "stdout") == 0)
		return take_output(call, event->data);
	if (strcmp(event->name, "stderr") == 0)
		return exec->errors.length > ERRORS_MAX_LENGTH ||
		       base64_decode(&exec->errors, event->data) || fail_bad_reply(call);

	json_t *data = json_parse(event->data);
	const char *failure = strcmp(event->name, "error") ? NULL : json_get_string(data, "error");
	if (failure)
		call_fail(call, ERROR_REMOTE, "%s", failure);
	else if (strcmp(event->name, "exit") == 0)
		exec->status = (int)json_get_integer(data, "exit_code", 0, UINT8_MAX, UINT8_MAX);
	json_decref(data);
	return !failure;
}

static void on_data(struct call *call, struct span bytes)
{
	struct exec *exec = call->state;
	struct stream_event event;
	enum stream_result result;
	while ((result = event_reader_next(&exec->events, &bytes, &event)) == STREAM_ITEM)
		if (!take_event(call, &event))
			return;
	if (result == STREAM_TOO_LONG)
		fail_bad_reply(call);
}

static void explain_status(const struct exec *exec, struct error *error)
{
	const struct call *caller = exec->caller;
	if (exec->status < 0) {
		error_set(error, ERROR_NETWORK, "a command's output broke off");
	} else if (exec->status == STATUS_JOB_GONE) {
		records_note_gone(caller, caller->job.id ? caller->job.id : "");
		error_set(error, ERROR_NOT_FOUND, "sandbox \"%s\" no longer has this %s",
		          caller->sandbox, job_kind_name(caller->job.kind));
	} else if (exec->status == STATUS_RESTARTED) {
		records_note_gone(caller, NULL);
		api_error_restarted(caller, error);
	} else {
		script_explain_failure(exec->status, buffer_span(&exec->errors), error);
	}
}

static void on_reply_over(struct call *call, const struct reply *reply)
{
	const struct exec *exec = call->state;
	struct error error;
	if (exec->status != 0)
		explain_status(exec, &error);
	call_end(call, exec->status == 0 ? NULL : &error);
}

static void on_ended(void *context, const struct error *error)
{
	struct exec *exec = context;
	if (error)
		call_end(exec->caller, error);
	else
		exec->handler(exec->caller, buffer_span(&exec->output));
}

struct pending_request *exec_run(struct call *call, const struct exec_request *request,
                                 script_handler *handler)
{
	struct exec *exec = xmalloc(sizeof(*exec));
	struct call *own = call_begin(call->backend, call->scope, call->sandbox, on_ended, exec);
	*exec = (struct exec){
		.caller = call, .line = request->line, .handler = handler, .status = -1};
	own->state = exec;
	own->wakes = true;
	scope_on_destroy(own->scope, release, exec);

	char id[17];
	struct strv argv = {0};
	random_hex(id, sizeof(id));
	script_command(&(struct script_request){.script = request->script,
	                                        .arguments = request->arguments},
	               id, &argv);
	json_t *body = json_pack("{so}", "argv", json_string_array(strv_items(&argv)));
	strv_finish(&argv);
	return request_send(own,
	                    &(struct request){.method = "POST",
	                                      .route = "/exec",
	                                      .json = body,
	                                      .may_be_silent = request->may_be_silent,
	                                      .data = on_data},
	                    on_reply_over);
}
