/* What the user is told once the terminal is theirs again. */
#pragma once

#include "base/buffer.h"

struct app;

/* Adds whole lines, safe to print. */
void exit_summary_compose(struct app *app, struct buffer *out);
