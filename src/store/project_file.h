/*
 * A project's .dunemux file, and files that hold only a layout. The former comes with a stranger's
 * repository, and a sandbox may have written it. These calls block.
 */
#pragma once

#include "base/digest.h"
#include "proto/settings.h"

#define PROJECT_FILE_NAME ".dunemux"

enum {
	PROJECT_FILE_LIMIT = 64 << 10
};

/* Zero-filled is a file that asks for nothing. */
struct project_file {
	char checksum[CHECKSUM_SIZE];
	struct sandbox_settings settings;
	struct strv layout; /* lines of commands */
	struct strv places; /* "FILE:LINE" of each */
};

/*
 * Reads a project's file, whose limits may not exceed those of `usual` (or NULL) or the defaults.
 * A missing one is ERROR_NOT_FOUND. Finish it whatever the result.
 */
bool project_file_read(struct project_file *file, const char *path,
                       const struct sandbox_settings *usual, struct error *error);
/* The same for a file that the user named, where [layout] may be left out. */
bool layout_file_read(struct project_file *file, const char *path, struct error *error);
void project_file_finish(struct project_file *file);

/* Makes `lines` the layout of either kind of file, and keeps its [sandbox]. Follows no link. */
bool project_file_write_layout(const char *path, struct span lines, struct error *error);
