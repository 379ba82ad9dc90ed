#include "client/stream/backoff.h"

#include <sodium.h>

enum {
	FIRST_DELAY_MS = 250,
	MOST_DOUBLINGS = 5,
};

uint64_t backoff_delay_ms(unsigned failures)
{
	if (failures == 0)
		return 0;
	unsigned doublings = failures - 1 < MOST_DOUBLINGS ? failures - 1 : MOST_DOUBLINGS;
	uint32_t longest = (uint32_t)FIRST_DELAY_MS << doublings;
	return longest - randombytes_uniform(longest / 2);
}
