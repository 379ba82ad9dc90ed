#pragma once

#include <stdint.h>

/* For intervals. Code on the client's loop asks the loop, whose clock tests can drive. */
uint64_t clock_monotonic_ms(void);
/* Since 1970, for what is stored or shown. */
uint64_t clock_wall_ms(void);
