/* What each program of ours does first. */
#pragma once

/* Opens any standard descriptor that is closed, and raises the limit on the others if it can. */
void prepare_descriptors(void);
