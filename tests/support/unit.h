/* What every C test includes: cmocka, and a seeded generator for property tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state)

/* SplitMix64: the same seed gives the same cases on every machine. */
static inline uint64_t rng_next(uint64_t *seed)
{
	uint64_t mixed = (*seed += 0x9e3779b97f4a7c15U);
	mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
	mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
	return mixed ^ (mixed >> 31);
}

/* A number from 0 to `bound` - 1. */
static inline size_t rng_below(uint64_t *seed, size_t bound)
{
	return (size_t)(rng_next(seed) % bound);
}
