#include "backend/drivers/bridge/helper.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/script.h"
#include "backend/drivers/bridge/staged.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/stock.h"
#include "base/digest.h"
#include "loop/loop.h"

enum {
	LOG_MAX_LENGTH = 1024 * 1024,
	ERRORS_KEPT = 2048,
	HEADER_LENGTH = sizeof("inline \n") - 1 + CHECKSUM_SIZE - 1,
	SILENCE_LIMIT_MS = 60 * 1000,
	STOP_LIMIT_MS = 5000,
};

/* Lives in the caller's scope, and so tells the helper when the caller has gone. */
struct ticket {
	struct helper *helper;
};

struct helper {
	struct call *own;    /* outlasts the caller's, if need be */
	struct call *caller; /* NULL once it has its answer, or has gone */
	struct ticket *ticket;
	struct list in_endpoint;
	struct helper_request request;
	helper_handler *handler;
	char id[17];
	struct strv argv;

	struct link *link; /* to its log, while the process may be running */
	struct loop_timer *deadline;
	bool stopping;
	struct buffer log;
	struct buffer errors;

	struct scope *download_scope;
	struct staged *download;
	bool paused;
	bool downloaded;
	struct digest *digest;
	uint64_t output_length;
	struct buffer output;
};

static void stop_stock_process(struct call *call, reply_handler *next)
{
	stock_send_signal(call, "/kill", SIGTERM, next);
}

static const struct helper_host *host_of(const struct call *call)
{
	static const struct helper_host stock = {stock_start_job, stop_stock_process};
	const struct helper_host *host = call_endpoint(call)->helper_host;
	return host ? host : &stock;
}

static void release(void *context)
{
	struct helper *helper = context;
	if (helper->ticket)
		helper->ticket->helper = NULL;
	list_remove(&helper->in_endpoint);
	link_destroy(helper->link);
	strv_finish(&helper->argv);
	buffer_finish(&helper->log);
	buffer_finish(&helper->errors);
	buffer_finish(&helper->output);
	digest_destroy(helper->digest);
	free(helper);
}

static struct call *part_from_caller(struct helper *helper)
{
	struct call *caller = helper->caller;
	if (helper->ticket)
		helper->ticket->helper = NULL;
	helper->ticket = NULL;
	helper->caller = NULL;
	scope_destroy(helper->download_scope);
	helper->download_scope = NULL;
	helper->download = NULL;
	return caller;
}

static void on_own_call_ended(void *context, const struct error *error)
{
	struct helper *helper = context;
	/* The caller may destroy the backend, which no link must outlive. */
	link_destroy(helper->link);
	helper->link = NULL;
	list_remove(&helper->in_endpoint);

	struct call *caller = part_from_caller(helper);
	if (caller && error && !helper->downloaded)
		call_end(caller, error);
	else if (caller)
		helper->handler(caller, buffer_span(&helper->output));
}

static void on_stop_sent(struct call *own, const struct reply *reply)
{
	const struct helper *helper = own->state;
	if (!helper->link)
		call_end(own, NULL);
}

static void stop(struct helper *helper)
{
	if (helper->stopping)
		return;
	helper->stopping = true;
	loop_timer_start(helper->deadline, STOP_LIMIT_MS);
	if (helper->own->job.id)
		host_of(helper->own)->stop(helper->own, on_stop_sent);
}

static void fail(struct helper *helper, const struct error *error)
{
	struct call *caller = part_from_caller(helper);
	stop(helper);
	if (caller)
		call_end(caller, error);
}

static void fail_because(struct helper *helper, enum error_kind kind, const char *cause)
{
	struct error error;
	error_set(&error, kind, "%s", cause);
	fail(helper, &error);
}

static void on_caller_gone(void *context)
{
	struct helper *helper = ((struct ticket *)context)->helper;
	if (!helper)
		return;
	part_from_caller(helper);
	stop(helper);
}

