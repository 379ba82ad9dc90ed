/* Pasting the clipboard's picture: it is uploaded as a file, whose path is typed. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "loop/child.h"
#include "loop/work.h"
#include "tty/capabilities.h"
#include "tui/features/files/draft.h"
#include "tui/features/files/files_private.h"

/* The first that has its variable is used. Each prints a PNG file, or fails. */
static const struct {
	const char *needs;
	const char *advice; /* if it is not installed */
	const char *argv[8];
} tools[] = {
	{"WAYLAND_DISPLAY", "install wl-paste", {"wl-paste", "--type", "image/png"}},
	{"DISPLAY",
         "install xclip",
         {"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}},
	{NULL,
         "with no desktop, as over ssh, use upload; on macOS, install pngpaste",
         {"pngpaste", "-"}},
};

struct picture_paste {
	struct command_run *run;
	const char *advice;
	struct place file;
	struct editor_draft *draft; /* for its private folder */
};

struct save_job {
	char *path;
	struct buffer bytes;
	int failure; /* an errno */
};

static void on_uploaded(void *context, const struct error *error)
{
	struct picture_paste *paste = context;
	struct strv paths = {0};
	strv_push(&paths, paste->file.path);
	if (!error)
		files_type_paths(paste->run->app, &paste->run->subject, &paths);
	strv_finish(&paths);
	run_done(paste->run, error);
}

static void save(void *context, const struct work *work)
{
	struct save_job *job = context;
	int fd = open(job->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	job->failure = fd >= 0 && write_all(fd, buffer_span(&job->bytes)) ? 0 : errno;
	if (fd >= 0)
		close(fd);
}

static void on_saved(void *context, void *finished)
{
	struct picture_paste *paste = context;
	const struct save_job *job = finished;
	struct error error;
	if (job->failure) {
		error_set_errno(&error, job->failure, "cannot write %s", job->path);
		run_done(paste->run, &error);
		return;
	}
	files_transfer(paste->run->app, paste->run->scope,
	               &(struct place){.path = paste->draft->snapshot}, &paste->file, NULL,
	               on_uploaded, paste);
}

static void release_job(void *context)
{
	struct save_job *job = context;
	buffer_finish(&job->bytes);
	free(job->path);
	free(job);
}

static void on_clipboard(void *context, const struct error *error,
                         const struct child_result *result)
{
	static const struct work_type type = {save, on_saved, release_job};
	struct picture_paste *paste = context;
	struct error problem;
	if (error && error->kind == ERROR_NOT_FOUND) {
		error_set(&problem, ERROR_UNSUPPORTED, "this machine's clipboard cannot be read");
		error_advise(&problem, "%s", paste->advice);
		error = &problem;
	} else if (!error && (result->exit_code || !span_starts_with(result->output, "\x89PNG"))) {
		error_set(&problem, ERROR_NOT_FOUND, "the clipboard holds no picture");
		error = &problem;
	}
	if (error) {
		run_done(paste->run, error);
		return;
	}
	struct save_job *job = xcalloc(1, sizeof(*job));
	job->path = xstrdup(paste->draft->snapshot);
	buffer_append_span(&job->bytes, result->output);
	work_start(paste->run->scope, &type, job, paste);
}

static void on_folder_ready(void *context, const struct error *error)
{
	struct picture_paste *paste = context;
	if (error) {
		run_done(paste->run, error);
		return;
	}
	size_t i = 0;
	while (tools[i].needs && !environment_has(tools[i].needs))
		i++;
	paste->advice = tools[i].advice;
	child_run(paste->run->scope,
	          &(struct child_request){.argv = tools[i].argv, .output_limit = DRAFT_MAX_SIZE},
	          on_clipboard, paste);
}

static void ignore_saves(void *context)
{
}

void paste_picture(struct command_run *run)
{
	struct place folder;
	if (run->subject.kind != JOB_SESSION) {
		run_refuse(run, "A process takes no input");
		return;
	}
	if (!place_of_view(run->app, &run->subject.sandbox, run->view, &folder))
		return;
	char suffix[9];
	random_hex(suffix, sizeof(suffix));
	const char *name = run_format(run, "pasted-%s.png", suffix);
	struct picture_paste *paste = scope_alloc(run->scope, sizeof(*paste));
	paste->run = run;
	paste->file = place_within(run->scope, &folder, name);
	run_wait(run, NULL);
	paste->draft = draft_create(run->scope, name, on_folder_ready, ignore_saves, paste);
}
