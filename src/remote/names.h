/* The words that both ends of a command use. Both are always of the same release. */
#pragma once

/* The agent's modes: serving its stdin and stdout, and printing its own checksum. */
#define STDIO_FLAG "--stdio"
#define CHECKSUM_FLAG "--checksum"

/* In the agent's folder over there: a copy of it, before its checksum; and half of one. */
#define AGENT_COPY_PREFIX "dunemux-agent-"
#define AGENT_PART_PREFIX "part-"

/* A request with this header goes to that sandbox's agent. Any other is a call on src/local. */
#define SANDBOX_HEADER "Dunemux-Sandbox: "
/* What follows a sandbox's name in a command that an error suggests: "@box", or nothing. */
#define ENDPOINT_HEADER "Dunemux-Endpoint: "
/* The agent is to be started if it is not running. */
#define START_HEADER "Dunemux-Start: "
