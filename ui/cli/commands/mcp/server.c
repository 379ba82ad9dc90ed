#include "cli/commands/mcp/server.h"

#include <unistd.h>

#include "base/text.h"
#include "base/version.h"
#include "cli/commands/mcp/transcript.h"
#include "cli/outcome.h"
#include "loop/fd_io.h"
#include "proto/lines.h"

enum {
	MESSAGE_LIMIT = 8 * 1024 * 1024,
	CALL_LIMIT = 32,
	PARTING_MS = 3000,

	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_NO_SUCH_METHOD = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_BUSY = -32000,
};

/* The newest comes first. */
static const char *const versions[] = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

struct mcp_server {
	struct toolbox toolbox;
	struct scope *scope;
	struct fd_reader *reader;
	struct fd_writer *writer;
	struct line_reader lines;
	struct {
		struct tool_call *call; /* NULL if the slot is free */
		json_t *id;
	} slots[CALL_LIMIT];
	bool input_ended, is_closing;
	struct loop_timer *parting_timer;
	struct error failure;
	int signal;
	struct outcome outcome;
};

static void send_message(struct mcp_server *server, json_t *id, const char *key, json_t *value)
{
	struct buffer line = {0};
	json_append_and_release(
		&line, json_pack("{s:s, s:O?, s:o}", "jsonrpc", "2.0", "id", id, key, value));
	buffer_append_byte(&line, '\n');
	fd_writer_write(server->writer, buffer_span(&line));
	buffer_finish(&line);
	if (fd_writer_queued(server->writer) > MESSAGE_LIMIT && !server->input_ended)
		fd_reader_pause(server->reader);
}

static void send_error(struct mcp_server *server, json_t *id, int code, const char *message)
{
	send_message(server, id, "error",
	             json_pack("{s:i, s:s}", "code", code, "message", message));
}

static void stop_serving(void *context)
{
	outcome_set(&((struct mcp_server *)context)->outcome, NULL);
}

static void close_if_done(struct mcp_server *server)
{
	if (!server->input_ended || server->is_closing || fd_writer_queued(server->writer) > 0)
		return;
	for (size_t i = 0; i < CALL_LIMIT; i++)
		if (server->slots[i].call)
			return;
	server->is_closing = true;
	loop_timer_start(server->parting_timer, PARTING_MS);
	if (server->toolbox.transcripts)
		transcripts_close(server->toolbox.transcripts, outcome_set, &server->outcome);
	else
		stop_serving(server);
}

static void answer_call(struct tool_call *call, json_t *result)
{
	struct mcp_server *server = CONTAINER_OF(call->toolbox, struct mcp_server, toolbox);
	size_t slot = 0;
	while (server->slots[slot].call != call)
		slot++;
	if (call->is_cancelled)
		json_decref(result);
	else
		send_message(server, server->slots[slot].id, "result", result);
	json_decref(server->slots[slot].id);
	server->slots[slot].id = NULL;
	server->slots[slot].call = NULL;
	close_if_done(server);
}

static void start_call(struct mcp_server *server, json_t *id, const json_t *parameters)
{
	const struct tool *tool =
		tool_find(json_get_string(parameters, "name"), server->toolbox.read_only);
	size_t slot = 0;
	while (slot < CALL_LIMIT && server->slots[slot].call)
		slot++;
	if (!tool) {
		send_error(server, id, RPC_INVALID_PARAMS,
		           "no such tool is offered; see tools/list");
	} else if (slot == CALL_LIMIT) {
		send_error(server, id, RPC_BUSY, "too many calls at once; wait for one to end");
	} else {
		server->slots[slot].id = json_incref(id);
		server->slots[slot].call =
			tool_call_create(&server->toolbox, server->scope, tool,
		                         json_object_get(parameters, "arguments"));
		tool_call_run(server->slots[slot].call);
	}
}

static json_t *introduction(const struct mcp_server *server, const char *wanted_version)
{
	const char *version = versions[0];
	for (size_t i = 0; i < COUNT_OF(versions); i++)
		if (text_equals(versions[i], wanted_version))
			version = versions[i];
	struct buffer text = {0};
	buffer_printf(&text, "You may %s the sandboxes with these names, where * is any text: ",
	              server->toolbox.read_only ? "look at" : "use");
	allowed_describe(&server->toolbox.allowed, &text);
	buffer_append_text(&text, ". In a result, a line in [brackets] is a remark, not output.");
	json_t *result = json_pack("{s:s, s:{s:{}}, s:{s:s, s:s}, s:s}", "protocolVersion", version,
	                           "capabilities", "tools", "serverInfo", "name", "dunemux",
	                           "version", DUNEMUX_VERSION, "instructions", buffer_text(&text));
	buffer_finish(&text);
	return result;
}

