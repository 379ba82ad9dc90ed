#include "rig.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/paths.h"
#include "client/core/client.h"

enum {
	FRAME_WAIT_MS = 20,
	OPEN_FOLDERS = 8,
};

int rig_create(void **state)
{
	struct rig *rig = xcalloc(1, sizeof(*rig));
	rig->folder = xstrdup("/tmp/dunemux-screen-XXXXXX");
	assert_non_null(mkdtemp(rig->folder));
	setenv("XDG_STATE_HOME", rig->folder, 1);
	setenv("XDG_RUNTIME_DIR", rig->folder, 1);
	setenv("XDG_CONFIG_HOME", rig->folder, 1);
	rig->loop = loop_create_manual();
	rig->client = client_create(rig->loop, config_load(NULL));
	rig->local = fake_backend_create(rig->loop, "local", FAKE_LOCAL);
	rig->prod = fake_backend_create(rig->loop, "prod", FAKE_BRIDGE);
	client_add_endpoint(rig->client, rig->local->backend);
	client_add_endpoint(rig->client, rig->prod->backend);
	*state = rig;
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

int rig_destroy(void **state)
{
	struct rig *rig = *state;
	if (rig->app)
		kill_tui(rig);
	client_destroy(rig->client);
	loop_destroy(rig->loop);
	nftw(rig->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	buffer_finish(&rig->summary);
	free(rig->folder);
	free(rig->screen);
	free(rig);
	return 0;
}

void open_tui(struct rig *rig, struct tui_options options)
{
	options.client = rig->client;
	/* So that the usual 80 columns show every part of the screen. */
	client_config(rig->client)->sidebar_from = 80;
	rig->app = tui_open(&options, &rig->error);
	wait_ms(rig, FRAME_WAIT_MS);
}

struct job_ref ref_of(const struct fake_job *job)
{
	struct sandbox_ref sandbox =
		sandbox_ref_make(backend_name(job->fake->backend), job->sandbox->sandbox.name);
	return job_ref_make(&sandbox, job->job.kind, job->job.id);
}

struct fake_job *open_session(struct rig *rig, const char *name)
{
	struct fake_job *job = fake_add_job(rig->local, "web", JOB_SESSION, name);
	struct job_ref ref = ref_of(job);
	open_tui(rig, (struct tui_options){.attach = &ref});
	return job;
}

bool close_tui(struct rig *rig)
{
	buffer_truncate(&rig->summary, 0);
	bool succeeded = tui_conclude(rig->app, &rig->summary, &rig->error);
	kill_tui(rig);
	return succeeded;
}

void kill_tui(struct rig *rig)
{
	app_destroy(rig->app);
	rig->app = NULL;
	loop_settle(rig->loop);
}

void write_file(struct rig *rig, const char *name, const char *text)
{
	char *path = path_join(rig->folder, name);
	char *directory = path_dirname(path);
	assert_true(directory_create(directory, 0700, &rig->error));
	assert_true(file_replace(path, span_of(text), 0600, &rig->error));
	free(directory);
	free(path);
}

void write_config(struct rig *rig, const char *text)
{
	write_file(rig, "dunemux/config", text);
	if (!rig->app)
		client_replace_config(rig->client, config_load(NULL));
}

void wait_ms(struct rig *rig, uint64_t milliseconds)
{
	loop_advance(rig->loop, milliseconds);
}

void send_event(struct rig *rig, struct input_event event)
{
	app_tty(rig->app)->callbacks->input(app_tty(rig->app)->context, &event);
}

void press(struct rig *rig, const char *keys)
{
	char *names = xstrdup(keys);
	char *rest = NULL;
	for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
		struct input_event event = {.kind = INPUT_KEY};
		assert_true(key_parse(name, &event.key));
		send_event(rig, event);
		wait_ms(rig, FRAME_WAIT_MS);
	}
	free(names);
}

void type(struct rig *rig, const char *text)
{
	for (; *text; text++)
		send_event(rig,
		           (struct input_event){.kind = INPUT_KEY, .key.code = (uint8_t)*text});
	wait_ms(rig, FRAME_WAIT_MS);
}

void paste(struct rig *rig, struct span text)
{
	send_event(rig, (struct input_event){.kind = INPUT_PASTE_BEGIN});
	for (; text.length > 0; text = span_after(text, BUFSIZ))
		send_event(rig, (struct input_event){INPUT_PASTE_TEXT, span_first(text, BUFSIZ)});
	send_event(rig, (struct input_event){.kind = INPUT_PASTE_END});
	wait_ms(rig, FRAME_WAIT_MS);
}

void mouse(struct rig *rig, enum mouse_action action, enum mouse_button button, int col, int row)
{
	struct mouse event = {.action = action, .button = button, .row = row, .col = col};
	send_event(rig, (struct input_event){INPUT_MOUSE, .mouse = event, .clicks = 1});
	wait_ms(rig, FRAME_WAIT_MS);
}

void click(struct rig *rig, int col, int row)
{
	mouse(rig, MOUSE_PRESSED, MOUSE_LEFT, col, row);
	mouse(rig, MOUSE_RELEASED, MOUSE_LEFT, col, row);
}

void drag(struct rig *rig, int col, int row, int to_col, int to_row)
{
	mouse(rig, MOUSE_PRESSED, MOUSE_LEFT, col, row);
	mouse(rig, MOUSE_MOVED, MOUSE_LEFT, to_col, to_row);
	mouse(rig, MOUSE_RELEASED, MOUSE_LEFT, to_col, to_row);
}

void resize(struct rig *rig, int cols, int rows)
{
	struct tty *tty = app_tty(rig->app);
	canvas_resize(tty->canvas, cols, rows);
	tty->callbacks->resized(tty->context);
	wait_ms(rig, FRAME_WAIT_MS);
}

void print(struct rig *rig, struct fake_job *job, const char *text)
{
	fake_print(job, text);
	wait_ms(rig, FRAME_WAIT_MS);
}

const char *screen(struct rig *rig)
{
	free(rig->screen);
	rig->screen = canvas_dump(app_tty(rig->app)->canvas);
	return rig->screen;
}

struct position locate(struct rig *rig, const char *text)
{
	assert_shows(rig, text);
	const char *found = strstr(rig->screen, text);
	struct position position = {0};
	const char *line = rig->screen;
	for (const char *end; (end = memchr(line, '\n', (size_t)(found - line))); line = end + 1)
		position.line++;
	position.col = drawn_span_width((struct span){line, (size_t)(found - line)});
	return position;
}

void click_on(struct rig *rig, const char *text)
{
	struct position position = locate(rig, text);
	click(rig, position.col, (int)position.line);
}

struct fake_job *focused_job(struct rig *rig)
{
	const struct job_ref *subject = &workspace_focused(app_workspace(rig->app))->subject;
	struct fake_backend *fake =
		text_equals(subject->sandbox.endpoint, "local") ? rig->local : rig->prod;
	LIST_FOR_EACH (struct fake_job, job, &fake->jobs, link) {
		if (text_equals(job->job.id, subject->id))
			return job;
	}
	fail_msg("the focused pane shows no session:\n%s", screen(rig));
	abort();
}

void check_text(const char *whole, const char *part, bool wanted, const char *file, int line)
{
	if ((strstr(whole, part) != NULL) == wanted)
		return;
	fprintf(stderr, "\"%s\" should %sbe in:\n%s", part, wanted ? "" : "not ", whole);
	_fail(file, line);
}
