#include "cli/passthrough.h"

#include <signal.h>
#include <unistd.h>

#include "cli/output.h"
#include "loop/fd_io.h"
#include "term/queries.h"

enum {
	MAX_QUEUED_OUTPUT = 256 << 10,
	/* Most drops are mended at once, and are not worth a line in the middle of the output. */
	ATTEMPTS_WORTH_TELLING = 2,
};

struct passthrough {
	struct invocation *invocation;
	struct passthrough_options options;
	struct stream *stream;
	struct fd_reader *input; /* or NULL */
	struct fd_writer *out, *errors;
	struct buffer filtered;
	struct outcome result;  /* set when no more output will come */
	struct outcome written; /* set when that output has also left */
	bool lost_output;
	bool told_of_drop;
	bool told_of_writer;
	bool told_of_read_only;
};

static size_t queued_output(const struct passthrough *passthrough)
{
	return fd_writer_queued(passthrough->out) + fd_writer_queued(passthrough->errors);
}

static void on_drained(void *context)
{
	struct passthrough *passthrough = context;
	if (queued_output(passthrough) > 0)
		return;
	if (passthrough->result.ended)
		outcome_set(&passthrough->written, NULL);
	else
		stream_pause(passthrough->stream, false);
}

static void on_write_failed(void *context, const struct error *error)
{
	struct passthrough *passthrough = context;
	struct error failure = *error;
	error_wrap(&failure, "cannot pass the output on");
	outcome_set(&passthrough->result, &failure);
	outcome_set(&passthrough->written, &failure);
	if (error->kind == ERROR_CANCELLED)
		passthrough->invocation->interruption = SIGPIPE;
}

static void write_output(struct passthrough *passthrough, struct span bytes, bool is_stderr)
{
	fd_writer_write(is_stderr ? passthrough->errors : passthrough->out, bytes);
	if (queued_output(passthrough) > MAX_QUEUED_OUTPUT)
		stream_pause(passthrough->stream, true);
}

/* No more output will come, but what has come is still written. */
static void conclude(struct passthrough *passthrough, const struct error *error)
{
	struct query_filter *filter = passthrough->options.replay_filter;
	if (filter && !passthrough->result.ended) {
		buffer_truncate(&passthrough->filtered, 0);
		query_filter_flush(filter, &passthrough->filtered);
		write_output(passthrough, buffer_span(&passthrough->filtered), false);
	}
	outcome_set(&passthrough->result, error);
	if (passthrough->input)
		fd_reader_pause(passthrough->input);
	on_drained(passthrough);
}

void passthrough_leave(struct passthrough *passthrough, const struct error *error)
{
	conclude(passthrough, error);
	outcome_set(&passthrough->written, NULL);
}

static void on_output(void *context, const struct stream_output *output)
{
	struct passthrough *passthrough = context;
	if (passthrough->result.ended)
		return;
	struct query_filter *filter = passthrough->options.replay_filter;
	if (!filter) {
		write_output(passthrough, output->bytes, output->is_stderr);
		return;
	}
	unsigned cut = output->replayed ? CUT_QUERIES | CUT_ALERTS : CUT_NOTHING;
	if (!passthrough->options.stream.answers)
		cut |= CUT_QUERIES;
	buffer_truncate(&passthrough->filtered, 0);
	query_filter_write(filter, output->bytes, cut, &passthrough->filtered);
	write_output(passthrough, buffer_span(&passthrough->filtered), output->is_stderr);
}

static void on_gap(void *context, enum stream_gap gap)
{
	struct passthrough *passthrough = context;
	passthrough->lost_output = true;
	if (!passthrough->options.gaps_are_fatal)
		output_message("%s", stream_gap_text(gap));
}

static void on_notice(void *context, enum stream_notice notice)
{
	output_message("%s", stream_notice_text(notice));
}

static void on_exit_status(struct passthrough *passthrough, struct exit_status exit)
{
	struct error error;
	bool known = invocation_adopt_status(passthrough->invocation, exit, &error);
	conclude(passthrough, known ? NULL : &error);
}

static void tell_of_link(struct passthrough *passthrough, const struct stream_status *status)
{
	if (status->state == STREAM_LIVE && passthrough->told_of_drop) {
		passthrough->told_of_drop = false;
		output_remark("connected again");
	} else if (status->attempts >= ATTEMPTS_WORTH_TELLING && !passthrough->told_of_drop) {
		passthrough->told_of_drop = true;
		output_remark("%s; trying again", status->error.cause);
	}
}

