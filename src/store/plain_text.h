/* Text files as editors on any system save them. */
#pragma once

#include "base/buffer.h"

/*
 * Adds `contents` to `out` as UTF-8 with "\n" line ends and no byte-order mark. It may be UTF-8 or
 * UTF-16, and its lines may end in LF, CRLF or CR. No-break spaces, which come with text copied
 * from a web page, become spaces. NUL and bytes that make no character become U+FFFD.
 */
void plain_text_decode(struct buffer *out, struct span contents);

/* Takes the next line off the front of `text`, without its end. False when none is left. */
bool plain_text_next_line(struct span *text, struct span *line);
