/* The one list of features. */
#pragma once

#include "tui/core/feature.h"

/* Ending with NULL. */
extern const struct feature *const features[];