/* With a NULL id, every call. */
static void cancel_calls(struct mcp_server *server, const json_t *id)
{
	for (size_t i = 0; i < CALL_LIMIT; i++)
		if (server->slots[i].call && (!id || json_equal(server->slots[i].id, id)))
			tool_call_cancel(server->slots[i].call);
}

static void handle(struct mcp_server *server, const json_t *message)
{
	const char *method = json_get_string(message, "method");
	json_t *id = json_object_get(message, "id"),
	       *parameters = json_object_get(message, "params");
	const json_t *cancelled = json_object_get(parameters, "requestId");
	if (!message)
		send_error(server, NULL, RPC_PARSE_ERROR, "this line is not JSON");
	else if (!method)
		send_error(server, id, RPC_INVALID_REQUEST,
		           "a line must be one object with a method");
	else if (text_equals(method, "notifications/cancelled") && cancelled)
		cancel_calls(server, cancelled);
	else if (!id)
		return;
	else if (text_equals(method, "initialize"))
		send_message(server, id, "result",
		             introduction(server, json_get_string(parameters, "protocolVersion")));
	else if (text_equals(method, "ping"))
		send_message(server, id, "result", json_object());
	else if (text_equals(method, "tools/list"))
		send_message(server, id, "result",
		             json_pack("{s:o}", "tools", tools_to_json(server->toolbox.read_only)));
	else if (text_equals(method, "tools/call"))
		start_call(server, id, parameters);
	else
		send_error(server, id, RPC_NO_SUCH_METHOD, "no such method");
}

static void give_up(void *context, const struct error *error)
{
	struct mcp_server *server = context;
	if (error && error->kind != ERROR_CANCELLED)
		server->failure = *error;
	fd_reader_pause(server->reader);
	server->input_ended = true;
	loop_timer_start(server->parting_timer, PARTING_MS);
	cancel_calls(server, NULL);
	close_if_done(server);
}

static void on_signal(void *context, int number)
{
	((struct mcp_server *)context)->signal = number;
	give_up(context, NULL);
}

static void on_input(void *context, struct span bytes)
{
	struct mcp_server *server = context;
	struct span line;
	enum stream_result result;
	while ((result = line_reader_next(&server->lines, &bytes, MESSAGE_LIMIT, &line)) ==
	       STREAM_ITEM) {
		if (span_trim(line).length == 0)
			continue;
		json_t *message = json_loadb(line.data, line.length, JSON_ALLOW_NUL, NULL);
		handle(server, message);
		json_decref(message);
	}
	if (result == STREAM_TOO_LONG) {
		struct error error;
		error_set(&error, ERROR_LIMIT, "the client sent a message of more than 8 MiB");
		give_up(server, &error);
	}
}

static void on_input_end(void *context, const struct error *error)
{
	struct mcp_server *server = context;
	/* The last line may lack its end. */
	on_input(server, span_of("\n"));
	server->input_ended = true;
	if (error)
		give_up(server, error);
	else
		close_if_done(server);
}

static void on_drained(void *context)
{
	struct mcp_server *server = context;
	if (!server->input_ended)
		fd_reader_resume(server->reader);
	close_if_done(server);
}

bool mcp_serve(const struct toolbox *toolbox, struct error *error)
{
	static const struct fd_reader_callbacks reading = {on_input, on_input_end};
	static const struct fd_writer_callbacks writing = {on_drained, give_up};
	struct invocation *invocation = toolbox->invocation;
	struct mcp_server server = {.toolbox = *toolbox, .scope = scope_create(invocation->scope)};
	server.toolbox.answer = answer_call;
	server.outcome = (struct outcome){.on_signal = on_signal, .signal_context = &server};
	server.parting_timer = loop_timer_create(server.scope, stop_serving, &server);
	server.writer = fd_writer_create(server.scope, STDOUT_FILENO, &writing, &server);
	server.reader = fd_reader_create(server.scope, STDIN_FILENO, &reading, &server);

	outcome_await(&server.outcome, invocation, error);
	scope_destroy(server.scope);
	for (size_t i = 0; i < CALL_LIMIT; i++)
		json_decref(server.slots[i].id);
	line_reader_finish(&server.lines);
	invocation->interruption = server.signal;
	*error = server.failure;
	return error->kind == ERROR_NONE;
}
