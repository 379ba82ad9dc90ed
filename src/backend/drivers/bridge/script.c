#include "backend/drivers/bridge/script.h"

#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/gzip_download.h"
#include "backend/drivers/bridge/script_text.h"
#include "base/digest.h"
#include "base/list.h"
#include "loop/loop.h"
#include <signal.h>

enum {
	LOG_MAX_LENGTH = 1024 * 1024,
	ERRORS_KEPT = 2048,
	HEADER_LENGTH = sizeof("inline \n") - 1 + CHECKSUM_SIZE - 1,
	SILENCE_LIMIT_MS = 60 * 1000,
	STOP_LIMIT_MS = 5000,
};

/* Lives in the caller's scope, and so tells the script when the caller has gone. */
struct caller_link {
	struct running_script *script;
};

struct running_script {
	struct call *own;    /* outlasts the caller's, if need be */
	struct call *caller; /* NULL once it has its answer, or has gone */
	struct caller_link *caller_link;
	struct list in_backend;
	struct script_request request;
	script_handler *handler;
	char id[17];
	struct strv argv;

	struct link *link; /* to its log, while the process may be running */
	struct loop_timer *deadline;
	bool stopping;
	struct buffer log;
	struct buffer errors;

	struct scope *download_scope;
	struct gzip_download *download;
	bool paused;
	bool downloaded;
	struct digest *digest;
	uint64_t output_length;
	struct buffer output;
};

static const char list_owner; /* of the scripts that run */

static void release(void *context)
{
	struct running_script *script = context;
	if (script->caller_link)
		script->caller_link->script = NULL;
	list_remove(&script->in_backend);
	link_destroy(script->link);
	strv_finish(&script->argv);
	buffer_finish(&script->log);
	buffer_finish(&script->errors);
	buffer_finish(&script->output);
	digest_destroy(script->digest);
	free(script);
}

static struct call *part_from_caller(struct running_script *script)
{
	struct call *caller = script->caller;
	if (script->caller_link)
		script->caller_link->script = NULL;
	script->caller_link = NULL;
	script->caller = NULL;
	scope_destroy(script->download_scope);
	script->download_scope = NULL;
	script->download = NULL;
	return caller;
}

static void on_own_call_ended(void *context, const struct error *error)
{
	struct running_script *script = context;
	/* The caller may destroy the backend, which no link must outlive. */
	link_destroy(script->link);
	script->link = NULL;
	list_remove(&script->in_backend);

	struct call *caller = part_from_caller(script);
	if (caller && error && !script->downloaded)
		call_end(caller, error);
	else if (caller)
		script->handler(caller, buffer_span(&script->output));
}

static void on_stop_sent(void *context, const struct error *error)
{
	const struct running_script *script = context;
	if (error || !script->link)
		call_end(script->own, NULL);
}

static void send_stop(struct call *own)
{
	backend_signal_job(own->backend, own->scope, &own->job, SIGTERM, on_stop_sent, own->state);
}

static void stop(struct running_script *script)
{
	if (script->stopping)
		return;
	script->stopping = true;
	loop_timer_start(script->deadline, STOP_LIMIT_MS);
	if (script->own->job.id)
		send_stop(script->own);
}

static void fail(struct running_script *script, const struct error *error)
{
	struct call *caller = part_from_caller(script);
	stop(script);
	if (caller)
		call_end(caller, error);
}

static void fail_because(struct running_script *script, enum error_kind kind, const char *cause)
{
	struct error error;
	error_set(&error, kind, "%s", cause);
	fail(script, &error);
}

static void on_caller_gone(void *context)
{
	struct running_script *script = ((struct caller_link *)context)->script;
	if (!script)
		return;
	part_from_caller(script);
	stop(script);
}

static void on_deadline(void *context)
{
	struct running_script *script = context;
	if (script->stopping)
		call_end(script->own, NULL);
	else
		fail_because(script, ERROR_TIMEOUT, "a command in the sandbox took too long");
}

static void take_bulk(void *context, struct span bytes)
{
	struct running_script *script = context;
	script->output_length += bytes.length;
	if (script->output_length > script->request.bulk_limit) {
		fail_because(script, ERROR_LIMIT, "the sandbox sent more than was asked for");
		return;
	}
	digest_add(script->digest, bytes);
	if (script->request.data)
		script->request.data(script->caller, bytes);
	else
		buffer_append_span(&script->output, bytes);
}

static bool verify_bulk(struct running_script *script)
{
	char checksum[CHECKSUM_SIZE];
	digest_read(script->digest, checksum);
	if (span_starts_with(span_after(buffer_span(&script->log), strlen("inline ")), checksum))
		return true;
	fail_because(script, ERROR_CORRUPT, "the download was damaged on its way");
	return false;
}

static void on_downloaded(void *context, const struct error *error)
{
	struct running_script *script = context;
	script->download = NULL;
	if (error) {
		fail(script, error);
	} else if (verify_bulk(script)) {
		script->downloaded = true;
		stop(script);
	}
}

static void download_if_staged(struct running_script *script)
{
	static const struct gzip_download_callbacks callbacks = {take_bulk, on_downloaded};
	struct call *own = script->own;
	if (!script->caller || script->request.bulk_limit == 0 || script->download_scope ||
	    script->log.length < HEADER_LENGTH ||
	    !span_starts_with(buffer_span(&script->log), "staged "))
		return;
	loop_timer_stop(script->deadline);
	script->download_scope = scope_create(own->scope);
	script->download = gzip_download_fetch(
		own->backend, script->download_scope, own->sandbox,
		route_format(own, TEMPORARY_PREFIX "%s.gz", script->id), &callbacks, script);
	gzip_download_pause(script->download, script->paused);
}

