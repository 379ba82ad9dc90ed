/* The text that a script runs, and what its exit means. No I/O. */
#pragma once

#include "backend/drivers/bridge/script.h"
#include "tree/manifest.h"

/* The $0 of our scripts, by which they are told from the user's processes. */
#define SCRIPT_NAME "dunemux-helper"

/*
 * The command line for `request`. With `id`, its input is TEMPORARY_PREFIX + ID + ".in". Its bulk
 * output follows a line "inline CHECKSUM", or is in TEMPORARY_PREFIX + ID + ".gz" from the line
 * "staged CHECKSUM" until the script is stopped.
 */
void script_command(const struct script_request *request, const char *id, struct strv *argv);
/* Adds a space, and text that a shell reads as that one word. */
void script_append_quoted(struct buffer *out, const char *word);
void script_explain_failure(int status, struct span errors, struct error *error);

/* A bridge gives every process /dev/null, so a shell opens its `input_file` and then makes way. */
void script_wrap_for_input(const struct job_options *options, struct strv *argv);
/* Takes that shell off a job's command, if it is there. */
void script_unwrap(struct strv *command);
