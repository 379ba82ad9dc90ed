#include "client/code/exchange.h"

#include <string.h>
#include <sys/param.h>

#include "backend/trees.h"
#include "backend/unlisted.h"
#include "base/clock.h"
#include "base/text.h"
#include "client/code/adapters.h"
#include "client/core/task.h"
#include "client/start/start.h"
#include "client/stream/stream.h"
#include "tree/bundle.h"

enum {
	/* A 0.12 bridge fits a job's variables, escaped and twice over, in a command of 128 KiB. */
	MOST_IN_VARIABLE = 4096,
	MAX_ATTEMPTS = 8,
	FIRST_CHECK_MS = 100,
	SLOWEST_CHECK_MS = 3000,
	STATUS_NO_PROGRAM = 127, /* of launch.sh */
};

struct code_exchange {
	struct task task;
	struct exchange_options options;
	struct code_context to;
	struct strv environment;
	struct buffer bundle; /* has the request as a file, if that is too long for a variable */
	struct job_ref relay;
	struct stream *stream;
	bool is_relaying; /* a relay is starting, or being read */
	bool is_answered; /* by this relay, whose end will now tell if the context dies */
	bool is_checking;
	struct error setback; /* what ended the last relay */
	unsigned attempts;
	struct loop_timer *check_timer;
	uint64_t check_delay_ms;
	struct buffer line;
	size_t bytes_read, lines_read; /* from this relay */
	size_t lines_delivered;
	backend_done *done;
};

static void report(struct task *task, const struct error *error)
{
	((struct code_exchange *)task)->done(task->context, error);
}

static void release(void *context)
{
	struct code_exchange *exchange = context;
	stream_destroy(exchange->stream);
	strv_finish(&exchange->environment);
	buffer_finish(&exchange->bundle);
	buffer_finish(&exchange->line);
}

static void check_later(struct code_exchange *exchange)
{
	loop_timer_start(exchange->check_timer, exchange->check_delay_ms);
	exchange->check_delay_ms = MIN(exchange->check_delay_ms * 2, SLOWEST_CHECK_MS);
}

static void give_up_relay(struct code_exchange *exchange, const struct error *setback)
{
	exchange->setback = *setback;
	stream_destroy(exchange->stream);
	exchange->stream = NULL;
	exchange->is_relaying = exchange->is_answered = false;
	check_later(exchange);
}

/* Returns false once the exchange has ended. */
static bool take_line(struct code_exchange *exchange, struct span line)
{
	struct cell_event event;
	exchange->is_answered = true;
	if (++exchange->lines_read <= exchange->lines_delivered)
		return true;
	if (!cell_event_parse(line, &event)) {
		struct error error;
		error_set(&error, ERROR_PROTOCOL, "the reply of context %s makes no sense",
		          exchange->to.name);
		task_end(&exchange->task, &error);
		return false;
	}
	exchange->lines_delivered++;
	if (exchange->options.event)
		exchange->options.event(exchange->task.context, &event);
	json_decref(event.value);
	if (event.type != exchange->options.last)
		return true;
	task_end(&exchange->task, NULL);
	return false;
}

static void on_output(void *context, const struct stream_output *output)
{
	struct code_exchange *exchange = context;
	if (output->is_stderr) {
		if (exchange->options.event && span_starts_with(output->bytes, "replaces"))
			exchange->options.event(exchange->task.context,
			                        &(struct cell_event){CELL_EVENT_REPLACES});
		return;
	}
	exchange->bytes_read += output->bytes.length;
	if (exchange->bytes_read > exchange->options.reply_limit) {
		struct error error;
		error_set(&error, ERROR_LIMIT, "the reply of context %s is over %zu MiB",
		          exchange->to.name, exchange->options.reply_limit >> 20);
		task_end(&exchange->task, &error);
		return;
	}
	for (struct span rest = output->bytes; rest.length > 0;) {
		const char *end = memchr(rest.data, '\n', rest.length);
		size_t length = end ? (size_t)(end - rest.data) + 1 : rest.length;
		buffer_append(&exchange->line, rest.data, length);
		rest = span_after(rest, length);
		if (!end || !take_line(exchange, buffer_span(&exchange->line)))
			return;
		buffer_truncate(&exchange->line, 0);
	}
}

static void on_gap(void *context, enum stream_gap gap)
{
	struct error error;
	error_set(&error, ERROR_REMOTE, "the endpoint keeps dropping some of the output");
	error_advise(&error, "have the code write to a file, and copy that with cp");
	give_up_relay(context, &error);
}

static void on_status(void *context, const struct stream_status *status)
{
	struct code_exchange *exchange = context;
	struct error error = status->error;
	if (!stream_state_is_final(status->state))
		return;
	if (status->state < STREAM_DENIED)
		error_set(&error, ERROR_REMOTE, "context %s does not answer", exchange->to.name);
	give_up_relay(exchange, &error);
}

static void on_relay_started(void *context, const struct error *error, const struct job_ref *ref,
                             const struct job *job)
{
	static const struct stream_callbacks callbacks = {
		.output = on_output, .gap = on_gap, .status = on_status};
	struct code_exchange *exchange = context;
	if (error && error_is_transient(error)) {
		give_up_relay(exchange, error);
	} else if (error) {
		task_end(&exchange->task, error);
	} else {
		exchange->relay = *ref;
		exchange->stream =
			stream_open(exchange->task.client, &(struct stream_options){*ref},
		                    &callbacks, exchange);
		check_later(exchange);
	}
}

