#include "gateway/outside/private_ranges.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

enum {
	ADDRESS_BITS = 128
};

static const struct {
	const char *first;
	int bits;
} reserved[] = {
	{"0.0.0.0", 8},      {"10.0.0.0", 8},       {"100.64.0.0", 10}, /* carriers' NAT, and
                                                                           Tailscale */
	{"127.0.0.0", 8},    {"168.63.129.16", 32},                     /* Azure's host services */
	{"169.254.0.0", 16}, /* link-local, with the clouds' metadata services */
	{"172.16.0.0", 12},  {"192.0.0.0", 24},     {"192.168.0.0", 16}, {"198.18.0.0", 15},
	{"224.0.0.0", 3}, /* multicast, and all that follows */
	{"::", 96},          {"64:ff9b:1::", 48},   {"2002::", 16}, /* 6to4, which may stand for any
                                                                       IPv4 address */
	{"fc00::", 6}, /* unique local, link-local and multicast */
};

static struct in6_addr mapped(struct in_addr address)
{
	return (struct in6_addr){.s6_addr32 = {0, 0, htonl(UINT16_MAX), address.s_addr}};
}

static struct in6_addr address_of(const struct sockaddr *address)
{
	return address->sa_family == AF_INET
	               ? mapped(((const struct sockaddr_in *)address)->sin_addr)
	               : ((const struct sockaddr_in6 *)address)->sin6_addr;
}

static struct address_range range_of(struct in6_addr address, int bits)
{
	for (int bit = bits; bit < ADDRESS_BITS; bit++)
		address.s6_addr[bit / CHAR_BIT] &= (uint8_t) ~(0x80U >> bit % CHAR_BIT);
	return (struct address_range){address, bits};
}

struct address_range address_range_parse(const char *address, int bits)
{
	struct in_addr ipv4;
	struct in6_addr ipv6 = {0};
	if (inet_pton(AF_INET, address, &ipv4) == 1)
		return range_of(mapped(ipv4), MAPPED_PREFIX_BITS + bits);
	inet_pton(AF_INET6, address, &ipv6);
	return range_of(ipv6, bits);
}

void address_ranges_add(struct address_ranges *ranges, struct address_range range)
{
	ranges->items = xgrow(ranges->items, &ranges->capacity, ranges->count + 1, sizeof(range));
	ranges->items[ranges->count++] = range;
}

static bool range_holds(struct address_range range, struct in6_addr address)
{
	address = range_of(address, range.bits).first;
	return IN6_ARE_ADDR_EQUAL(&address, &range.first);
}

bool address_ranges_hold(const struct address_ranges *ranges, const struct sockaddr *address)
{
	struct in6_addr plain = address_of(address);
	/* NAT64 leads to the IPv4 address in the last four bytes. */
	if (range_holds(address_range_parse("64:ff9b::", MAPPED_PREFIX_BITS), plain))
		plain = mapped((struct in_addr){plain.s6_addr32[3]});
	for (size_t i = 0; i < ranges->count; i++)
		if (range_holds(ranges->items[i], plain))
			return true;
	return false;
}

static struct address_range network_of(const struct ifaddrs *interface)
{
	struct in6_addr mask = address_of(interface->ifa_netmask);
	int bits = ADDRESS_BITS;
	for (size_t i = interface->ifa_addr->sa_family == AF_INET ? 3 : 0; i < 4; i++)
		bits -= __builtin_popcount(~mask.s6_addr32[i]);
	return range_of(address_of(interface->ifa_addr), bits);
}

bool private_ranges_list(struct address_ranges *ranges, struct error *error)
{
	for (size_t i = 0; i < COUNT_OF(reserved); i++)
		address_ranges_add(ranges,
		                   address_range_parse(reserved[i].first, reserved[i].bits));
	struct ifaddrs *all;
	if (getifaddrs(&all) != 0)
		return error_set(error, ERROR_SYSTEM, "cannot list this machine's addresses: %s",
		                 strerror(errno));
	for (const struct ifaddrs *each = all; each; each = each->ifa_next)
		if (each->ifa_addr && each->ifa_netmask &&
		    (each->ifa_addr->sa_family == AF_INET || each->ifa_addr->sa_family == AF_INET6))
			address_ranges_add(ranges, network_of(each));
	freeifaddrs(all);
	return true;
}
