#pragma once

#include "backend/driver.h"

/* Does backend_watch_size for a session that is running. */
void size_watch_by_helper(struct call *call, struct job *session);