static void on_request_sent(void *context, const struct error *error)
{
	struct code_exchange *exchange = context;
	struct task *task = &exchange->task;
	if (error) {
		on_relay_started(exchange, error, NULL, NULL);
		return;
	}
	const char *argv[] = {ADAPTER_COMMAND, UNLISTED_PROCESS_NAME, exchange->to.name,
	                      exchange->to.token, NULL};
	struct start_request request = {
		.sandbox = task->sandbox,
		.job = {JOB_PROCESS, .argv = argv,
	                .environment = strv_items(&exchange->environment)},
		.followed = true,
	};
	client_start(task->client, task->scope, &request, on_relay_started, exchange);
}

static void start_relay(struct code_exchange *exchange)
{
	struct task *task = &exchange->task;
	exchange->attempts++;
	exchange->is_relaying = true;
	exchange->bytes_read = exchange->lines_read = 0;
	buffer_truncate(&exchange->line, 0);
	if (exchange->bundle.length > 0)
		backend_unpack_files(task->backend, task->scope, task->sandbox.name, "/tmp",
		                     buffer_span(&exchange->bundle), NULL, on_request_sent,
		                     exchange);
	else
		on_request_sent(exchange, NULL);
}

/* `session` is NULL if it is no longer listed. */
static void explain_end(const struct code_exchange *exchange, const struct job *session,
                        struct error *error)
{
	const struct code_context *to = &exchange->to;
	if (!session || session->exit.code < 0) {
		error_set(error, ERROR_REMOTE, "context %s has ended, and its variables are gone",
		          to->name);
	} else if (session->exit.code == STATUS_NO_PROGRAM && exchange->lines_delivered == 0) {
		error_set(error, ERROR_UNSUPPORTED, "sandbox %s has no %s",
		          task_sandbox_text(&exchange->task).text,
		          text_equals(to->language, "python") ? "python3" : "node, bun or deno");
		error_advise(error, "install that there, or add it to the image");
	} else {
		error_set(error, ERROR_REMOTE,
		          "context %s has ended with status %d, and its variables are gone",
		          to->name, session->exit.code);
		error_advise(
			error, "the next run starts a new one; its last screen: dunemux capture %s",
			sandbox_ref_format(exchange->task.client, &to->session.sandbox, to->name)
				.text);
	}
}

static void on_relay_ended(void *context, const struct error *ignored)
{
	struct code_exchange *exchange = context;
	struct error error = exchange->setback;
	task_end(&exchange->task, &error);
}

static void on_checked(void *context, const struct error *error, const struct job *jobs,
                       size_t count)
{
	struct code_exchange *exchange = context;
	struct task *task = &exchange->task;
	const struct job *session = NULL;
	exchange->is_checking = false;
	for (size_t i = 0; i < count; i++)
		if (jobs[i].kind == JOB_SESSION && text_equals(jobs[i].id, exchange->to.session.id))
			session = &jobs[i];

	if (exchange->is_answered)
		return;
	if (error && !error_is_transient(error)) {
		task_end(task, error);
	} else if (!error && (!session || session->exited)) {
		explain_end(exchange, session, &exchange->setback);
		/* The relay would go on waiting for the context. */
		struct job_address relay = job_ref_address(&exchange->relay);
		if (exchange->stream) {
			stream_destroy(exchange->stream);
			exchange->stream = NULL;
			backend_end_job(task->backend, task->scope, &relay, on_relay_ended,
			                exchange);
		} else {
			on_relay_ended(exchange, NULL);
		}
	} else if (error || exchange->is_relaying) {
		check_later(exchange);
	} else if (exchange->attempts < MAX_ATTEMPTS) {
		start_relay(exchange);
	} else {
		on_relay_ended(exchange, NULL);
	}
}

/* Whether the context still runs. */
static void check(void *context)
{
	struct code_exchange *exchange = context;
	struct task *task = &exchange->task;
	if (exchange->is_answered || exchange->is_checking)
		return;
	exchange->is_checking = true;
	backend_list_jobs(task->backend, task->scope, task->sandbox.name, on_checked, exchange);
}

static void prepare_request(struct code_exchange *exchange, struct span request)
{
	if (request.length <= MOST_IN_VARIABLE) {
		strv_pushf(&exchange->environment, "DUNEMUX_REQUEST=%.*s", (int)request.length,
		           request.data);
		return;
	}
	char id[33];
	random_hex(id, sizeof(id));
	struct entry file = {xasprintf("dunemux-request-%s", id), ENTRY_FILE, .mode = S_IRUSR,
	                     .modified_ms = (int64_t)clock_wall_ms()};
	bundle_add(&exchange->bundle, &file, request);
	strv_pushf(&exchange->environment, "DUNEMUX_REQUEST_FILE=/tmp/%s", file.name);
	entry_finish(&file);
}

void exchange_start(struct client *client, struct scope *scope,
                    const struct exchange_options *options, backend_done *done, void *context)
{
	struct code_exchange *exchange =
		task_create(client, scope, sizeof(*exchange), report, context);
	struct task *task = &exchange->task;
	scope_on_destroy(task->scope, release, exchange);
	exchange->done = done;
	exchange->options = *options;
	exchange->to = *options->to;
	exchange->check_timer = loop_timer_create(task->scope, check, exchange);
	exchange->check_delay_ms = FIRST_CHECK_MS;
	strv_pushf(&exchange->environment, "DUNEMUX_SCRIPT=%s", adapter_relay_sh);
	prepare_request(exchange, options->request);
	const struct sandbox_ref *sandbox = &options->to->session.sandbox;
	if (task_aim(task, sandbox->endpoint, sandbox->name))
		start_relay(exchange);
}
