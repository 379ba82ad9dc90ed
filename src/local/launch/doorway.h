/* The agent's socket. We bind it and hand it over, so that code inside cannot swap it. */
#pragma once

#include "local/folder.h"

struct doorway {
	int fd;
	int handle; /* names the socket, as /proc/PID/fd/N, also after its file is gone */
};

/* Where this sandbox's socket goes, for the caller to free. NULL on failure. */
char *doorway_path(const struct folder *folder, struct error *error);

/* Replaces any socket left at `path`, which may be of any length. */
bool doorway_open(struct doorway *doorway, const char *path, struct error *error);
void doorway_close(struct doorway *doorway);

/* A connection that becomes readable once the agent has answered or has died; or -1. */
int doorway_knock(const struct doorway *doorway, struct error *error);
