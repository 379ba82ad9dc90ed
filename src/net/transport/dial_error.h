/* libcurl's failures, in words that say what to do. */
#pragma once

#include "base/error.h"
#include "net/transport/libcurl.h"

/* `detail` is the handle's error buffer, and `server` what to call the other side. */
void dial_explain(CURL *handle, CURLcode result, const char *detail, const char *server,
                  struct error *error);
