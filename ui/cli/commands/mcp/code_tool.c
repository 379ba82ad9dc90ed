/* The tool that runs a cell of code. */
#include "base/encoding.h"
#include "cli/commands/mcp/excerpt.h"
#include "cli/commands/mcp/tool_call.h"
#include "client/code/code.h"

enum {
	IMAGE_LIMIT = 4,
	IMAGE_MAX_LENGTH = 1024 * 1024, /* in base64 */
};

/* Anything else would make the client, or the model's API, refuse the whole result. */
static bool is_image(struct span base64, const char *signature)
{
	struct buffer bytes = {0};
	bool valid = base64.length % 4 == 0 && base64_decode(&bytes, base64) &&
	             span_starts_with(buffer_span(&bytes), signature);
	buffer_finish(&bytes);
	return valid;
}

static void add_result(struct tool_call *call, const json_t *result, struct buffer *text)
{
	const char *png = json_get_string(result, "png");
	const char *image = png ? png : json_get_string(result, "jpeg");
	const char *plain = json_get_string(result, "text");
	if (plain)
		buffer_printf(text, "%s\n", plain);
	else if (json_object_get(result, "json"))
		json_append_and_release(text, json_incref(json_object_get(result, "json")));
	else if (!image)
		buffer_append_text(text, "[a result with no text or image was left out]\n");
	if (!image)
		return;
	if (json_array_size(call->images) == IMAGE_LIMIT)
		buffer_printf(text, "[an image was cut: a result holds %d]\n", IMAGE_LIMIT);
	else if (span_of(image).length > IMAGE_MAX_LENGTH)
		buffer_append_text(text, "[an image was cut: it is over 768 KiB]\n");
	else if (!is_image(span_of(image), png ? "\x89PNG" : "\xff\xd8\xff"))
		buffer_append_text(text, "[an image was cut: it is damaged]\n");
	else
		json_array_append_new(call->images,
		                      json_pack("{s:s, s:s, s:s}", "type", "image", "data", image,
		                                "mimeType", png ? "image/png" : "image/jpeg"));
}

static void add_outcome(struct tool_call *call, const struct cell_outcome *outcome)
{
	append_excerpt(&call->text, outcome->out);
	if (outcome->errors.length > 0)
		tool_call_warn(call, "stderr");
	append_excerpt(&call->text, outcome->errors);

	struct buffer text = {0};
	for (size_t i = 0; i < json_array_size(outcome->results); i++)
		add_result(call, json_array_get(outcome->results, i), &text);
	const json_t *traceback = json_object_get(outcome->raised, "traceback");
	for (size_t i = 0; i < json_array_size(traceback); i++)
		buffer_printf(&text, "%s\n", json_string_value(json_array_get(traceback, i)));
	if (outcome->raised && json_array_size(traceback) == 0)
		buffer_printf(&text, "%s: %s\n", json_get_string(outcome->raised, "name"),
		              json_get_string(outcome->raised, "message"));
	if (text.length > 0 && call->text.length > 0)
		tool_call_warn(call, "result");
	append_excerpt(&call->text, buffer_span(&text));
	buffer_finish(&text);
}

static void on_cell(void *context, const struct error *error, const struct cell_outcome *outcome)
{
	struct tool_call *call = context;
	add_outcome(call, outcome);
	if (error)
		tool_call_end(call, error);
	else if (outcome->timed_out)
		tool_call_conclude(call, true, "timed out, and was interrupted");
	else
		tool_call_conclude(call, outcome->raised != NULL,
		                   outcome->raised ? "failed" : "done");
}

static void interrupt(struct tool_call *call)
{
	cell_interrupt(call->state);
}

static void run_code(struct tool_call *call)
{
	struct cell_request request = {
		.sandbox = call->sandbox,
		.context = tool_call_text(call, "context"),
		.language = tool_call_text(call, "language"),
		.code = tool_call_bytes(call, "code"),
		.timeout_ms = tool_call_milliseconds(call, "timeout", DEFAULT_TIMEOUT_SECONDS),
		.warn = tool_call_warn,
	};
	call->state = client_run_cell(call->client, call->scope, &request, on_cell, call);
	call->cancel = interrupt;
}

const struct tool tool_run_code = {
	.name = "run_code",
	.description =
		"Run code in a sandbox, as in a notebook: variables stay from one call to the "
		"next. You get its output, the last expression's value, and charts as images.",
	.parameters = {SANDBOX_PARAMETER,
                       {"language", PARAMETER_TEXT,
                        "python (the default), javascript or typescript"},
                       {"context", PARAMETER_TEXT, "A name, for a separate set of variables"},
                       TIMEOUT_PARAMETER,
                       {"code", PARAMETER_BYTES, "The code", true}},
	.wakes = true,
	.run = run_code,
};
