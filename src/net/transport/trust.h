/* Which authorities may vouch for a server. */
#pragma once

#include "base/error.h"
#include "loop/scope.h"
#include "net/transport/libcurl.h"

/*
 * Makes `handle` trust the system's (or those of SSL_CERT_FILE, CURL_CA_BUNDLE and SSL_CERT_DIR),
 * and those in `ca_file` unless it is NULL. `done` has an error if that file cannot be read. With
 * no such file, it runs from inside this call.
 */
void trust_configure(struct scope *scope, CURL *handle, const char *ca_file,
                     void (*done)(void *context, const struct error *error), void *context);
