/* The little of DNS that the gateway needs: reading one question, and answering it. No I/O. */
#pragma once

#include <arpa/nameser.h>
#include <netinet/in.h>

#include "proto/network.h"

struct dns_message {
	unsigned char bytes[2 * NS_PACKETSZ]; /* a question fills at most half */
	size_t length;
};

struct dns_question {
	char name[HOST_NAME_SIZE]; /* in lower case; empty if no host can have that name */
	bool wants_ipv4;
};

/* False if it is not a question. Otherwise the message is cut down to that, ready for an answer. */
bool dns_read_question(struct dns_message *message, struct dns_question *question);
/* `address` may be NULL. */
void dns_answer(struct dns_message *message, ns_rcode code, const struct in_addr *address);
