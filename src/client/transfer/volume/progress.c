#include "client/transfer/volume/progress.h"

enum {
	SHORTEST_MEASURE_MS = 300
};

uint64_t meter_sample(struct meter *meter, uint64_t now_ms, uint64_t bytes)
{
	size_t newest = meter->count++ % METER_SAMPLES;
	size_t oldest = meter->count <= METER_SAMPLES ? 0 : meter->count % METER_SAMPLES;
	meter->samples[newest].time_ms = now_ms;
	meter->samples[newest].bytes = bytes;

	uint64_t elapsed_ms = now_ms - meter->samples[oldest].time_ms;
	if (elapsed_ms < SHORTEST_MEASURE_MS || bytes < meter->samples[oldest].bytes)
		return 0;
	return (bytes - meter->samples[oldest].bytes) * 1000 / elapsed_ms;
}
