/* Cutting a line into words as a shell does, with quotes and backslashes but no expansion. */
#pragma once

#include "base/buffer.h"
#include "base/strv.h"

/* Adds to `words`. False if a quote is left open, or the line holds a NUL. */
bool words_split(struct span line, struct strv *words);
/* The same for the first command of a line with no NUL, up to a ; or a # comment, which it drops.
 */
bool words_take_command(struct span *line, struct strv *words);
/* Adds text that both of those read back as that one word. */
void words_quote(struct buffer *line, const char *word);
/* The same in quotes even if it is plain, so that no shell takes it for a keyword or a variable. */
void words_quote_always(struct buffer *line, const char *word);
