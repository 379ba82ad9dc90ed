/* Reading SGR, the sequence that selects colours and attributes. */
#pragma once

#include "term/model/style.h"
#include "term/parse/sequence.h"

/* Leaves the link alone, and skips what it does not know. */
void sgr_apply(struct style *style, const struct sequence *sequence);
