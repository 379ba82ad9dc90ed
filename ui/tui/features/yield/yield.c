#include "tui/features/yield/yield.h"

#include "backend/inspect.h"
#include "client/attachment/attachment.h"
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "loop/loop.h"
#include "tui/core/job_text.h"
#include "tui/core/run.h"

extern const struct feature yield_feature;

enum {
	HAND_BACK_MS = 2000,
	/* A program sets its modes one by one. */
	SETTLE_MS = 50,
	MOST_ANCESTORS = 64,
};

/* The last key that a program was given. */
struct yielded_key {
	struct job_ref job;
	struct key key;
	uint64_t until_ms; /* 0 once it has been handed back, or other keys have followed it */
};

/*
 * A session is named after the command that its shell runs, which is git for the vim of `git
 * commit`. So its processes are looked at whenever a full-screen program may have come or gone.
 */
struct inner_program {
	struct job_ref job;
	unsigned modes; /* see full_screen_modes */
	int first_pid;
	struct scope *looking;
	bool is_listed; /* in `yield-to` */
};

struct yielding {
	struct yielded_key yielded;
	struct inner_program inner;
};

static struct yielding *state_of(struct app *app)
{
	return app_state(app, &yield_feature);
}

static bool descends_from(const struct process_list *list, const struct process_info *process,
                          int pid)
{
	for (int step = 0; process && process->pid != pid && step < MOST_ANCESTORS; step++)
		process = process_list_find(list, process->parent);
	return process && process->pid == pid;
}

static void on_processes(void *app, const struct error *error, const struct process_list *list)
{
	struct inner_program *inner = &state_of(app)->inner;
	const struct strv *names = &client_config(app_client(app))->yield_to.words;
	for (size_t i = 0; !error && i < list->process_count; i++) {
		const struct process_info *process = &list->processes[i];
		inner->is_listed |= !strchr("TZ", process->state) &&
		                    strv_contains(names, process->name) &&
		                    descends_from(list, process, inner->first_pid);
	}
}

static void list_processes(void *app)
{
	const struct inner_program *inner = &state_of(app)->inner;
	const struct sandbox_ref *sandbox = &inner->job.sandbox;
	struct backend *backend =
		client_endpoint(app_client(app), sandbox->endpoint, &(struct error){0});
	if (backend)
		backend_list_processes(backend, inner->looking, sandbox->name,
		                       PROCESS_LIST_EVERYTHING, on_processes, app);
}

/* 0 on the main screen. Otherwise it mostly differs from one program to the next. */
static unsigned full_screen_modes(const struct view *view)
{
	const struct terminal_modes *modes = terminal_modes(attachment_terminal(view->attachment));
	return !modes->alternate_screen
	               ? 0
	               : 1 | modes->application_cursor << 1 | modes->bracketed_paste << 2 |
	                         (unsigned)modes->mouse_tracking << 3;
}

/* The session whose program may be given keys; or NULL. */
static const struct job *find_session(struct app *app, const struct view *view)
{
	const struct job *job = inventory_find_job(app_inventory(app), &view->subject);
	return view->attachment && !view->above && job && !job->exited ? job : NULL;
}

static bool is_named_in_config(struct app *app, const struct job *job)
{
	return strv_contains(&client_config(app_client(app))->yield_to.words,
	                     job_program(job).text);
}

static void follow_screen(struct app *app, struct area screen)
{
	struct inner_program *inner = &state_of(app)->inner;
	const struct view *view = app_subject_view(app);
	if (client_config(app_client(app))->yield.words.count == 0)
		return;
	const struct job *job = find_session(app, view);
	/* Where the link is down, a look might wake the sandbox. */
	bool is_live = job && view_stream_status(view)->state == STREAM_LIVE;
	unsigned modes = is_live && !is_named_in_config(app, job) ? full_screen_modes(view) : 0;
	if (modes == inner->modes && job_ref_equals(&view->subject, &inner->job))
		return;
	scope_destroy(inner->looking);
	*inner = (struct inner_program){view->subject, modes};
	if (modes == 0)
		return;
	inner->first_pid = job->pid;
	inner->looking = scope_create(app_scope(app));
	loop_timer_start(loop_timer_create(inner->looking, list_processes, app), SETTLE_MS);
}

static bool is_listed(const struct strv *names, struct key key)
{
	for (size_t i = 0; i < names->count; i++) {
		struct key listed;
		if (key_parse(names->items[i], &listed) &&
		    (key_equals(listed, key) || key_equals(listed, key_fallback(key))))
			return true;
	}
	return false;
}

bool yield_offer(struct app *app, struct key key)
{
	const struct config *config = client_config(app_client(app));
	const struct view *view = app_subject_view(app);
	const struct job *job = find_session(app, view);
	const struct inner_program *inner = &state_of(app)->inner;
	if (!is_listed(&config->yield.words, key) || !job ||
	    !(is_named_in_config(app, job) ||
	      (inner->is_listed && job_ref_equals(&view->subject, &inner->job))))
		return false;
	struct yielded_key *yielded = &state_of(app)->yielded;
	*yielded = (struct yielded_key){view->subject, key, app_now(app) + HAND_BACK_MS};
	return true;
}

static void run_command(void *app)
{
	const struct yielded_key *yielded = &state_of(app)->yielded;
	const struct command *command = keymap_find(app_keymap(app), &keys_direct, yielded->key);
	if (command && !modal_top(app))
		run_now(app, command->name);
}

bool yield_take_back(struct view *view)
{
	struct app *app = view->app;
	struct yielded_key *yielded = &state_of(app)->yielded;
	if (app_now(app) >= yielded->until_ms || view != app_subject_view(app) ||
	    !job_ref_equals(&view->subject, &yielded->job))
		return false;
	yielded->until_ms = 0;
	loop_defer(app_scope(app), run_command, app);
	return true;
}

/* A bell after some other key is that key's. */
static void on_key(struct app *app, struct key key, bool is_command)
{
	struct yielded_key *yielded = &state_of(app)->yielded;
	if (!key_equals(key, yielded->key))
		yielded->until_ms = 0;
}

const struct feature yield_feature = {
	.state_size = sizeof(struct yielding), .draw = follow_screen, .key_pressed = on_key};
