/* A bubblewrap command in the making: its words, and the descriptors that some of them name. */
#pragma once

#include "base/buffer.h"
#include "local/system/daemon.h"

struct bubblewrap {
	struct strv *argv;
	struct daemon_descriptors *descriptors; /* whoever owns these closes what is added */
	bool lacks_overlays;
	const struct guards *guards; /* see guards.h */
	int *git_config_fd;          /* see project.h */
};

#define BUBBLEWRAP_ADD(command, ...) \
	strv_extend((command)->argv, (const char *[]){__VA_ARGS__, NULL})

/* Shows what `pattern` matches of this machine, read-only and at the same paths. */
void bubblewrap_share(struct bubblewrap *command, const char *pattern);
/* Adds an option whose value is a descriptor to read `data` from. Sets errno on failure. */
bool bubblewrap_add_data(struct bubblewrap *command, const char *option, struct span data);
/* Gives the sandbox a file that holds `text`. */
bool bubblewrap_write(struct bubblewrap *command, const char *path, const char *text,
                      struct error *error);
/*
 * The same for text that is not known yet. `*fd` is for the caller to write, once bubblewrap has
 * been started, and to close: bubblewrap waits for that. A write to it never blocks.
 */
bool bubblewrap_write_later(struct bubblewrap *command, const char *path, int *fd,
                            struct error *error);
