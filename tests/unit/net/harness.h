/* A loop with a manual clock, and the other end of a connection, played by the test itself. */
#pragma once

#include "net/transport/origin.h"
#include "unit/loop/fixture.h"

struct harness {
	struct loop *loop;
	struct scope *scope;
	char folder[32];
	struct origin origin; /* of the listener */
	int listener, connection;
	struct buffer received;
};

/* cmocka fixtures: `*state` is a harness that listens on loopback, or on a unix socket. */
int harness_on_tcp(void **state);
int harness_on_unix(void **state);
int harness_end(void **state);

#define ON_TCP(name) cmocka_unit_test_setup_teardown(name, harness_on_tcp, harness_end)
#define ON_UNIX(test) ((struct CMUnitTest){#test "_on_unix", test, harness_on_unix, harness_end})

/* Each runs the loop while it waits. */
void peer_accept(struct harness *harness);
/* The next request's line and headers, until the scope goes. It accepts a connection if need be. */
const char *peer_read_head(struct harness *harness);
/* Waits until `received` holds that much. */
void peer_receive(struct harness *harness, size_t length);
void peer_send(struct harness *harness, struct span bytes);
/* Returns how much was taken before the client stopped reading. */
size_t peer_send_until_blocked(struct harness *harness, struct span bytes);
void peer_await_end(struct harness *harness);
void peer_hang_up(struct harness *harness);
void peer_stop_listening(struct harness *harness);
bool peer_has_caller(const struct harness *harness);
