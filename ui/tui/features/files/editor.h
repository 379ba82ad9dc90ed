/* Editing a file of either side in the user's own editor, which is lent the terminal. */
#pragma once

#include "tui/features/files/files_private.h"

/*
 * A remote file is downloaded, and uploaded at each save. If it has changed in the sandbox
 * meanwhile, nothing is uploaded until the editor has ended and the user has been asked. An edit
 * that did not arrive stays on this machine, and a notice says where. So does a file that the
 * editor may still have open after its command has returned, and its saves go on being uploaded.
 */
void editor_open(struct app *app, const struct place *file);
/* Whether a file is being downloaded, edited in the terminal, or uploaded. */
bool editor_is_busy(const struct files *files);
