/*
 * The file behind `--debug`. Without one, logging costs a test and does nothing. Any thread may
 * log, and none waits for the disk: a thread of the log's own does, and log_close waits for that.
 */
#pragma once

#include "base/error.h"

/* Appends to `path`, which is created with mode 0600. */
bool log_open(const char *path, struct error *error);
void log_close(void);
/* From now on, `secret` is masked wherever a line holds it. */
void log_mask(const char *secret);
/* One line, with a time. Control characters are escaped. */
void log_debug(const char *format, ...) PRINTF_LIKE(1, 2);