static void take_log(struct running_script *script, const struct link_event *event)
{
	if (event->is_stderr) {
		buffer_append_span(&script->errors, event->bytes);
		if (script->errors.length > ERRORS_KEPT)
			buffer_consume(&script->errors, script->errors.length - ERRORS_KEPT);
	} else if (script->request.data && script->request.bulk_limit == 0) {
		if (script->caller)
			script->request.data(script->caller, event->bytes);
	} else if (script->log.length + event->bytes.length > LOG_MAX_LENGTH) {
		fail_because(script, ERROR_LIMIT, "a command in the sandbox printed too much");
	} else {
		buffer_append_span(&script->log, event->bytes);
		download_if_staged(script);
	}
}

static void conclude(struct running_script *script, int status)
{
	struct span log = buffer_span(&script->log);
	if (script->stopping) {
		call_end(script->own, NULL);
	} else if (script->download_scope) {
		/* It has waited as long as it would. A file that is open can still be read. */
		return;
	} else if (status != 0) {
		struct error error;
		script_explain_failure(status, buffer_span(&script->errors), &error);
		call_end(script->own, &error);
	} else if (script->request.bulk_limit == 0) {
		buffer_append_span(&script->output, log);
		call_end(script->own, NULL);
	} else {
		struct scope_guard guard;
		scope_guard_begin(&guard, script->own->scope);
		take_bulk(script, span_after(log, HEADER_LENGTH));
		if (scope_guard_end(&guard) && script->caller && verify_bulk(script))
			call_end(script->own, NULL);
	}
}

static void on_log_event(void *context, const struct link_event *event)
{
	struct running_script *script = context;
	if (event->kind == LINK_OUTPUT) {
		take_log(script, event);
	} else if (event->kind == LINK_GAP) {
		fail_because(script, ERROR_REMOTE, "the bridge dropped the output of a command");
	} else if (event->kind == LINK_EXIT || event->kind == LINK_CLOSED) {
		link_destroy(script->link);
		script->link = NULL;
		if (event->kind == LINK_EXIT)
			conclude(script, event->exit.code);
		else if (script->stopping)
			call_end(script->own, NULL);
		else if (!script->download_scope)
			fail(script, event->error);
	}
}

static void on_started(void *context, const struct error *error, const struct job *job)
{
	struct running_script *script = context;
	struct call *own = script->own;
	if (error) {
		call_end(own, error);
		return;
	}
	own->job =
		(struct job_address){own->sandbox, JOB_PROCESS, scope_strdup(own->scope, job->id)};
	script->link = link_open(own->backend, &(struct link_options){.job = own->job},
	                         on_log_event, script);
	if (script->stopping)
		send_stop(own);
	else if (!script->request.may_be_silent)
		loop_timer_start(script->deadline, SILENCE_LIMIT_MS);
}

static void start_process(struct call *own, const struct reply *reply)
{
	struct running_script *script = own->state;
	if (script->stopping) {
		/* All that is left to do is to remove the input. */
		strv_finish(&script->argv);
		script_command(&(struct script_request){.script = ""}, script->id, &script->argv);
	}
	struct job_options options = {
		.kind = JOB_PROCESS, .argv = strv_items(&script->argv), .owner = own->scope};
	backend_start_job(own->backend, own->scope, own->sandbox, &options, on_started, script);
}

static void on_input_progress(struct call *own, uint64_t sent)
{
	const struct running_script *script = own->state;
	if (script->caller && script->request.progress)
		script->request.progress(script->caller, sent);
}

static void upload_input(struct running_script *script)
{
	/* Ours must last while the bridge is busy, even if the caller's does not. */
	struct span input = script->request.input;
	char *copy =
		memcpy(scope_alloc(script->own->scope, input.length), input.data, input.length);
	struct request request = {
		.method = "PUT",
		.route = route_format(script->own, "/file/workspace/" TEMPORARY_PREFIX "%s.in",
	                              script->id),
		.bytes = {copy, input.length},
		.progress = on_input_progress,
	};
	request_send(script->own, &request, start_process);
}

struct running_script *script_run(struct call *call, const struct script_request *request,
                                  script_handler *handler)
{
	struct scope *scope = backend_scope(call->backend);
	struct running_script *script = xmalloc(sizeof(*script));
	struct call *own =
		call_begin(call->backend, scope, call->sandbox, on_own_call_ended, script);
	own->state = script;
	own->wakes = call->wakes;
	*script = (struct running_script){
		.own = own,
		.caller = call,
		.caller_link = scope_alloc(call->scope, sizeof(struct caller_link)),
		.request = *request,
		.handler = handler,
		.deadline = loop_timer_create(own->scope, on_deadline, script),
		.digest = digest_create(),
	};
	scope_on_destroy(own->scope, release, script);
	script->caller_link->script = script;
	scope_on_destroy(call->scope, on_caller_gone, script->caller_link);
	list_append(backend_state_list(call->backend, &list_owner), &script->in_backend);

	random_hex(script->id, sizeof(script->id));
	script_command(request, script->id, &script->argv);
	if (request->input.data)
		upload_input(script);
	else
		start_process(own, NULL);
	return script;
}

void script_pause(struct running_script *script, bool paused)
{
	script->paused = paused;
	if (script->download)
		gzip_download_pause(script->download, paused);
}

void script_ends_call(struct call *call, struct span output)
{
	call_end(call, NULL);
}

bool scripts_are_settled(const struct backend *backend)
{

	struct list *scripts = backend_state_list(backend, &list_owner);
	LIST_FOR_EACH (struct running_script, script, scripts, in_backend)
		if (!script->caller)
			return false;
	return true;
}
