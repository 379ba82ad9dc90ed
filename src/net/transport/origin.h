/*
 * A server, and what it takes to talk to it. HTTP and WebSockets treat it alike: certificates and
 * names are verified, redirects are never followed, and https_proxy, http_proxy and no_proxy apply
 * to all but unix sockets and loopback (unless no_proxy holds "<-loopback>").
 */
#pragma once

/* Every string is borrowed. Calls copy what they need, and wipe their copies of secrets. */
struct origin {
	/* http, https, ws or wss, with any path prefix. Ignored beside `socket_path`. */
	const char *url;
	const char *socket_path;    /* of any length, with our own agent behind it */
	const char *key;            /* sent as a bearer token; may be NULL */
	const char *const *headers; /* "Name: value", ending with NULL; may be NULL */
	const char *ca_file;        /* trusted beside the system's authorities; may be NULL */
};
