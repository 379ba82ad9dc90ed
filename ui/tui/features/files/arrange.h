/* Making, renaming and deleting in the browser. Each asks first, and goes on by itself. */
#pragma once

#include "tui/features/files/side.h"

void arrange_make_folder(struct side *side);
void arrange_rename(struct side *side);
void arrange_delete(struct side *side);
