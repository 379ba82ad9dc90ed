/* What the files of this feature share. */
#pragma once

#include "client/transfer/queue.h"
#include "loop/loop.h"
#include "tui/core/run.h"
#include "tui/features/files/files.h"

struct files {
	struct transfer_queue *queue;
	struct list followers;
	struct view *browser; /* NULL unless it is open */
	char *local_folder;   /* where the browser last was on this machine; or NULL */
	struct list edits;    /* the files in an editor, oldest first */
};

extern const struct command_table browser_keys, queue_keys;

struct files *files_of(const struct app *app);

/* `error` is NULL if it arrived. It may destroy the scope. */
typedef void transfer_ended(void *context, const struct error *error);

/* Adds a transfer to the queue, where it goes on even if the scope does not. */
void files_transfer(struct app *app, struct scope *scope, const struct place *source,
                    const struct place *destination, const struct transfer_options *options,
                    transfer_ended *ended, void *context);

/* Copies of a place, and of the place of a name in a folder, that go with the scope. */
struct place place_keep(struct scope *scope, const struct place *place);
struct place place_within(struct scope *scope, const struct place *folder, const char *name);
/* Of the directory of `view`, which may be NULL, in the sandbox. False, with a notice, on failure.
 */
bool place_of_view(struct app *app, const struct sandbox_ref *sandbox, const struct view *view,
                   struct place *place);
/* "a.txt", or "a.txt, b.txt and 3 more". The caller frees it. */
NEVER_NULL char *names_summary(const struct strv *names);

/* Commands. The variant of the second is an `enum transfer_direction`. */
void browser_toggle(struct command_run *run);
void transfer_by_prompts(struct command_run *run);
void queue_view_open(struct command_run *run);
void paste_picture(struct command_run *run);

/* Pastes paths of its sandbox into a session, as words for a shell. */
void files_type_paths(struct app *app, const struct job_ref *session, const struct strv *paths);

/* These do nothing unless the browser is open. */
void browser_reload(struct app *app);
/* Reloads the side that shows `folder`, if one does, and selects `name`, which may be NULL. */
void browser_reveal(struct app *app, const struct place *folder, const char *name);

/*
 * Edits a file of either side in the user's own editor, which is lent the terminal. A remote file
 * is downloaded, and uploaded at each save. If it has changed in the sandbox meanwhile, nothing is
 * uploaded until the editor has ended and the user has been asked. An edit that did not arrive
 * stays on this machine, and a notice says where. So does a file that the editor may still have
 * open after its command has returned, and its saves go on being uploaded.
 */
void editor_open(struct app *app, const struct place *file);
/* Whether a file is being downloaded, edited in the terminal, or uploaded. */
bool editor_is_busy(const struct app *app);
/* Says in the exit summary where each such file is left. */
void editor_list_drafts(struct app *app);

/*
 * A file dropped on a terminal arrives as a pasted path. If `text` is that, and the focus is in a
 * session that can be typed in, this asks whether to upload it or paste it. See `take_paste`.
 */
bool files_offer_drop(struct app *app, struct scope *scope, struct span text,
                      void (*decided)(struct app *app, bool taken));
