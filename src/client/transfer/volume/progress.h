/* How far a transfer has got: written by its thread and its calls, and read by the queue. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct transfer_progress {
	_Atomic uint64_t done_bytes;
	_Atomic uint64_t partial_bytes; /* of the file or bundle under way */
	_Atomic uint64_t resumed_bytes; /* of both, those that an earlier attempt had sent */
	_Atomic uint64_t total_bytes;
	atomic_bool total_known;
	atomic_size_t done_files, total_files, unchanged_files;
	atomic_bool reconnecting;
	char *_Atomic destination; /* set once */
};

enum {
	METER_SAMPLES = 30
};

/* The rate over the latest samples. Zero-filled is ready. */
struct meter {
	struct {
		uint64_t time_ms, bytes;
	} samples[METER_SAMPLES];
	size_t count;
};

/* Notes that `bytes` have moved by now. Returns bytes a second, or 0 if it is too soon to say. */
uint64_t meter_sample(struct meter *meter, uint64_t now_ms, uint64_t bytes);
