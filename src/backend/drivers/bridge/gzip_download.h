/*
 * Fetches a gzip file from a bridge's /workspace, and hands over what it holds. A bridge alters
 * whatever it takes for text, and leaves gzip alone.
 */
#pragma once

#include "backend/driver.h"

struct gzip_download;

struct gzip_download_callbacks {
	void (*data)(void *context, struct span bytes);
	backend_done *done;
};

/* `name` needs no escaping. It goes with `scope`, which its callbacks may destroy. */
NEVER_NULL struct gzip_download *
gzip_download_fetch(struct backend *backend, struct scope *scope, const char *sandbox,
                    const char *name, const struct gzip_download_callbacks *callbacks,
                    void *context);
void gzip_download_pause(struct gzip_download *download, bool paused);
