/* Cutting a line into words as a shell does, with quotes and backslashes but no expansion. */
#pragma once

#include "base/buffer.h"
#include "base/strv.h"

/* Adds to `words`. False if a quote is left open, or the line holds a NUL. */
bool words_split(struct span line, struct strv *words);
