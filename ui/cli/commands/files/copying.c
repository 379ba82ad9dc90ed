#include "cli/commands/files/copying.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "backend/sandboxes.h"
#include "base/units.h"
#include "base/width.h"
#include "cli/output.h"

struct copy_command {
	struct invocation *invocation;
	struct transfer_queue *queue;
	struct outcome outcome;
	size_t count;
	size_t ended;
	size_t failed;
	struct error failure; /* the latest; those before it have been printed */
	int signal;
	bool shows_progress;
	bool line_open;
};

static void on_awake(void *context, const struct error *error, const struct sandbox *sandbox)
{
	if (!error && sandbox->notice)
		output_message("sandbox %s %s", sandbox->name, sandbox->notice);
	outcome_set(context, error);
}

/* A failure is left to the copy, which meets it too and says more. */
static void on_found(void *context, const struct error *error, const struct sandbox *sandbox)
{
	if (!error && sandbox->state == SANDBOX_STOPPED && sandbox->notice)
		output_message("sandbox %s: %s", sandbox->name, sandbox->notice);
	outcome_set(context, NULL);
}

/* So that the user hears of a sandbox that starts without its files, or from an old snapshot. */
static bool wake(struct invocation *invocation, const struct place *place, struct error *error)
{
	struct outcome outcome = {0};
	if (!backend_can(place->backend, CAN_KEEP_FILES))
		backend_wake_sandbox(place->backend, invocation->scope, place->sandbox, on_awake,
		                     &outcome);
	else if (backend_can(place->backend, CAN_SNAPSHOT))
		backend_find_sandbox(place->backend, invocation->scope, place->sandbox, on_found,
		                     &outcome);
	else
		return true;
	return outcome_await(&outcome, invocation, error);
}

bool copying_find_sandbox(struct invocation *invocation, const char *text, const char *path,
                          struct place *place, struct error *error)
{
	struct sandbox_ref sandbox;
	place->backend = lookup_backend(invocation, text, &sandbox, error);
	if (!place->backend)
		return false;
	place->sandbox = scope_strdup(invocation->scope, sandbox.name);
	place->path = path;
	return wake(invocation, place, error);
}

struct place copying_local_place(const char *path)
{
	return (struct place){.path = strcmp(path, "-") == 0 ? NULL : path};
}

bool copying_check_tar_stream(const struct place *place, int fd, struct error *error)
{
	if (place->backend || place->path || !isatty(fd))
		return true;
	error_set(error, ERROR_USAGE, "\"-\" stands for a tar here, and standard %s is a terminal",
	          fd == STDIN_FILENO ? "input" : "output");
	return error_advise(error, "use a pipe or a file");
}

static void release_patterns(void *patterns)
{
	strv_finish(patterns);
}

struct transfer_options copying_filter_options(struct invocation *invocation)
{
	struct strv *patterns = scope_alloc(invocation->scope, sizeof(*patterns));
	scope_on_destroy(invocation->scope, release_patterns, patterns);
	arguments_values(invocation->arguments, "exclude", patterns);
	return (struct transfer_options){
		.excludes = strv_items(patterns),
		.gitignore = arguments_has(invocation->arguments, "gitignore"),
	};
}

static void erase_line(struct copy_command *copying)
{
	if (copying->line_open) {
		fputs("\r\033[K", stderr);
		fflush(stderr);
	}
	copying->line_open = false;
}

static void describe_progress(const struct transfer_status *status, struct buffer *text)
{
	if (status->total_known && status->total_bytes > 0)
		buffer_printf(
			text, "  %3d%%  %s of %s",
			(int)(100.0 * (double)status->done_bytes / (double)status->total_bytes),
			format_size(status->done_bytes).text,
			format_size(status->total_bytes).text);
	else if (status->done_bytes > 0)
		buffer_printf(text, "  %s", format_size(status->done_bytes).text);
	if (status->reconnecting)
		buffer_append_text(text, "  reconnecting");
	else if (status->bytes_per_second > 0)
		buffer_printf(text, "  %s/s", format_size(status->bytes_per_second).text);
	if (!status->reconnecting && status->remaining_ms > 0)
		buffer_printf(text, "  %s left", format_duration(status->remaining_ms).text);
}

