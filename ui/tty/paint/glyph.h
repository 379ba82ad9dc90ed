/* What can be expected of an outer terminal when it is sent a character. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether every terminal gives this glyph the width that we do. Never true of a cluster. */
bool glyph_width_is_certain(uint32_t glyph);
/* The nearest ASCII, for a terminal without UTF-8. */
char glyph_to_ascii(uint32_t codepoint);
