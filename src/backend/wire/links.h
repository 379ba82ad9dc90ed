/* Links to agents and bridges alike. */
#pragma once

#include "backend/wire/link_socket.h"

/* A WebSocket. Under CAN_RESTORE_SCREEN it is the extended stream, which serves processes too. */
extern const struct link_operations terminal_link_operations;
/* A process's event stream. */
extern const struct link_operations log_link_operations;

/* Does backend_prepare_link. */
void terminal_link_prepare(struct call *call);

/* For a driver whose socket speaks the same, but is not at a session's usual route. */
struct terminal_route {
	const char *path; /* below the endpoint's URL */
	/* Returns whether it has ended the link. */
	bool (*explain_end)(struct link *link, const struct websocket_end *end);
};

void terminal_link_open(struct link *link, const struct terminal_route *route);
/* Harmless if it was not opened. */
void terminal_link_close(struct link *link);