/* A line that wrapped could not be erased, so it is cut to fit; the name gives way first. */
static void show_progress(struct copy_command *copying, const struct transfer_status *status)
{
	enum {
		USUAL_COLS = 80,
		NAME_MIN_COLS = 12
	};
	struct winsize size = {0};
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	int room = (size.ws_col > 0 ? size.ws_col : USUAL_COLS) - 1;

	struct buffer figures = {0}, line = {0};
	describe_progress(status, &figures);
	int name_room = room - (int)figures.length;
	buffer_append_span(&line, text_head(span_of(status->name),
	                                    name_room > NAME_MIN_COLS ? name_room : NAME_MIN_COLS));
	buffer_append_span(&line, buffer_span(&figures));
	struct span shown = text_head(buffer_span(&line), room);
	fprintf(stderr, "\r%.*s\033[K", (int)shown.length, shown.data);
	fflush(stderr);
	copying->line_open = true;
	buffer_finish(&figures);
	buffer_finish(&line);
}

static void report_success(const struct transfer_status *status)
{
	struct short_text size = format_size(status->done_bytes);
	if (status->unchanged_files > 0)
		output_remark("%s: %zu copied (%s), %zu unchanged", status->name,
		              status->done_files, size.text, status->unchanged_files);
	else if (status->done_files != 1)
		output_remark("%s: %zu files, %s", status->name, status->done_files, size.text);
	else
		output_remark("%s: %s", status->name, size.text);
}

static void report_end(struct copy_command *copying, const struct transfer_status *status)
{
	erase_line(copying);
	/* What is wrong with the destination is wrong for every source, and is said once. */
	if (status->state == TRANSFER_FAILED && copying->failed++ > 0 &&
	    strcmp(copying->failure.cause, status->error.cause) != 0)
		output_error(&copying->failure);
	for (size_t i = 0; i < status->omissions->count; i++)
		output_message("not copied: %s", status->omissions->items[i]);
	if (status->state == TRANSFER_FAILED)
		copying->failure = status->error;
	else if (status->state == TRANSFER_DONE && copying->shows_progress)
		report_success(status);
	if (++copying->ended == copying->count)
		outcome_set(&copying->outcome, copying->failed > 0 ? &copying->failure : NULL);
}

static const struct transfer_status *oldest_running(const struct transfer_queue *queue)
{
	for (size_t i = 0; i < transfer_queue_count(queue); i++) {
		if (transfer_queue_at(queue, i)->state == TRANSFER_RUNNING)
			return transfer_queue_at(queue, i);
	}
	return NULL;
}

static void on_transfer(void *context, const struct transfer_status *status)
{
	struct copy_command *copying = context;
	if (status->state != TRANSFER_WAITING && status->state != TRANSFER_RUNNING)
		report_end(copying, status);
	else if (copying->shows_progress && status == oldest_running(copying->queue))
		show_progress(copying, status);
}

/* The first signal waits for temporary files to go. The second does not. */
static void on_signal(void *context, int number)
{
	struct copy_command *copying = context;
	if (copying->signal)
		copying->invocation->interruption = number;
	copying->signal = number;
	for (size_t i = 0; i < transfer_queue_count(copying->queue); i++)
		transfer_queue_cancel(copying->queue, transfer_queue_at(copying->queue, i)->id);
}

bool copying_run(struct invocation *invocation, const struct place *sources, size_t count,
                 const struct place *destination, const struct transfer_options *options,
                 struct error *error)
{
	bool writes_to_terminal =
		!destination->backend && !destination->path && isatty(STDOUT_FILENO);
	bool reads_from_terminal = !sources->backend && !sources->path && isatty(STDIN_FILENO);
	struct copy_command copying = {
		.invocation = invocation,
		.outcome = {.on_signal = on_signal, .signal_context = &copying},
		.count = count,
		.shows_progress =
			isatty(STDERR_FILENO) && !writes_to_terminal && !reads_from_terminal,
	};
	copying.queue = transfer_queue_create(invocation->loop, on_transfer, &copying);
	for (size_t i = 0; i < count; i++)
		transfer_queue_add(copying.queue, &sources[i], destination, options);
	bool copied = outcome_await(&copying.outcome, invocation, error);
	erase_line(&copying);
	transfer_queue_destroy(copying.queue);

	if (!copying.signal)
		return copied;
	invocation->interruption = copying.signal;
	return error_set(error, ERROR_CANCELLED, "interrupted");
}
