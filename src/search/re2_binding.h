/* The few calls of RE2, a C++ library, that search/pattern.c needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct re2_regex;

/* On failure returns NULL, and writes the reason. */
struct re2_regex *re2_compile(const char *source, bool ignore_case, char *reason, size_t size);
void re2_free(struct re2_regex *regex);
/* The leftmost, longest match from `*start` on. The text before that is context for ^ and \b. */
bool re2_find(const struct re2_regex *regex, const char *text, size_t length, size_t *start,
              size_t *end);
