/* A context's cells and their results, as a Jupyter notebook (nbformat 4.4). */
#pragma once

#include "client/code/contexts.h"

typedef void notebook_done(void *context, const struct error *error, const json_t *notebook);

void client_read_notebook(struct client *client, struct scope *scope,
                          const struct code_context *source, notebook_done *done, void *context);
