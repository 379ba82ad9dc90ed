/* Piping what a session prints, from now on, to the stdin of a program on this machine. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/host.h"
#include "base/words.h"
#include "client/stream/stream.h"
#include "loop/child.h"
#include "loop/fd_io.h"
#include "loop/loop.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"

extern const struct feature pipe_feature;

enum {
	MOST_PIPES = 16,
	QUEUE_LIMIT = 1 << 20, /* past this, the session's output waits for the program */
	LEAVING_MS = 2000,     /* for programs to read the rest, when the TUI closes */
};

/* It lasts until its program has ended. */
struct pane_pipe {
	struct list link;
	struct app *app;
	struct scope *scope;
	struct job_ref job;
	const char *program;
	struct stream *stream;    /* NULL once no more output is wanted */
	struct fd_writer *writer; /* NULL once the program's input is closed */
	bool began;               /* what the session had printed before is past */
};

static struct pane_pipe *find(const struct app *app, const struct job_ref *job)
{
	struct list *pipes = app_state(app, &pipe_feature);
	LIST_FOR_EACH (struct pane_pipe, piped, pipes, link) {
		if (piped->stream && job_ref_equals(&piped->job, job))
			return piped;
	}
	return NULL;
}

static void close_stream(struct pane_pipe *piped)
{
	if (piped->stream)
		stream_destroy(piped->stream);
	piped->stream = NULL;
}

static void on_drained(void *context)
{
	struct pane_pipe *piped = context;
	if (piped->stream) {
		stream_pause(piped->stream, false);
		return;
	}
	fd_writer_destroy(piped->writer);
	piped->writer = NULL;
}

/* The program gets what is queued, and then the end of its input. */
static void stop(struct pane_pipe *piped)
{
	close_stream(piped);
	if (piped->writer && fd_writer_queued(piped->writer) == 0)
		on_drained(piped);
	app_redraw(piped->app);
}

static void on_write_failed(void *context, const struct error *error)
{
	close_stream(context);
	on_drained(context);
}

static void on_output(void *context, const struct stream_output *output)
{
	struct pane_pipe *piped = context;
	if (output->replayed && !piped->began)
		return;
	fd_writer_write(piped->writer, output->bytes);
	if (fd_writer_queued(piped->writer) > QUEUE_LIMIT)
		stream_pause(piped->stream, true);
}

static void on_gap(void *context, enum stream_gap gap)
{
	struct pane_pipe *piped = context;
	if (piped->began)
		notice_show(piped->app, TONE_DANGER, "The pipe to %s: %s", piped->program,
		            stream_gap_text(gap));
}

static void on_status(void *context, const struct stream_status *status)
{
	struct pane_pipe *piped = context;
	if (status->caught_up && !piped->began) {
		piped->began = true;
		notice_show(piped->app, TONE_GOOD, "Piping %s to %s",
		            subject_text(piped->app, &piped->job).text, piped->program);
	}
	if (status->state >= STREAM_DENIED)
		notice_error(piped->app, &status->error);
	if (stream_state_is_final(status->state))
		stop(piped);
}

static void on_program_ended(void *context, const struct error *error,
                             const struct child_result *result)
{
	struct pane_pipe *piped = context;
	if (error)
		notice_error(piped->app, error);
	else
		notice_show(piped->app, result->exit_code ? TONE_DANGER : TONE_PLAIN,
		            "The pipe has closed: %s ended with status %d", piped->program,
		            result->exit_code);
	scope_destroy(piped->scope);
}

static void release(void *context)
{
	struct pane_pipe *piped = context;
	close_stream(piped);
	list_remove(&piped->link);
}

static void open_pipe(struct command_run *run, const char *const *argv, const int ends[2])
{
	static const struct fd_writer_callbacks writer_callbacks = {on_drained, on_write_failed};
	static const struct stream_callbacks stream_callbacks = {on_output, on_gap,
	                                                         .status = on_status};
	struct scope *scope = scope_create(app_scope(run->app));
	struct pane_pipe *piped = scope_alloc(scope, sizeof(*piped));
	*piped = (struct pane_pipe){.app = run->app,
	                            .scope = scope,
	                            .job = run->subject,
	                            .program = scope_strdup(scope, argv[0])};
	list_append(app_state(run->app, &pipe_feature), &piped->link);
	scope_on_destroy(scope, release, piped);
	piped->writer = fd_writer_create(scope, ends[1], &writer_callbacks, piped);
	struct child_request request = {argv, .directory = run_folder(run), .streams = CHILD_SILENT,
	                                .input_fd = &ends[0]};
	child_run(scope, &request, on_program_ended, piped);
	struct stream_options options = {run->subject, .read_only = true, .raw = true};
	piped->stream = stream_open(app_client(run->app), &options, &stream_callbacks, piped);
}

static void start_pipe(struct command_run *run, const char *const *argv)
{
	int ends[2];
	if (list_count(app_state(run->app, &pipe_feature)) == MOST_PIPES) {
		run_refuse(run, "There are %d pipes already: stop one of them first.", MOST_PIPES);
	} else if (host_pipe(ends, 0) != 0) {
		struct error error;
		error_set_errno(&error, errno, "cannot make a pipe");
		run_fail(run, &error);
	} else {
		open_pipe(run, argv, ends);
		close(ends[0]);
		close(ends[1]);
	}
}

static void ask_for_program(struct command_run *run)
{
	const char *line = run_ask(
		run, &(struct prompt_spec){
			     "Pipe the output",
			     "To which program on this machine? For example: tee build.log"});
	struct strv argv = {0};
	if (line && words_split(span_of(line), &argv) && argv.count > 0)
		start_pipe(run, strv_items(&argv));
	else if (line)
		run_refuse(run, "Name a program, and close every quote.");
	strv_finish(&argv);
}

static void toggle(struct command_run *run)
{
	struct pane_pipe *piped = find(run->app, &run->subject);
	if (piped)
		stop(piped);
	else if (run->arguments.argv)
		start_pipe(run, run->arguments.argv);
	else
		ask_for_program(run);
}

static void describe(const struct view *view, struct status_text *out)
{
	const struct pane_pipe *piped = find(view->app, &view->subject);
	out->style = app_theme(view->app)->warning;
	if (piped)
		snprintf(out->text, sizeof(out->text), "piped");
}

static void give_up(void *context)
{
	struct pane_pipe *piped = context;
	scope_destroy(piped->scope);
}

static void leaving(struct app *app)
{
	struct list *pipes = app_state(app, &pipe_feature);
	LIST_FOR_EACH (struct pane_pipe, piped, pipes, link) {
		stop(piped);
		app_delay_exit(app, piped->scope);
		loop_timer_start(loop_timer_create(piped->scope, give_up, piped), LEAVING_MS);
	}
}

static void start(struct app *app)
{
	list_init(app_state(app, &pipe_feature));
}

static const struct command commands[] = {
	{"pipe-pane", NULL, "Pipe the output to a program here, or stop", toggle, 0, NEEDS_JOB,
         .takes_argv = true},
};

static const struct command_table table = {"Sessions", commands, COUNT_OF(commands)};

const struct feature pipe_feature = {
	.tables = {&table},
	.status = {{"pipe", describe}},
	.state_size = sizeof(struct list),
	.start = start,
	.leaving = leaving,
};
