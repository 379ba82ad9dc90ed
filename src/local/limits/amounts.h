/* How much of each thing that a sandbox can be limited in. As a limit, 0 is none. */
#pragma once

#include <stdint.h>

struct amounts {
	uint64_t memory;    /* bytes */
	uint64_t millicpus; /* thousandths of a processor */
	uint64_t tasks;     /* processes and threads */
};
