#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands/code/results.h"
#include "cli/lookup.h"
#include "client/code/code.h"
#include "client/code/events.h"

enum {
	SIGNALS_BEFORE_LEAVING = 3,
	/* The context keeps the time, and may take 3 s more, but cannot tell us over a dead link.
	 */
	OVERDUE_MS = 30000,
	MAX_SAVED_PICTURES = 1000,
};

struct cell_run {
	struct outcome outcome;
	struct invocation *invocation;
	struct code_cell *cell;
	bool as_json;
	const char *folder; /* of --out, or NULL */
	unsigned picture_number, pictures_saved;
	struct error save_error;
	struct graphics_support graphics;
	int signals, last_signal;
};

static void on_signal(void *context, int number)
{
	struct cell_run *run = context;
	run->last_signal = number;
	if (++run->signals < SIGNALS_BEFORE_LEAVING) {
		cell_interrupt(run->cell);
		return;
	}
	output_message("the cell may still be running");
	run->invocation->interruption = number;
}

static void on_output(void *context, struct span text, bool is_stderr)
{
	struct cell_run *run = context;
	results_print_text(is_stderr ? stderr : stdout, text);
	/* In `dunemux run ... | head`, nothing else would end a cell that prints for ever. */
	if (ferror(stdout) && run->signals == 0)
		on_signal(run, SIGPIPE);
}

static void on_result(void *context, const json_t *result)
{
	struct cell_run *run = context;
	if (!run->as_json)
		results_print(result, run->folder != NULL, &run->graphics);
	if (!run->folder || run->save_error.kind != ERROR_NONE)
		return;
	unsigned before = run->picture_number;
	results_save_picture(result, run->folder, &run->picture_number, &run->save_error);
	if (run->picture_number != before && ++run->pictures_saved == MAX_SAVED_PICTURES)
		error_set(&run->save_error, ERROR_LIMIT,
		          "only a cell's first %d pictures are saved", MAX_SAVED_PICTURES);
}

static void print_traceback(const json_t *raised)
{
	const json_t *lines = json_object_get(raised, "traceback");
	for (size_t i = 0; i < json_array_size(lines); i++) {
		results_print_text(stderr, json_span(json_array_get(lines, i)));
		fputc('\n', stderr);
	}
}

static void on_done(void *context, const struct error *error, const struct cell_outcome *outcome)
{
	struct cell_run *run = context;
	if (run->last_signal == SIGPIPE)
		run->invocation->interruption = SIGPIPE;
	else if (run->as_json && !error)
		output_json(json_pack("{s:s%, s:s%, s:O, s:O?}", "stdout", outcome->out.data,
		                      outcome->out.length, "stderr", outcome->errors.data,
		                      outcome->errors.length, "results", outcome->results, "error",
		                      outcome->raised));
	else
		print_traceback(outcome->raised);
	if (outcome->timed_out)
		output_message("--timeout ran out");
	run->invocation->status = outcome->timed_out ? STATUS_TIMED_OUT
	                          : !outcome->raised ? STATUS_SUCCESS
	                          : run->last_signal ? STATUS_SIGNALLED + run->last_signal
	                                             : STATUS_FAILURE;
	outcome_set(&run->outcome, error);
}

static const char *language_of_file(const char *path)
{
	static const char *const languages[][2] = {
		{".py", "python"},      {".js", "javascript"}, {".mjs", "javascript"},
		{".cjs", "javascript"}, {".ts", "typescript"}, {".mts", "typescript"},
	};
	for (size_t i = 0; i < COUNT_OF(languages); i++)
		if (text_equals(strrchr(path, '.'), languages[i][0]))
			return languages[i][1];
	return NULL;
}

static bool read_code(const struct arguments *arguments, struct buffer *code,
                      struct cell_request *request, struct error *error)
{
	const char *given = arguments_value(arguments, "code");
	const char *path = arguments->operand_count > 1 ? arguments->operands[1] : NULL;
	if (!given == !path) {
		error_set(error, ERROR_USAGE, "run takes its code from one of -c CODE, FILE and -");
		return error_advise(error, "as in: dunemux run %s -c 'print(1)'",
		                    arguments->operands[0]);
	}
	if (given)
		buffer_append_text(code, given);
	else if (!file_read(text_equals(path, "-") ? "/dev/stdin" : path, CELL_MAX_LENGTH, code,
	                    error))
		return false;
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	if (span_starts_with(buffer_span(code), byte_order_mark))
		buffer_consume(code, strlen(byte_order_mark));
	request->code = buffer_span(code);
	if (path && !request->language && !request->context)
		request->language = language_of_file(path);
	return true;
}

static void ignore_answer(void *context)
{
}

static bool run_cell(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct cell_run run = {
		.outcome = {.on_signal = on_signal, .signal_context = &run},
		.invocation = invocation,
		.as_json = arguments_has(arguments, "json"),
		.folder = arguments_value(arguments, "out"),
	};
	struct cell_request request = {
		.context = arguments_value(arguments, "context"),
		.language = arguments_value(arguments, "lang"),
		.output = run.as_json ? NULL : on_output,
		.result = on_result,
		.warn = output_warning,
	};
	struct buffer code = {0};
	if (arguments_duration(arguments, "timeout", &request.timeout_ms, error) &&
	    read_code(arguments, &code, &request, error) &&
	    lookup_sandbox(invocation, arguments->operands[0], &request.sandbox, error) &&
	    (!run.folder || directory_create(run.folder, 0777, error)))
		run.cell = client_run_cell(invocation->client, invocation->scope, &request, on_done,
		                           &run);
	buffer_finish(&code);
	/* Its answer comes long before a chart does. */
	if (run.cell && !run.as_json && isatty(STDOUT_FILENO))
		graphics_ask_tmux(invocation->scope, &run.graphics, ignore_answer, NULL);
	if (run.cell && request.timeout_ms > 0)
		outcome_set_deadline(invocation, request.timeout_ms + OVERDUE_MS);
	if (!run.cell || !outcome_await(&run.outcome, invocation, error))
		return false;
	*error = run.save_error;
	return error->kind == ERROR_NONE;
}

static const struct flag flags[] = {
	{"code", 'c', "CODE", "run this, and not a file"},
	{"context", 0, "NAME", "run in this context (the language's name)"},
	{"lang", 0, "LANGUAGE", "python, javascript or typescript (the file's, or python)"},
	{"timeout", 0, "TIME", "interrupt it after this long, and exit with 124"},
	{"out", 0, "DIR", "save its pictures in this folder"},
	{"json", 0, NULL, "print its output, results and error as JSON"},
	{0},
};

const struct command command_run_code = {
	.name = "run",
	.operands = "SANDBOX [FILE|-]",
	.summary = "Run code in a context that keeps its variables",
	.details =
		"It prints the output, and the last expression's value. The status is 1 if the\n"
		"code raised, and 125 if dunemux failed. Ctrl-C ends the cell, not the context.\n"
		"\n"
		"  dunemux run data -c 'import pandas as pd; df = pd.read_csv(\"sales.csv\")'\n"
		"  dunemux run data -c 'df.plot()'\n"
		"  dunemux run web check.ts\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 2,
	.remote_status = true,
	.run = run_cell,
};
