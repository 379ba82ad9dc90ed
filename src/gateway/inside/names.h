/*
 * The addresses that stand for hosts' names inside a sandbox. They are from 198.19.0.0/16, which
 * the internet does not use. Past the limit, the name that was asked for longest ago is forgotten.
 */
#pragma once

#include <netinet/in.h>

#include "proto/network.h"

enum {
	NAME_LIMIT = 2048
};

struct known_name {
	char *host;
	struct in_addr address;
	uint64_t used; /* larger is later */
};

/* Zero-filled is empty. */
struct name_table {
	struct known_name items[NAME_LIMIT];
	size_t count;
	uint64_t clock;
	uint16_t last_number;
};

/* If that makes room by forgetting another name, `*forgotten` is its address; otherwise 0. */
struct in_addr name_table_assign(struct name_table *table, const char *host,
                                 struct in_addr *forgotten);
/* Borrowed until the next assignment. NULL if the address stands for none. */
const char *name_table_find(const struct name_table *table, struct in_addr address);
