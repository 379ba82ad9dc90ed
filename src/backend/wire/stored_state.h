/*
 * State files (store/state_file.h) for drivers, which must not block the loop. The file calls and
 * the wait for the lock are on a thread. Requests for one file are served in the order made, so a
 * read sees every change that was asked for before it.
 */
#pragma once

#include "backend/driver.h"
#include "store/state_file.h"

/* `root` is NULL after a failure. It lasts as long as the call. */
typedef void state_loaded(struct call *call, const struct error *error, json_t *root);
/* call_end is one. */
typedef void state_changed(struct call *call, const struct error *error);

void stored_state_load(struct call *call, const struct state_file *file, state_loaded *next);

/*
 * As state_file_update. `edit` runs on the loop, and not once the call has gone. It may run twice:
 * first without the lock, to see whether there is anything to write.
 */
void stored_state_change(struct call *call, const struct state_file *file, state_edit_fn *edit,
                         void *context, state_changed *next);

/*
 * A change that nobody waits for but loop_destroy. It takes over `scope`, which holds `context`. A
 * failure is only logged.
 */
void stored_state_change_later(struct scope *scope, const struct state_file *file,
                               state_edit_fn *edit, void *context);
