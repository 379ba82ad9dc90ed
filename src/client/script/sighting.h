/* Seeing text on a terminal, however briefly it is there. */
#pragma once

#include "term/search.h"

/* Whether there is a match on the screen or, if asked, above it. */
bool sighting_look(struct search *search, const struct terminal *terminal, bool in_history);

/*
 * Writes `bytes` in steps so small that no text can be drawn and removed within one, and looks
 * after each. At a match it returns true, with the rest unwritten.
 */
bool sighting_write(struct search *search, struct terminal *terminal, struct span bytes);
