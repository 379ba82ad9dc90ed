/* The Model Context Protocol on stdin and stdout: JSON-RPC, one message a line. */
#pragma once

#include "cli/commands/mcp/tool_call.h"

/*
 * Serves until the input has ended and every call is answered. After a signal or a failure it
 * cancels the calls instead. The toolbox needs no `answer`.
 */
bool mcp_serve(const struct toolbox *toolbox, struct error *error);
