/* What kind of endpoint the call's URL was when last asked. Only a hint, so nothing here fails. */
#pragma once

#include "backend/driver.h"

/* Freed with the call; NULL if it is not known. */
const char *known_kind_read(struct call *call);
/* NULL forgets it. */
void known_kind_write(struct call *call, const char *kind);
