/*
 * A shared library that is loaded when it is first needed, and not before main. libcurl and
 * libarchive each bring many others, which takes longer than a whole call to a local sandbox.
 *
 * List the functions once, without their prefix. Their types come from the library's own header:
 *
 *	#define ZIP_FUNCTIONS(X) X(zip_, open) X(zip_, close)
 *	static struct { ZIP_FUNCTIONS(LIBRARY_POINTER) } libzip;
 *	static const char *const names[] = {ZIP_FUNCTIONS(LIBRARY_NAME) NULL};
 *
 *	if (library_load("libzip.so.4", names, &libzip, error))
 *		libzip.open(...);
 */
#pragma once

#include "base/error.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration cannot have them */
#define LIBRARY_POINTER(prefix, name) __typeof__(prefix##name) *name;
#define LIBRARY_NAME(prefix, name) #prefix #name,

/*
 * Fills `table`, a zero-filled struct of one pointer for each of `names`. It may be called from any
 * thread, and again at no cost. Fails with ERROR_UNSUPPORTED if the library is absent or too old.
 */
bool library_load(const char *file, const char *const *names, void *table, struct error *error);
