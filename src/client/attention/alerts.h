/*
 * Takes alerts to the desktop: at most one a job in 30 s, and 3 in 10 s in all. What is over the
 * second limit is summed up in one more alert; what is over the first is dropped.
 */
#pragma once

#include "client/core/ref.h"

struct alerts;

/*
 * With a command in the config, an alert runs that, with "TITLE: BODY" as its last argument. `show`
 * gets every other, and also a command's failure. Both its texts are safe to print.
 */
NEVER_NULL struct alerts *
alerts_create(struct client *client,
              void (*show)(void *context, const char *title, const char *body), void *context);
void alerts_destroy(struct alerts *alerts);

/* `label` is the job's name. `show` may run from inside this call. */
void alerts_raise(struct alerts *alerts, const struct job_ref *job, const char *label,
                  const char *text);
