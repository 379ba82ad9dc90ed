/* The signal menu. */
#pragma once

#include "client/core/ref.h"

struct app;

/* For a process, or a session's foreground job. */
void signal_choose_for_job(struct app *app, const struct job_ref *job);
/* `whom` names it on screen. */
void signal_choose_for_pid(struct app *app, const struct sandbox_ref *sandbox, int pid,
                           const char *whom);
