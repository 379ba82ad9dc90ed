/* Making, renaming and deleting in a side of the browser. Each asks first, and goes on by itself.
 */
#pragma once

#include "tui/files/folder.h"

void arrange_make_folder(struct folder *folder);
void arrange_rename(struct folder *folder);
void arrange_delete(struct folder *folder);
