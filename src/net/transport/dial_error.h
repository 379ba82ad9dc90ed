/* libcurl's failures, in words that say what to do. */
#pragma once

#include <curl/curl.h>

#include "base/error.h"

/* `detail` is the handle's error buffer, and `server` what to call the other side. */
void dial_explain(CURL *handle, CURLcode result, const char *detail, const char *server,
                  struct error *error);
