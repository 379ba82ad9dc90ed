/*
 * Running a command in the TUI, from its words to its result. Keys, the palette and the help screen
 * all come here, with a line such as "rename-session --target web/2 tests".
 *
 * A command takes its operands in order, with `run_ask` and its like. Where one was not given,
 * that opens a dialog and returns nothing, and the command returns too. The answer is added to the
 * operands, and the command is called again from the top, so it must change nothing until it has
 * all that it needs:
 *
 *	const char *name = run_ask(run, &(struct prompt_spec){"Its name"});
 *	if (name && !job_name_check(name, &error))
 *		run_fail(run, &error);
 *	else if (name)
 *		client_rename_job(client, run->scope, &run->subject, name, run_done,
 *		                  run_wait(run, NULL));
 *
 * The run is over once the command has returned, its dialogs have closed, and each `run_wait` has
 * had its `run_done`.
 */
#pragma once

#include "command/chain.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"

/* What must hold for a command to run. With a sandbox, job, terminal or pane, it takes --target. */
enum command_need {
	NEEDS_WRITING = 1 << 0,   /* the TUI is not read-only */
	NEEDS_WORKSPACE = 1 << 1, /* nor one bare pane */
	NEEDS_PANES = 1 << 2,     /* the tab has several */
	NEEDS_TABS = 1 << 3,      /* there are several */
	NEEDS_ENDPOINTS = 1 << 4, /* the stored ones can be changed */
	NEEDS_SANDBOX = 1 << 5,   /* the subject has one */
	NEEDS_JOB = 1 << 6,       /* the subject is one */
	NEEDS_TERMINAL = 1 << 7,  /* a view is attached to it */
	ACTS_ON_PANE = 1 << 8,    /* the pane that --target names gets the focus first */
	FITS_PROJECTS = 1 << 9,   /* it is harmless enough for a stranger's layout */
};

/* Where commands come from, if not from the keyboard. Any part may be zero. */
struct run_origin {
	/* Of `dunemux do`. */
	struct buffer *output; /* gets whole, printable lines */
	const char *folder;    /* that relative paths start in */

	/* Of a layout. */
	const struct start_request *home; /* starts the sessions that name no sandbox */
	bool confined;                    /* to that sandbox */
	struct strv names;                /* that its sessions have taken */
	struct strv started;              /* the ids of the sessions that it has started */
};

struct command_run {
	struct app *app;
	struct scope *scope; /* ends with the run */
	int variant;         /* of the command's row */
	struct arguments arguments;
	struct job_ref subject; /* what --target names, or else the subject of `app_subject_view` */
	/*
	 * The subject's view, if it has one, and only in the first call. But a view's own command,
	 * and one with NEEDS_TERMINAL, keeps it until `run_wait`, and is cancelled if it closes
	 * before.
	 */
	struct view *view;
	bool confirmed;            /* by --yes, or in `run_confirm` */
	struct run_origin *origin; /* may be NULL */
	bool awaited;              /* a caller or a further command goes on from its result */

	/* The command's to set. */
	void *state;       /* what it keeps from one call to the next */
	bool closes_panes; /* of the subject, after a `run_done` with no error */
};

/* `error` is NULL after success, and ERROR_CANCELLED if a dialog was dismissed. */
typedef void run_completion(void *context, const struct error *error);

/*
 * Runs the commands of a line, up to the first that fails. The user is told of any failure. `done`
 * may be NULL, and runs on a later turn of the loop. The command may settle the app, so views and
 * modals use `run_soon`.
 */
void run_line(struct app *app, struct scope *scope, const char *line, run_completion *done,
              void *context);
/* The same for a script. `origin` is borrowed until `done`. */
void run_line_from(struct app *app, struct scope *scope, const char *line,
                   struct run_origin *origin, run_completion *done, void *context);
/* Runs a chain that is not empty. It and `origin` are borrowed for the life of the app. */
void run_chain(struct app *app, const struct chain *chain, struct run_origin *origin);
void run_now(struct app *app, const char *line);
/* Runs a copy of the line once the input event in hand has been dealt with. */
void run_soon(struct app *app, const char *line);
/* Runs a row of the view's own table. Returns false, having done nothing, if that is NULL. */
bool run_in_view(struct view *view, const struct command *command);
/* The same for the row that the event is bound to. */
bool run_key(struct view *view, const struct command_table *table, const struct input_event *event);
/* Why it cannot run now, in a few words; NULL if it can. */
const char *command_obstacle(struct app *app, const struct command *command);

/* The rest is for commands. The next operand, or NULL if it was not given. */
const char *run_operand(struct command_run *run);
/* The same, asking for it if it was not. */
const char *run_ask(struct command_run *run, const struct prompt_spec *prompt);
/* The same, as the index of one of `count` things numbered from 1. -1 if it asks or refuses. */
int run_ask_index(struct command_run *run, const struct prompt_spec *prompt, const char *noun,
                  size_t count);
/* The same, as the index of the item with that word. -1 if it asks, or if no item has the word. */
int run_choose(struct command_run *run, const struct menu_spec *menu);
bool run_confirm(struct command_run *run, const struct confirm_spec *question);

/*
 * For a check that takes time, made while `next` asks for the next operand: closes that, and asks
 * again for the one before, with the error. If that one was given and not typed, the run fails.
 */
void run_ask_again(struct modal *next, const struct error *error);

/* Lists a view's keys, and runs the one that is chosen. */
void run_choose_key(struct command_run *run, const char *title, const struct command_table *table);
/* A whole command, for a view's table. */
void run_close_view(struct command_run *run);

/* For any other dialog. The run lasts as long as it does. */
NEVER_NULL struct modal *run_open(struct command_run *run, struct dialog *dialog,
                                  modal_accepted *accepted);
/* A box that says what is being waited for. Dismissing it cancels what runs in its scope. */
NEVER_NULL struct modal *run_open_waiting(struct command_run *run, const char *title,
                                          const char *message);
/* Returns the context for one `run_done`. `success` is the notice to show then, or NULL. */
void *run_wait(struct command_run *run, const char *success);
/* A `backend_done`. The run may end in it, and its scope with it. */
void run_done(void *context, const struct error *error);

/* The result is a failure. It shows in the prompt that was just answered, or else as a notice. */
void run_fail(struct command_run *run, const struct error *error);
/* The same for a request that makes no sense now, which is a mere warning. */
void run_refuse(struct command_run *run, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns the state. If there is none yet, a copy of `value` becomes it. */
NEVER_NULL void *run_keep(struct command_run *run, const void *value, size_t size);
/* Text that goes with the run. */
NEVER_NULL const char *run_format(struct command_run *run, const char *format, ...)
	PRINTF_LIKE(2, 3);
/* Where the programs and relative paths of a script's command start; NULL for our own folder. */
const char *run_folder(const struct command_run *run);
/*
 * The operand that was just taken, as a path of this machine: with "~" expanded and, unless a
 * prompt asked for it, from `run_folder`. It goes with the run.
 */
NEVER_NULL const char *run_local_path(struct command_run *run, const char *operand);
/* The endpoint of that name, or with NULL the default one. NULL after `run_fail`. */
struct backend *run_endpoint(struct command_run *run, const char *name);
