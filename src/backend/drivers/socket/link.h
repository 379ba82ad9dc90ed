#pragma once

#include "backend/driver.h"

/* To the endpoint's own URL, in whichever dialect the server turns out to speak. */
extern const struct link_operations application_link_operations;
/* To the socket below a share link. */
extern const struct link_operations share_link_operations;
