/* All that is needed to reach an endpoint, unlocked key included, for another process of ours. */
#pragma once

#include "client/endpoints/endpoints.h"
#include "proto/json.h"

/* With the secrets that its last operation used. NULL for `local`, and for an unknown name. */
json_t *endpoints_export_access(const struct endpoints *endpoints, const char *name);
/* Gives the client that endpoint, in place of one of the same name and another URL. */
bool endpoints_import_access(struct endpoints *endpoints, const char *name, const json_t *access,
                             struct error *error);
