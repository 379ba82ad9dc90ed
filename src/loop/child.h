/* Running a program on this machine, by argv and never through a shell. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "loop/scope.h"

enum child_streams {
	CHILD_CAPTURED, /* it reads `input`; its output and errors are collected */
	CHILD_SILENT,   /* it reads `input`; what it prints is dropped, and it may leave a daemon */
	CHILD_INHERITED, /* it has our stdin, stdout and stderr, as an editor needs */
};

struct child_request {
	const char *const *argv;        /* argv[0] is looked up in PATH */
	const char *const *environment; /* "NAME=value"; NULL for our own */
	const char *directory;          /* NULL for our own */
	enum child_streams streams;
	struct span input;
	const int
		*input_fd; /* if not NULL, it reads this in place of `input`; still the caller's */
	size_t output_limit; /* more is ERROR_LIMIT; 0 means 1 MiB */
};

struct child_result {
	int exit_code;      /* 128 + N after signal N */
	struct span output; /* wiped after the callback, since it may be a key */
	struct span errors; /* only the first few KiB */
};

/* A program that ran and failed is a result. One that is missing is ERROR_NOT_FOUND. */
typedef void (*child_callback)(void *context, const struct error *error,
                               const struct child_result *result);

/* Destroying the scope sends the program SIGTERM. */
void child_run(struct scope *scope, const struct child_request *request, child_callback done,
               void *context);

/* This program's file, and its folder: strings to free, or NULL if the system does not say. */
char *own_program(void);
char *own_program_folder(void);
