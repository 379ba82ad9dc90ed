/* Checks a request's key, finds its route, and gathers what that route needs. */
#pragma once

#include "server/exchange.h"

/* A server_handler, whose context is the agent. */
void router_handle(void *context, struct exchange *exchange);
