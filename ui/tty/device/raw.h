/*
 * The outer terminal in bare raw mode, with a remote program's bytes passing through as under
 * ssh. It is restored as surely as the full-screen one, including the modes which that program
 * set. The caller does the reading and writing.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "term/key.h"

struct raw_terminal;

/* Fails when stdin is no terminal. The prefixes are copied. */
struct raw_terminal *raw_terminal_open(const struct key *prefixes, size_t prefix_count,
                                       struct error *error);
void raw_terminal_close(struct raw_terminal *raw);

/*
 * Adds to `out` what was typed, unaltered but for the prefix, which is known in every encoding and
 * never inside a paste. Twice sends it once; before any other key it is sent too. Returns false
 * at the prefix and `d`.
 */
bool raw_terminal_filter(struct raw_terminal *raw, struct span typed, struct buffer *out);
/*
 * After a filter call: if not 0, the start of a sequence is being held, and unless more is typed
 * within this many milliseconds `raw_terminal_expire` must release it.
 */
unsigned raw_terminal_timeout_ms(const struct raw_terminal *raw);
bool raw_terminal_expire(struct raw_terminal *raw, struct buffer *out);

/* The size of the terminal on stdout, stdin or stderr. False, with 80x24, if there is none. */
bool terminal_size(int *cols, int *rows);
