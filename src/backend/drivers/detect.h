/* Finds what serves an http or https URL, by routes that start no container, and becomes its
 * driver. */
#pragma once

#include "backend/driver.h"

extern const struct driver detecting_driver;
