/* Which authorities may vouch for a server. */
#pragma once

#include "base/error.h"
#include "net/transport/libcurl.h"

/*
 * Trusts the system's (or those of SSL_CERT_FILE, CURL_CA_BUNDLE and SSL_CERT_DIR), and those in
 * `ca_file` unless it is NULL. Fails if that file cannot be read.
 */
bool trust_configure(CURL *handle, const char *ca_file, struct error *error);
