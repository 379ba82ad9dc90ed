/* Times on a timeline, as people read and type them. */
#pragma once

#include "base/units.h"

struct time_scale {
	bool live;       /* times show by the clock, and not from the start of a recording */
	int64_t now_ms;  /* if live: the timeline's time now */
	int64_t wall_ms; /* and the same time since 1970 */
};

/* For times that are the loop's. */
struct time_scale time_scale_live(uint64_t now_ms);

/* "14:03:27", or in a recording "3:27". */
struct short_text time_scale_format(struct time_scale scale, int64_t time_ms);
/* Live: "14:03[:27]", last time round, or how long ago: "10m". Otherwise "3:27", or "90s". */
bool time_scale_parse(struct time_scale scale, const char *text, int64_t *time_ms);