static void on_deadline(void *context)
{
	struct helper *helper = context;
	if (helper->stopping)
		call_end(helper->own, NULL);
	else
		fail_because(helper, ERROR_TIMEOUT, "a command in the sandbox took too long");
}

static void take_bulk(void *context, struct span bytes)
{
	struct helper *helper = context;
	helper->output_length += bytes.length;
	if (helper->output_length > helper->request.bulk_limit) {
		fail_because(helper, ERROR_LIMIT, "the sandbox sent more than was asked for");
		return;
	}
	digest_add(helper->digest, bytes);
	if (helper->request.data)
		helper->request.data(helper->caller, bytes);
	else
		buffer_append_span(&helper->output, bytes);
}

static bool verify_bulk(struct helper *helper)
{
	char checksum[CHECKSUM_SIZE];
	digest_read(helper->digest, checksum);
	if (span_starts_with(span_after(buffer_span(&helper->log), strlen("inline ")), checksum))
		return true;
	fail_because(helper, ERROR_CORRUPT, "the download was damaged on its way");
	return false;
}

static void on_downloaded(void *context, const struct error *error)
{
	struct helper *helper = context;
	helper->download = NULL;
	if (error) {
		fail(helper, error);
	} else if (verify_bulk(helper)) {
		helper->downloaded = true;
		stop(helper);
	}
}

static void download_if_staged(struct helper *helper)
{
	static const struct staged_callbacks callbacks = {take_bulk, on_downloaded};
	struct call *own = helper->own;
	if (!helper->caller || helper->request.bulk_limit == 0 || helper->download_scope ||
	    helper->log.length < HEADER_LENGTH ||
	    !span_starts_with(buffer_span(&helper->log), "staged "))
		return;
	loop_timer_stop(helper->deadline);
	helper->download_scope = scope_create(own->scope);
	helper->download = staged_fetch(own->backend, helper->download_scope, own->sandbox,
	                                route_format(own, TEMPORARY_PREFIX "%s.gz", helper->id),
	                                &callbacks, helper);
	staged_pause(helper->download, helper->paused);
}

static void take_log(struct helper *helper, const struct link_event *event)
{
	if (event->is_stderr) {
		buffer_append_span(&helper->errors, event->bytes);
		if (helper->errors.length > ERRORS_KEPT)
			buffer_consume(&helper->errors, helper->errors.length - ERRORS_KEPT);
	} else if (helper->request.data && helper->request.bulk_limit == 0) {
		if (helper->caller)
			helper->request.data(helper->caller, event->bytes);
	} else if (helper->log.length + event->bytes.length > LOG_MAX_LENGTH) {
		fail_because(helper, ERROR_LIMIT, "a command in the sandbox printed too much");
	} else {
		buffer_append_span(&helper->log, event->bytes);
		download_if_staged(helper);
	}
}

static void conclude(struct helper *helper, int status)
{
	struct span log = buffer_span(&helper->log);
	if (helper->stopping) {
		call_end(helper->own, NULL);
	} else if (helper->download_scope) {
		/* It has waited as long as it would. A file that is open can still be read. */
		return;
	} else if (status != 0) {
		struct error error;
		script_explain_failure(status, buffer_span(&helper->errors), &error);
		call_end(helper->own, &error);
	} else if (helper->request.bulk_limit == 0) {
		buffer_append_span(&helper->output, log);
		call_end(helper->own, NULL);
	} else {
		struct scope_guard guard;
		scope_guard_begin(&guard, helper->own->scope);
		take_bulk(helper, span_after(log, HEADER_LENGTH));
		if (scope_guard_end(&guard) && helper->caller && verify_bulk(helper))
			call_end(helper->own, NULL);
	}
}

