/*
 * One terminal's WebSocket at an application's own URL or behind a share link, as an endpoint with
 * one sandbox that has one session. It can list those and link to the session, and nothing else.
 */
#pragma once

#include "backend/driver.h"

/* The URL is ws or wss, with any path and query. */
extern const struct driver socket_driver;
/* The URL is BASE/share/#TOKEN. */
extern const struct driver share_driver;
