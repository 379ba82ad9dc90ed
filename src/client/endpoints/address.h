/* An endpoint's URL, as people paste it. */
#pragma once

#include "base/error.h"

/* Whether the text is meant as a URL, and not as an endpoint's name. */
bool address_looks_like_url(const char *text);

/*
 * The one spelling of that address, to be freed: http or https, the host in lower case, and a path
 * prefix with no slash or API route at its end. With no scheme it is https, or http for loopback.
 * One of remote/near/command_url.h stays as it was written.
 * NULL, with ERROR_USAGE, for what is no URL or has a secret in it; the error repeats neither.
 */
char *address_normalize(const char *text, struct error *error);

/* False, with ERROR_USAGE, for a normalized address that is reached by a command. */
bool address_takes_key(const char *url, struct error *error);

/* Whether nobody else can read what is sent to a normalized address: TLS, or loopback. */
bool address_is_private(const char *url);
