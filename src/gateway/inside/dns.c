#include "gateway/inside/dns.h"

#include <ctype.h>
#include <resolv.h>
#include <string.h>

enum {
	TIME_TO_LIVE_S = 10
};

bool dns_read_question(struct dns_message *message, struct dns_question *question)
{
	HEADER header;
	if (message->length <= sizeof(header) || message->length > NS_PACKETSZ)
		return false;
	memcpy(&header, message->bytes, sizeof(header));
	const unsigned char *at = message->bytes + sizeof(header);
	const unsigned char *end = message->bytes + message->length;
	char name[NS_MAXDNAME];
	int size = dn_expand(message->bytes, end, at, name, sizeof(name));
	if (header.qr || header.opcode != ns_o_query || ntohs(header.qdcount) != 1 || size < 0 ||
	    end - at < size + NS_QFIXEDSZ)
		return false;
	at += size;
	message->length = (size_t)(at - message->bytes) + NS_QFIXEDSZ;

	static const unsigned char ipv4[NS_QFIXEDSZ] = {0, ns_t_a, 0, ns_c_in};
	*question = (struct dns_question){.wants_ipv4 = memcmp(at, ipv4, sizeof(ipv4)) == 0};
	size_t length = strlen(name);
	for (size_t i = 0; i < length; i++)
		name[i] = (char)tolower((unsigned char)name[i]);
	if (length < sizeof(question->name) && host_name_is_plain(name))
		memcpy(question->name, name, length);
	return true;
}

void dns_answer(struct dns_message *message, ns_rcode code, const struct in_addr *address)
{
	HEADER asked;
	memcpy(&asked, message->bytes, sizeof(asked));
	HEADER header = {.id = asked.id, .rd = asked.rd, .qr = 1, .ra = 1, .rcode = code};
	header.qdcount = htons(1);
	header.ancount = htons(address != NULL);
	memcpy(message->bytes, &header, sizeof(header));
	if (!address)
		return;
	/* It starts with a pointer to the question's name. */
	static const unsigned char record[] = {
		NS_CMPRSFLGS,   NS_HFIXEDSZ, 0,          ns_t_a, 0, ns_c_in, 0, 0, 0,
		TIME_TO_LIVE_S, 0,           NS_INADDRSZ};
	memcpy(message->bytes + message->length, record, sizeof(record));
	memcpy(message->bytes + message->length + sizeof(record), address, sizeof(*address));
	message->length += sizeof(record) + sizeof(*address);
}
