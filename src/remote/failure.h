/* An error, as it travels from one of our processes to another. */
#pragma once

#include "base/error.h"
#include "proto/json.h"

/* A new object, with the one key "failure". */
json_t *failure_to_json(const struct error *error);
/* Whether `message`, which is not trusted, is such an object. */
bool failure_from_json(const json_t *message, struct error *error);
