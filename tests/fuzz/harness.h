/*
 * What the fuzz targets share. They are one program, and `confine` says which of them it runs. The
 * target NAME is the function `fuzz_NAME`, which is given one input at a time.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

/* clang-format off */
#define FUZZ_TARGETS(TARGET) \
	TARGET(agent) TARGET(archive) TARGET(asciicast) TARGET(cells) TARGET(changes) \
	TARGET(commands) TARGET(config) TARGET(connector) TARGET(events) TARGET(frames) \
	TARGET(gateway) TARGET(git) TARGET(input) TARGET(keys) TARGET(layout) TARGET(listings) \
	TARGET(mcp) TARGET(pictures) TARGET(project) TARGET(prompts) TARGET(record) TARGET(remote) \
	TARGET(replies) TARGET(repository) TARGET(sandbox) TARGET(settings) TARGET(state) \
	TARGET(terminal) TARGET(tls) TARGET(words)
/* clang-format on */
#define DECLARE_TARGET(name) void fuzz_##name(struct span input);
FUZZ_TARGETS(DECLARE_TARGET)

/* libFuzzer's entry point. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void check_failed(const char *condition, const char *file, int line);
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

/* An input of several parts has a line of `--` between them. False when there are no more. */
bool take_part(struct span *input, struct span *part);
/* The next part as a string to free, which is empty if there are no more. */
NEVER_NULL char *take_text(struct span *input);
/* Adds `text`, with `value` for each `name`: what a fuzzer could never guess. */
void append_substituted(struct buffer *out, struct span text, const char *name, const char *value);
bool same_bytes(const struct buffer *left, const struct buffer *right);

/* Safe to put on a terminal as it is. */
bool is_printable(const char *text);
/* The same for each line. */
void check_lines(struct span text);
void check_error(const struct error *error);
/* A callback for an operation, which may fail. */
void check_outcome(void *unused, const struct error *error);

/* In the confined /tmp. It is also the home, and every XDG folder. */
#define SCRATCH "/tmp/fuzz"
/* Makes the folders above it too. */
void write_scratch_file(const char *path, struct span contents);
void write_state_file(const char *name, struct span contents);
bool state_file_holds(const char *name, struct span contents);
