/* Links to agents and bridges alike. */
#pragma once

#include "backend/driver.h"

/* A session's WebSocket. Under CAN_RESTORE_SCREEN it asks for the extended stream. */
extern const struct link_operations socket_link_operations;
/* A process's event stream. */
extern const struct link_operations log_link_operations;
