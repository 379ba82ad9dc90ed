/* What the browser, the editor and the drop target share. */
#pragma once

#include "loop/loop.h"
#include "tui/core/app.h"
#include "tui/features/files/files.h"

struct files {
	struct app *app;
	struct list followers;
	struct view *browser; /* NULL unless it is open */
	char *local_folder;   /* where the browser last was on this machine; or NULL */
	struct list edits;    /* the files in an editor, oldest first */
};

/* `error` is NULL if it arrived. It may destroy the scope. */
typedef void transfer_ended(void *context, const struct error *error);

/* Adds a transfer to the queue, where it goes on even if the scope does not. */
void files_transfer(struct app *app, struct scope *scope, const struct place *source,
                    const struct place *destination, const struct transfer_options *options,
                    transfer_ended *ended, void *context);

/* Copies of a place, and of the place of a name in a folder, that go with the scope. */
struct place place_keep(struct scope *scope, const struct place *place);
struct place place_within(struct scope *scope, const struct place *folder, const char *name);
/* Of a folder in the view's sandbox: its session's directory. False, with a notice, on failure. */
bool place_of_view(const struct view *view, struct place *place);
/* "a.txt", or "a.txt, b.txt and 3 more". The caller frees it. */
NEVER_NULL char *names_summary(const struct strv *names);
