/* Text files as editors on any system save them. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/*
 * Adds `contents` to `out`, converted to UTF-8 if a byte-order mark names UTF-16 or UTF-32, and
 * with
 * "\n" for CRLF and CR. No-break spaces, which come with text copied from a web page, become
 * spaces. Text that does not match its mark, or holds a NUL, is ERROR_USAGE. Any other byte that is
 * not UTF-8 is left for the caller, which knows whether it is in a comment.
 */
bool plain_text_decode(struct buffer *out, struct span contents, struct error *error);

/* Takes the next line off the front of `text`, without its end. False when none is left. */
bool plain_text_next_line(struct span *text, struct span *line);

/* If `text` starts with a pair of straight or curly quotes, gives what is in and after them. */
bool plain_text_split_quoted(struct span text, struct span *inside, struct span *rest);
