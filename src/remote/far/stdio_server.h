/*
 * The far end of a command such as ssh. It takes connections from stdin and stdout, and passes each
 * on to the agent of the sandbox that its request names. It holds no jobs, and ends with the link.
 */
#pragma once

#include "base/digest.h"
#include "base/error.h"

bool stdio_server_run(struct error *error);

/* Of this program's file. */
bool own_checksum(char checksum[CHECKSUM_SIZE], struct error *error);
