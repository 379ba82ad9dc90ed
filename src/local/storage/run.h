/* One run of a sandbox, from start to stop: the record by which any client finds and ends it. */
#pragma once

#include "local/storage/folder.h"
#include "local/system/process.h"

/* Zero-filled is no run. */
struct sandbox_run {
	struct process agent;
	/* bubblewrap, or without isolation the agent. Its stdin is a handle on the socket. */
	struct process launcher;
	struct process network; /* what gives it the internet, if anything */
	struct process gateway; /* what lets it reach the hosts that are allowed, if any are */
	char *socket;
	char *mark; /* in the environment of a run without isolation, else NULL */
	bool ready; /* false while it is starting or stopping */
};

void run_finish(struct sandbox_run *run);

/* A record that is missing or from another boot is no run. Only a newer one is an error. */
bool run_read(const struct folder *folder, struct sandbox_run *run, struct error *error);
bool run_write(const struct folder *folder, const struct sandbox_run *run, struct error *error);

/* Where its agent can be reached, for the caller to free. NULL unless it is running. */
char *run_address(const struct sandbox_run *run);
/* Ends all that is left of it, and leaves it no run, here and on disk. */
bool run_end(const struct folder *folder, struct sandbox_run *run, struct error *error);
