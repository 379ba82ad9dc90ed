#include "agent/routes/files/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void release(void *state)
{
	struct file_request *request = state;
	if (request->fd >= 0)
		close(request->fd);
	if (request->temporary)
		unlink(request->temporary);
	free(request->temporary);
	walk_close(request->walk);
	json_decref(request->json);
	strv_finish(&request->names);
	buffer_finish(&request->input);
	buffer_finish(&request->output);
	buffer_finish(&request->arrived);
	free(request->path);
	free(request->given_path);
	free(request->new_path);
	free(request->given_new_path);
	free(request->arguments);
	free(request);
}

static void run_step(void *state)
{
	struct file_request *request = state;
	request->continues = false;
	buffer_truncate(&request->output, 0);
	request->type->step(request);
	request->steps++;
}

static void send_failure(struct file_request *request)
{
	if (request->has_begun)
		exchange_abort(request->exchange);
	else if (request->failed_with)
		reply_errno(request->exchange, request->failed_with, request->action,
		            request->subject);
	else
		reply_error(request->exchange, request->status, request->code, "%s",
		            request->error.cause);
}

static void send_output(struct file_request *request)
{
	if (!request->has_begun)
		exchange_begin(request->exchange, 200, request->type->reply_type,
		               request->continues ? request->reply_length : request->output.length);
	request->has_begun = true;
	exchange_write(request->exchange, buffer_span(&request->output));
	if (!request->continues)
		exchange_end(request->exchange);
}

static void advance(void *state);

static void on_step_done(void *state)
{
	struct file_request *request = state;
	bool failed = request->status || request->failed_with;
	bool awaits_body = request->type->body_batch && !request->is_last_input;
	request->is_over = failed || !(awaits_body || request->continues);
	if (request->type->is_traffic)
		request->agent->traffic += request->input.length + request->output.length;

	if (failed)
		send_failure(request);
	else if (request->type->reply_type)
		send_output(request);
	else if (request->is_over && request->json)
		reply_json(request->exchange, json_incref(request->json));
	else if (request->is_over)
		reply_done(request->exchange);
	advance(request);
}

/* Starts the next step, if one is due. */
static void advance(void *state)
{
	struct file_request *request = state;
	if (request->is_over)
		return;
	size_t batch = request->type->body_batch;
	bool is_due = batch ? request->body_ended || request->arrived.length >= batch
	                    : !(request->has_begun && exchange_congested(request->exchange));
	bool busy = server_work_busy(request->work);
	if (batch)
		exchange_pause_body(request->exchange, is_due && busy);
	if (!is_due || busy)
		return;
	struct buffer spent = request->input;
	request->input = request->arrived;
	request->arrived = spent;
	buffer_truncate(&request->arrived, 0);
	request->is_last_input = request->body_ended;
	server_work_start(request->work, run_step, on_step_done);
}

static void on_body(void *context, struct span bytes)
{
	struct file_request *request = context;
	if (request->type->body_batch) {
		buffer_append_span(&request->arrived, bytes);
		advance(request);
	}
}

static void on_body_ended(void *context)
{
	struct file_request *request = context;
	request->body_ended = true;
	advance(request);
}

static void on_released(void *context)
{
	server_work_destroy(((struct file_request *)context)->work);
}

struct file_request *file_request_create(const struct route_call *call,
                                         const struct file_request_type *type)
{
	static const struct exchange_callbacks callbacks = {on_body, on_body_ended, advance,
	                                                    on_released};
	struct file_request *request = xmalloc(sizeof(*request));
	/* With the type in the key, a file's checksum is worked out while its bytes are sent. */
	char *key = xasprintf("%p %s", (const void *)type, call->path);
	*request = (struct file_request){
		.path = xstrdup(call->path),
		.given_path = xstrdup(call->given_path),
		.length = UINT64_MAX,
		.fd = -1,
		.reply_length = EXCHANGE_UNKNOWN_LENGTH,
		.type = type,
		.agent = call->agent,
		.exchange = call->exchange,
		.work = server_work_create(call->agent->server, key, release, request),
		.is_over = true,
	};
	request->subject = request->given_path;
	free(key);
	exchange_hold(call->exchange, &callbacks, request);
	return request;
}

void file_request_start(struct file_request *request)
{
	request->is_over = false;
	advance(request);
}

void file_request_start_on_names(const struct route_call *call,
                                 const struct file_request_type *type)
{
	struct file_request *request = file_request_create(call, type);
	const json_t *names = json_object_get(call->body, "names");
	bool valid = json_is_array(names);
	for (size_t i = 0; valid && i < json_array_size(names); i++) {
		char *name = json_path_value(json_array_get(names, i));
		valid = name && (name_is_contained(name) || strcmp(name, ".") == 0);
		if (valid)
			strv_push(&request->names, name);
		free(name);
	}
	const json_t *digests = json_object_get(call->body, "digests");
	uint64_t *numbers = digests ? xcalloc(request->names.count + 1, sizeof(*numbers)) : NULL;
	for (size_t i = 0; numbers && i < request->names.count; i++)
		numbers[i] = (uint64_t)json_integer_value(json_array_get(digests, i));
	request->arguments = numbers;
	if (valid)
		file_request_start(request);
	else
		reply_invalid(call->exchange,
		              "names must be percent-encoded paths below the folder");
}

bool file_request_fail(struct file_request *request, int status, const char *code,
                       const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	request->status = status;
	request->code = code;
	error_set(&request->error, ERROR_SYSTEM, "%s", text);
	free(text);
	return false;
}

bool file_request_fail_errno(struct file_request *request, int number, const char *action)
{
	request->failed_with = number;
	request->action = action;
	return false;
}

bool file_request_fail_with(struct file_request *request, const struct error *error, int number)
{
	static const struct {
		enum error_kind kind;
		int status;
		const char *code;
	} statuses[] = {
		{ERROR_PROTOCOL, 400, "invalid_request"},  {ERROR_DENIED, 403, "forbidden"},
		{ERROR_NOT_FOUND, 404, "not_found"},       {ERROR_CONFLICT, 409, "conflict"},
		{ERROR_CORRUPT, 422, "checksum_mismatch"},
	};
	if (number == ENOSPC || number == EDQUOT)
		return file_request_fail(request, 507, "disk_full", "%s", error->cause);
	for (size_t i = 0; i < COUNT_OF(statuses); i++) {
		if (statuses[i].kind == error->kind)
			return file_request_fail(request, statuses[i].status, statuses[i].code,
			                         "%s", error->cause);
	}
	return file_request_fail(request, 500, "system_error", "%s", error->cause);
}

bool file_request_cancelled(const void *request)
{
	return server_work_cancelled(((const struct file_request *)request)->work);
}
