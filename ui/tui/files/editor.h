/* Editing a file of either side in the user's own editor, which is lent the terminal. */
#pragma once

#include "tui/files/files_private.h"

/*
 * A remote file is downloaded, and uploaded at each save. If it has changed in the sandbox
 * meanwhile, nothing is uploaded until the editor has ended and the user has been asked. An edit
 * that did not arrive stays on this machine, and a notice says where.
 */
void editor_open(struct app *app, const struct place *file);
