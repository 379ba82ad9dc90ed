/* A sandbox's limits in words. Each `name` is a key of the object that limits_report gives. */
#pragma once

#include <jansson.h>

#include "base/units.h"

/* One of its numbers, in its unit. */
struct short_text limit_format(const char *name, const json_t *number);
/* "2.0 GiB, enforced; 31 MiB in use", for the caller to free. */
NEVER_NULL char *limit_describe(const char *name, const json_t *limit);
