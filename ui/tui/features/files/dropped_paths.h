/* Paths as terminals paste them when files are dropped, and as a shell wants them typed. */
#pragma once

#include "base/buffer.h"
#include "base/strv.h"

/* A first look, which touches no file. */
bool dropped_paths_are_possible(struct span text);
/*
 * Reads absolute paths, those from "~/", or file: URLs, bare, quoted or with backslashes, into an
 * empty list. False, with the list empty, unless all of the text names files or folders of this
 * machine. It may block.
 */
bool dropped_paths_parse(struct span text, struct strv *paths);
/* Adds an absolute path as one word of a shell's command line, with no control character in it. */
void shell_word_append(struct buffer *out, const char *path);
