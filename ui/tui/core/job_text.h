/* A few words about a job or an endpoint, for titles and lists. All are safe to print. */
#pragma once

#include "base/units.h"
#include "tui/core/view.h"

/* It was given for this run only, and goes by its URL. */
bool endpoint_is_url(const char *name);
/* Without the scheme, if it goes by its URL. Borrowed from `name`. */
const char *endpoint_text(const char *name);
/* What is running in it: "vim". */
struct short_text job_program(const struct job *job);
/* "exit 1", "SIGTERM", "timed out". */
struct short_text exit_text(struct exit_status exit);
enum tone exit_tone(struct exit_status exit);
