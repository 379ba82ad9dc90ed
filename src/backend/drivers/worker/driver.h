/* The dunemux Worker: containers with our agent inside, and the routes of doc/worker-api.md. */
#pragma once

#include "backend/driver.h"

extern const struct driver worker_driver;
