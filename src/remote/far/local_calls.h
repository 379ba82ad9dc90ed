/* The functions of src/local, called from another machine. drivers/remote/ssh.c is the caller. */
#pragma once

#include "remote/far/routed_request.h"

/* `body` is a JSON object of the "action" and its arguments. Answers the request. */
void local_call_start(struct routed_request *request, struct span body);
