/* Finding the end of a run of plain text. */
#pragma once

#include "base/buffer.h"

/* How many bytes at the start are printable ASCII. It takes 16 at a step where the CPU can. */
size_t scan_plain(struct span bytes);
/* The same, a byte at a time. */
size_t scan_plain_portable(struct span bytes);
