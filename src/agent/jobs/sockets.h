/* The TCP sockets that listen in our network namespace. */
#pragma once

#include "proto/proc_text.h"

void sockets_find_listening(struct listening_sockets *sockets);
