/* The parts of a name below a folder, such as "src/main.c", and sets of such names. No I/O. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* What follows the last slash, or all of it. Borrowed. */
const char *name_last_part(const char *name);
/* Shortens `name` to the folder that holds it. False, and no change, if it has no slash. */
bool name_go_up(char *name);

/* A set is a JSON object whose keys are the names, which need not be UTF-8. */
void name_set_add(json_t *set, const char *name);
/* Whether the set has the name, or a folder above it. */
bool name_set_covers(const json_t *set, const char *name);