static void on_log_event(void *context, const struct link_event *event)
{
	struct helper *helper = context;
	if (event->kind == LINK_OUTPUT) {
		take_log(helper, event);
	} else if (event->kind == LINK_GAP) {
		fail_because(helper, ERROR_REMOTE, "the bridge dropped the output of a command");
	} else if (event->kind == LINK_EXIT || event->kind == LINK_CLOSED) {
		link_destroy(helper->link);
		helper->link = NULL;
		if (event->kind == LINK_EXIT)
			conclude(helper, event->exit.code);
		else if (helper->stopping)
			call_end(helper->own, NULL);
		else if (!helper->download_scope)
			fail(helper, event->error);
	}
}

static void on_started(struct call *own, struct job *job)
{
	struct helper *helper = own->state;
	own->job =
		(struct job_address){own->sandbox, JOB_PROCESS, scope_strdup(own->scope, job->id)};
	helper->link = link_open(own->backend, &(struct link_options){.job = own->job},
	                         on_log_event, helper);
	if (helper->stopping)
		host_of(own)->stop(own, on_stop_sent);
	else if (!helper->request.patient)
		loop_timer_start(helper->deadline, SILENCE_LIMIT_MS);
}

static void start_process(struct call *own, const struct reply *reply)
{
	struct helper *helper = own->state;
	if (helper->stopping) {
		/* All that is left to do is to remove the input. */
		strv_finish(&helper->argv);
		script_command(&(struct helper_request){.script = ""}, helper->id, &helper->argv);
	}
	own->job_options =
		(struct job_options){.kind = JOB_PROCESS, .argv = strv_items(&helper->argv)};
	host_of(own)->start(own, on_started);
}

static void on_input_progress(struct call *own, uint64_t sent)
{
	const struct helper *helper = own->state;
	if (helper->caller && helper->request.progress)
		helper->request.progress(helper->caller, sent);
}

static void upload_input(struct helper *helper)
{
	/* Ours must last while the bridge is busy, even if the caller's does not. */
	struct span input = helper->request.input;
	char *copy =
		memcpy(scope_alloc(helper->own->scope, input.length), input.data, input.length);
	struct request request = {
		.method = "PUT",
		.route = route_format(helper->own, "/file/workspace/" TEMPORARY_PREFIX "%s.in",
	                              helper->id),
		.bytes = {copy, input.length},
		.progress = on_input_progress,
	};
	request_send(helper->own, &request, start_process);
}

struct helper *helper_run(struct call *call, const struct helper_request *request,
                          helper_handler *handler)
{
	struct scope *scope = backend_scope(call->backend);
	struct helper *helper = xmalloc(sizeof(*helper));
	struct call *own =
		call_begin(call->backend, scope, call->sandbox, on_own_call_ended, helper);
	own->state = helper;
	own->wakes = call->wakes;
	*helper = (struct helper){
		.own = own,
		.caller = call,
		.ticket = scope_alloc(call->scope, sizeof(struct ticket)),
		.request = *request,
		.handler = handler,
		.deadline = loop_timer_create(own->scope, on_deadline, helper),
		.digest = digest_create(),
	};
	scope_on_destroy(own->scope, release, helper);
	helper->ticket->helper = helper;
	scope_on_destroy(call->scope, on_caller_gone, helper->ticket);
	list_append(&call_endpoint(call)->helpers, &helper->in_endpoint);

	random_hex(helper->id, sizeof(helper->id));
	script_command(request, helper->id, &helper->argv);
	if (request->input.data)
		upload_input(helper);
	else
		start_process(own, NULL);
	return helper;
}

void helper_pause(struct helper *helper, bool paused)
{
	helper->paused = paused;
	if (helper->download)
		staged_pause(helper->download, paused);
}

void helper_ends_call(struct call *call, struct span output)
{
	call_end(call, NULL);
}

bool helpers_are_settled(const struct backend *backend)
{
	struct endpoint *endpoint = backend_state(backend);
	LIST_FOR_EACH (struct helper, helper, &endpoint->helpers, in_endpoint)
		if (!helper->caller)
			return false;
	return true;
}
