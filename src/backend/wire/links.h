/* Links to agents and bridges alike. */
#pragma once

#include "backend/driver.h"

/* A WebSocket. Under CAN_RESTORE_SCREEN it is the extended stream, which serves processes too. */
extern const struct link_operations socket_link_operations;
/* A process's event stream. */
extern const struct link_operations log_link_operations;
