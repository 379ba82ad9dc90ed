/*
 * Regular expressions over UTF-8: POSIX extended, with \d, \s, \w and \b. A sandbox chooses the
 * text, so matching is done by RE2, whose time is linear in the text's length for every pattern.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Any thread may use one. */
struct pattern;

/* Returns NULL, with ERROR_USAGE, for one that is wrong or that refers back to a group. */
struct pattern *pattern_create(const char *source, bool ignore_case, struct error *error);
/* Adds an owner. Each owner calls pattern_release, which takes NULL too. */
struct pattern *pattern_share(struct pattern *pattern);
void pattern_release(struct pattern *pattern);

/* Whether there is a match anywhere in the line. */
bool pattern_matches(const struct pattern *pattern, const char *line);
/* Finds the first match at or after byte `*start` that is not empty, and sets both its ends. */
bool pattern_find(const struct pattern *pattern, struct span line, size_t *start, size_t *end);
