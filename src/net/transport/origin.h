/*
 * A server, and what it takes to talk to it. HTTP and WebSockets treat it alike: certificates and
 * names are verified, redirects are never followed, and https_proxy, http_proxy and no_proxy apply
 * to all but unix sockets and loopback (unless no_proxy holds "<-loopback>").
 */
#pragma once

enum origin_kind {
	ORIGIN_URL,
	ORIGIN_SOCKET,  /* our own agent is behind it */
	ORIGIN_COMMAND, /* the socket of a process that carries requests through a command */
};

/* Every string is borrowed. Calls copy what they need, and wipe their copies of secrets. */
struct origin {
	enum origin_kind kind;
	union {
		const char *url;         /* http, https, ws or wss, with any path prefix */
		const char *socket_path; /* of the other two kinds; of any length */
	};
	const char *label;          /* of a command: what messages call its far end */
	const char *key;            /* sent as a bearer token; may be NULL */
	const char *const *headers; /* "Name: value", ending with NULL; may be NULL */
	const char *ca_file;        /* trusted beside the system's authorities; may be NULL */
};
