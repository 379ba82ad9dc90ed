/* What the fuzz targets share. Each defines `fuzz`, which is given one input at a time. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

void fuzz(struct span input);
/* libFuzzer's entry point, which calls the above. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void check_failed(const char *condition, const char *file, int line);
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

/* An input of several parts has a line of `--` between them. False when there are no more. */
bool take_part(struct span *input, struct span *part);
/* Adds `text`, with `value` for each `name`: what a fuzzer could never guess. */
void append_substituted(struct buffer *out, struct span text, const char *name, const char *value);
bool same_bytes(const struct buffer *left, const struct buffer *right);

/* Safe to put on a terminal as it is. */
bool is_printable(const char *text);
void check_error(const struct error *error);

/* The same folder each time, in the confined /tmp. It is also where the state files are. */
const char *scratch_folder(void);
void write_state_file(const char *name, struct span contents);
bool state_file_holds(const char *name, struct span contents);
