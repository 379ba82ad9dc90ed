/* The addresses that are not the internet: this machine's, its networks', and the reserved ones. */
#pragma once

#include <netinet/in.h>

#include "base/error.h"

enum {
	/* An IPv4 address is held in its IPv6 form, ::ffff:a.b.c.d. */
	MAPPED_PREFIX_BITS = 96
};

struct address_range {
	struct in6_addr first;
	int bits;
};

struct address_ranges {
	struct address_range *items; /* the owner frees it */
	size_t count, capacity;
};

/* `bits` counts as it is written after an address of that kind. */
struct address_range address_range_parse(const char *address, int bits);
void address_ranges_add(struct address_ranges *ranges, struct address_range range);
bool address_ranges_hold(const struct address_ranges *ranges, const struct sockaddr *address);

/* Adds them as they are now. */
bool private_ranges_list(struct address_ranges *ranges, struct error *error);
