/* The two settings of git's that bear on what it ignores, as the program itself reads them. */
#pragma once

#include "base/buffer.h"
#include "client/transfer/volume/thread.h"

struct git_config {
	char *excludes_file; /* core.excludesFile as it is written, to free; or NULL */
	bool ignores_case;
};

/*
 * Both run `git config`, which runs nothing that a config names, and leave `config` as it is if
 * this machine has no git. The first tells what holds in a folder here, and the second what `text`
 * sets, with no include followed.
 */
bool git_config_of_folder(struct copy_thread *thread, const char *folder, struct git_config *config,
                          struct error *error);
bool git_config_of_text(struct copy_thread *thread, struct span text, struct git_config *config,
                        struct error *error);
