/*
 * A client gives a sandbox to the monitor by running `dunemux monitor --handover`, with a message
 * on its stdin. The message holds the endpoint's key, which so is in no argv, variable or file.
 */
#pragma once

#include "client/core/ref.h"
#include "client/endpoints/endpoints.h"

struct handover_request {
	struct endpoints *endpoints;
	const char *config_path; /* NULL for the usual one */
	struct sandbox_ref sandbox;
};

/* For a sandbox in which a job runs. Does nothing unless a duty needs it. */
void handover_start(struct scope *scope, const struct handover_request *request, backend_done *done,
                    void *context);

/* The monitor's side. It gives the client the endpoint. `config_path` is to be freed. */
bool handover_read(struct endpoints *endpoints, struct span message, struct sandbox_ref *sandbox,
                   char **config_path, struct error *error);
