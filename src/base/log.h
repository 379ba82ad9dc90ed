/* The file behind `--debug`. Without one, logging costs a test and does nothing. */
#pragma once

#include "base/error.h"

/* Appends to `path`, which is created with mode 0600. */
bool log_open(const char *path, struct error *error);
void log_close(void);
bool log_enabled(void);
/* From now on, `secret` is masked wherever a line holds it. */
void log_mask(const char *secret);
/* One line, with a time. Control characters are escaped. */
void log_debug(const char *format, ...) PRINTF_LIKE(1, 2);
