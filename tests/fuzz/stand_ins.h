/*
 * No target may start a program of the fuzzer's choosing, signal one, or wait for a person or
 * in real time. The linker therefore puts a stand-in in the place of each function that meson.build
 * lists.
 */
#pragma once

#include "base/buffer.h"

/* Where the stand-in for ssh's connector sends each request. */
#define REMOTE_SOCKET "/tmp/remote.socket"

/* What the next programs print, a part each. It is borrowed. */
extern struct span program_outputs;
/* How many programs were to be run on this machine so far. */
extern unsigned programs_asked_for;
/* If set, a file that a program started by posix_spawnp prints. Otherwise no such program exists.
 */
extern const char *spawned_output_path;
/* If set, the folder that a copy's sandbox works in, which then needs no scan. */
extern const char *scanned_workspace;
