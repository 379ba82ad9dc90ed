/* Reading JSON that we do not trust, on top of jansson. A wrong type reads as absent. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/strv.h"

/* An object or an array, or NULL. The caller calls json_decref. */
json_t *json_parse(struct span text);
/* Adds `value` in compact form, and takes over the reference. */
void json_append_and_release(struct buffer *out, json_t *value);

/* Like json_string, but bytes that are not UTF-8 become U+FFFD where that would fail. */
json_t *json_lossy_string(const char *text);
json_t *json_string_array(const char *const *items);

/* Borrowed from `object`; NULL if absent. */
const char *json_get_string(const json_t *object, const char *key);
/* Copies a string as text_copy_printable does; "" if absent. */
void json_get_printable(const json_t *object, const char *key, char *out, size_t size);
/* `fallback` if absent, or outside `min` to `max`. */
int64_t json_get_integer(const json_t *object, const char *key, int64_t min, int64_t max,
                         int64_t fallback);
bool json_get_flag(const json_t *object, const char *key);
/* Adds the items to `out`. False, with nothing added, unless it is an array of strings. */
bool json_get_strings(const json_t *object, const char *key, struct strv *out);
