#include "client/code/notebook.h"

#include "base/text.h"
#include "client/code/exchange.h"
#include "client/core/task.h"

enum {
	/* An adapter keeps 64 MiB of output, besides the code and the newest cell. */
	REPLY_LIMIT = 128 << 20
};

struct notebook_reading {
	struct task task;
	json_t *notebook;
	json_t *cells, *outputs; /* within it; the latter are the newest cell's */
	notebook_done *done;
};

static json_t *display_data(const json_t *result)
{
	static const char *const types[][2] = {
		{"text", "text/plain"},        {"html", "text/html"},
		{"markdown", "text/markdown"}, {"latex", "text/latex"},
		{"svg", "image/svg+xml"},      {"png", "image/png"},
		{"jpeg", "image/jpeg"},        {"json", "application/json"},
	};
	json_t *data = json_object();
	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (json_object_get(result, types[i][0]))
			json_object_set(data, types[i][1], json_object_get(result, types[i][0]));
	return json_pack("{s:s, s:o, s:{}}", "output_type", "display_data", "data", data,
	                 "metadata");
}

/* Text that follows text of the same stream joins it. */
static void add_text(json_t *outputs, const char *stream, json_t *text)
{
	json_t *last = json_array_get(outputs, json_array_size(outputs) - 1);
	if (text_equals(json_get_string(last, "name"), stream))
		json_array_append(json_object_get(last, "text"), text);
	else
		json_array_append_new(outputs, json_pack("{s:s, s:s, s:[O]}", "output_type",
		                                         "stream", "name", stream, "text", text));
}

static void on_event(void *context, const struct cell_event *event)
{
	struct notebook_reading *reading = context;
	json_t *value = event->value;
	if (event->type == CELL_EVENT_CELL) {
		reading->outputs = json_array();
		json_array_append_new(reading->cells,
		                      json_pack("{s:s, s:I, s:{}, s:O, s:o}", "cell_type", "code",
		                                "execution_count",
		                                (json_int_t)json_array_size(reading->cells) + 1,
		                                "metadata", "source", value, "outputs",
		                                reading->outputs));
	} else if (event->type == CELL_EVENT_STDOUT || event->type == CELL_EVENT_STDERR) {
		add_text(reading->outputs, event->type == CELL_EVENT_STDOUT ? "stdout" : "stderr",
		         value);
	} else if (event->type == CELL_EVENT_RESULT) {
		json_array_append_new(reading->outputs, display_data(value));
	} else if (event->type == CELL_EVENT_ERROR) {
		json_array_append_new(reading->outputs,
		                      json_pack("{s:s, s:O, s:O, s:O}", "output_type", "error",
		                                "ename", json_object_get(value, "name"), "evalue",
		                                json_object_get(value, "message"), "traceback",
		                                json_object_get(value, "traceback")));
	}
}

static void report(struct task *task, const struct error *error)
{
	struct notebook_reading *reading = (struct notebook_reading *)task;
	reading->done(task->context, error, reading->notebook);
}

static void on_replied(void *context, const struct error *error)
{
	task_end(context, error);
}

static void release(void *notebook)
{
	json_decref(notebook);
}

void client_read_notebook(struct client *client, struct scope *scope,
                          const struct code_context *source, notebook_done *done, void *context)
{
	struct notebook_reading *reading =
		task_create(client, scope, sizeof(*reading), report, context);
	reading->done = done;
	reading->cells = json_array();
	reading->notebook = json_pack("{s:o, s:{s:{s:s}}, s:i, s:i}", "cells", reading->cells,
	                              "metadata", "language_info", "name", source->language,
	                              "nbformat", 4, "nbformat_minor", 4);
	scope_on_destroy(reading->task.scope, release, reading->notebook);
	struct exchange_options options = {source, span_of("{\"do\":\"history\"}"), CELL_EVENT_END,
	                                   REPLY_LIMIT, on_event};
	exchange_start(client, reading->task.scope, &options, on_replied, reading);
}
