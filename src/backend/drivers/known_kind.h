/* What kind of endpoint the call's URL was when last asked. Only a hint, so nothing here fails. */
#pragma once

#include "backend/wire/stored_state.h"

/* {"URL": "KIND"} */
extern const struct state_file known_kind_file;

/* NULL forgets it. */
void known_kind_write(struct call *call, const char *kind);