static void on_status(void *context, const struct stream_status *status)
{
	struct passthrough *passthrough = context;
	if (passthrough->result.ended)
		return;
	/* Input that is read while the link is down would be refused, and lost. */
	if (passthrough->input && status->state != STREAM_LIVE)
		fd_reader_pause(passthrough->input);
	if (status->read_only && !passthrough->options.stream.read_only &&
	    passthrough->options.stream.job.kind == JOB_SESSION &&
	    !passthrough->told_of_read_only) {
		passthrough->told_of_read_only = true;
		output_message("this key or link may only watch: input is not sent");
	}
	if (status->writer[0] && !status->read_only && !passthrough->told_of_writer) {
		passthrough->told_of_writer = true;
		output_message("the program has ended; waiting for %s, which has its output open",
		               status->writer);
		output_message("to start a daemon, use exec -d, or redirect its output");
	}
	if (!stream_state_is_final(status->state))
		tell_of_link(passthrough, status);
	else if (status->state == STREAM_EXITED)
		on_exit_status(passthrough, status->exit);
	else if (status->state != STREAM_FINISHED)
		conclude(passthrough, &status->error);
	else if (passthrough->options.stream.until_now)
		conclude(passthrough, NULL);
	else
		on_exit_status(passthrough, (struct exit_status){.code = -1});
}

static void on_wants_input(void *context)
{
	struct passthrough *passthrough = context;
	if (passthrough->input && !passthrough->result.ended)
		fd_reader_resume(passthrough->input);
}

static void on_input(void *context, struct span bytes)
{
	struct passthrough *passthrough = context;
	stream_send(passthrough->stream, bytes);
	if (!stream_wants_input(passthrough->stream))
		fd_reader_pause(passthrough->input);
}

static void on_input_ended(void *context, const struct error *error)
{
	struct passthrough *passthrough = context;
	fd_reader_destroy(passthrough->input);
	passthrough->input = NULL;
	bool is_process = passthrough->options.stream.job.kind == JOB_PROCESS;
	if (error && is_process)
		conclude(passthrough, error); /* rather than pass a part off as the whole */
	else if (error)
		output_message("%s", error->cause);
	else if (is_process)
		stream_end_input(passthrough->stream);
}

static void release(void *context)
{
	struct passthrough *passthrough = context;
	stream_destroy(passthrough->stream);
	buffer_finish(&passthrough->filtered);
}

static const struct stream_callbacks job_callbacks = {
	.output = on_output,
	.gap = on_gap,
	.status = on_status,
	.notice = on_notice,
	.wants_input = on_wants_input,
};
static const struct fd_writer_callbacks writer_callbacks = {on_drained, on_write_failed};
static const struct fd_reader_callbacks reader_callbacks = {on_input, on_input_ended};

struct passthrough *passthrough_open(struct invocation *invocation,
                                     const struct passthrough_options *options)
{
	struct scope *scope = invocation->scope;
	struct passthrough *passthrough = scope_alloc(scope, sizeof(*passthrough));
	passthrough->invocation = invocation;
	passthrough->options = *options;
	passthrough->written.on_signal = options->on_signal;
	passthrough->written.signal_context = options->signal_context;
	passthrough->out = fd_writer_create(scope, STDOUT_FILENO, &writer_callbacks, passthrough);
	passthrough->errors =
		fd_writer_create(scope, STDERR_FILENO, &writer_callbacks, passthrough);
	if (options->piped_input) {
		passthrough->input =
			fd_reader_create(scope, STDIN_FILENO, &reader_callbacks, passthrough);
		fd_reader_pause(passthrough->input);
	}
	passthrough->stream =
		stream_open(invocation->client, &options->stream, &job_callbacks, passthrough);
	scope_on_destroy(scope, release, passthrough);
	return passthrough;
}

struct stream *passthrough_stream(const struct passthrough *passthrough)
{
	return passthrough->stream;
}

bool passthrough_await(struct passthrough *passthrough, struct error *error)
{
	struct invocation *invocation = passthrough->invocation;
	if (!outcome_await(&passthrough->written, invocation, error))
		return false;
	if (passthrough->result.error.kind != ERROR_NONE) {
		*error = passthrough->result.error;
		return false;
	}
	if (passthrough->lost_output && passthrough->options.gaps_are_fatal) {
		error_set(error, ERROR_REMOTE, "the endpoint dropped some of the output");
		return error_advise(error,
		                    "have the program write to a file, and copy that with cp");
	}
	return true;
}
