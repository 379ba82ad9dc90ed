#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Reads a TCP port that the user typed. Failures are ERROR_USAGE. */
bool port_parse(struct span text, int *port, struct error *error);
