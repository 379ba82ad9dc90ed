#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "client/code/code.h"
#include "client/code/exchange.h"
#include "client/core/task.h"

enum {
	/* An adapter cuts a cell's output at 16 MiB, and then still sends its error. */
	REPLY_LIMIT = 20 << 20,
	CELL_ID_SIZE = 33,
};

struct code_cell {
	struct task task;
	struct cell_request request; /* only its callbacks last */
	char id[CELL_ID_SIZE];
	char *run_request;
	struct code_context context;
	bool is_accepted, wants_interrupt, told_of_replacing;
	struct buffer out, errors;
	struct cell_outcome outcome;
	cell_done *done;
};

static void release(void *context)
{
	struct code_cell *cell = context;
	free(cell->run_request);
	buffer_finish(&cell->out);
	buffer_finish(&cell->errors);
	json_decref(cell->outcome.results);
	json_decref(cell->outcome.raised);
}

static void report(struct task *task, const struct error *error)
{
	struct code_cell *cell = (struct code_cell *)task;
	cell->outcome.out = buffer_span(&cell->out);
	cell->outcome.errors = buffer_span(&cell->errors);
	cell->done(task->context, error, &cell->outcome);
}

static void on_replied(void *context, const struct error *error)
{
	task_end(context, error);
}

static void warn(void *context, const char *text)
{
	struct code_cell *cell = context;
	if (cell->request.warn)
		cell->request.warn(cell->task.context, text);
}

static void tell_of_replacing(struct code_cell *cell)
{
	char *text = xasprintf("context %s had ended: this is a new one, without its variables",
	                       cell->context.name);
	if (!cell->told_of_replacing)
		warn(cell, text);
	cell->told_of_replacing = true;
	free(text);
}

static void on_interrupt_sent(void *context, const struct error *error)
{
	if (!error)
		return;
	struct error failure = *error;
	error_wrap(&failure, "cannot interrupt the cell");
	warn(context, failure.cause);
}

static void send_interrupt(struct code_cell *cell)
{
	struct buffer request = {0};
	json_append_and_release(&request,
	                        json_pack("{s:s, s:s}", "do", "interrupt", "id", cell->id));
	struct exchange_options options = {&cell->context, buffer_span(&request), CELL_EVENT_END,
	                                   REPLY_LIMIT};
	exchange_start(cell->task.client, cell->task.scope, &options, on_interrupt_sent, cell);
	buffer_finish(&request);
}

void cell_interrupt(struct code_cell *cell)
{
	cell->wants_interrupt = true;
	if (cell->is_accepted)
		send_interrupt(cell);
}

static void on_event(void *context, const struct cell_event *event)
{
	struct code_cell *cell = context;
	bool is_stderr = event->type == CELL_EVENT_STDERR;
	switch (event->type) {
	case CELL_EVENT_CELL:
		if (cell->wants_interrupt && !cell->is_accepted)
			send_interrupt(cell);
		cell->is_accepted = true;
		break;
	case CELL_EVENT_STDOUT:
	case CELL_EVENT_STDERR:
		buffer_append_span(is_stderr ? &cell->errors : &cell->out, json_span(event->value));
		if (cell->request.output)
			cell->request.output(cell->task.context, json_span(event->value),
			                     is_stderr);
		break;
	case CELL_EVENT_RESULT:
		json_array_append(cell->outcome.results, event->value);
		if (cell->request.result)
			cell->request.result(cell->task.context, event->value);
		break;
	case CELL_EVENT_ERROR:
		json_decref(cell->outcome.raised);
		cell->outcome.raised = json_incref(event->value);
		break;
	case CELL_EVENT_DONE:
		cell->outcome.timed_out = json_is_true(event->value);
		break;
	case CELL_EVENT_REPLACES:
		tell_of_replacing(cell);
		break;
	case CELL_EVENT_END:
		break;
	}
}

static void on_opened(void *context, const struct error *error, const struct code_context *opened)
{
	struct code_cell *cell = context;
	if (error) {
		task_end(&cell->task, error);
		return;
	}
	cell->context = *opened;
	if (opened->replaces)
		tell_of_replacing(cell);
	struct exchange_options options = {opened, span_of(cell->run_request), CELL_EVENT_DONE,
	                                   REPLY_LIMIT, on_event};
	exchange_start(cell->task.client, cell->task.scope, &options, on_replied, cell);
}

static bool write_request(struct code_cell *cell, const struct cell_request *request,
                          struct error *error)
{
	struct span code = request->code.length > 0 ? request->code : span_of("");
	json_t *object =
		json_pack("{s:s, s:s, s:s%, s:I}", "do", "run", "id", cell->id, "code", code.data,
	                  code.length, "timeoutMs", (json_int_t)request->timeout_ms);
	if (!object) {
		error_set(error, ERROR_USAGE, "the code is not UTF-8");
		return error_advise(error, "save it in that encoding");
	}
	cell->run_request = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
	json_decref(object);
	if (strlen(cell->run_request) <= CELL_MAX_LENGTH)
		return true;
	error_set(error, ERROR_LIMIT, "a cell holds at most %d KiB", CELL_MAX_LENGTH >> 10);
	return error_advise(error, "copy the code in with cp, and import it");
}

struct code_cell *client_run_cell(struct client *client, struct scope *scope,
                                  const struct cell_request *request, cell_done *done,
                                  void *context)
{
	struct code_cell *cell = task_create(client, scope, sizeof(*cell), report, context);
	scope_on_destroy(cell->task.scope, release, cell);
	cell->request = *request;
	cell->done = done;
	cell->outcome.results = json_array();
	random_hex(cell->id, sizeof(cell->id));
	struct error error;
	struct context_request wanted = {request->sandbox, request->context, request->language,
	                                 warn};
	if (write_request(cell, request, &error))
		client_open_context(client, cell->task.scope, &wanted, on_opened, cell);
	else
		task_fail_soon(&cell->task, &error);
	return cell;
}
