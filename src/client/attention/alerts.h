/*
 * Takes alerts to the desktop, at most 3 in 10 s. Those beyond that are held, and then named
 * together in one more alert.
 */
#pragma once

#include "client/attention/attention.h"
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

/* `show` may run from inside this call. */
void alerts_raise(struct alerts *alerts, const char *title, const char *body);
/*
 * Raises the job's reason, unless another client has. With a NULL `title` it only keeps the others
 * from doing so, for a job that the user is looking at.
 */
void alerts_claim(struct alerts *alerts, const struct job_ref *job,
                  const struct attention *attention, const char *title);
/* Whether an alert is yet to be delivered. */
bool alerts_are_pending(const struct alerts *alerts);
