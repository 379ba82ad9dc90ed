#include "gateway/inside/routes.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* With no address but 127.0.0.1, the C library takes the machine to be without IPv4. */
#define OWN_ADDRESS "198.18.0.1"

struct route_request {
	struct nlmsghdr header;
	struct rtmsg route;
	struct rtattr destination_tag;
	uint32_t destination;
	struct rtattr device_tag;
	int device;
};

/* To the local table, where the kernel looks for its own addresses. Sets errno. */
static bool add_route(int netlink, unsigned char type, struct address_range range, int device)
{
	struct route_request request = {
		{sizeof(request), RTM_NEWROUTE,
	         NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE | NLM_F_APPEND},
		{AF_INET, (unsigned char)(range.bits - MAPPED_PREFIX_BITS),
	         .rtm_table = RT_TABLE_LOCAL, .rtm_protocol = RTPROT_STATIC,
	         .rtm_scope = type == RTN_LOCAL ? RT_SCOPE_HOST : RT_SCOPE_LINK, .rtm_type = type},
		{RTA_LENGTH(sizeof(uint32_t)), RTA_DST},
		range.first.s6_addr32[3],
		{RTA_LENGTH(sizeof(int)), RTA_OIF},
		device,
	};
	struct {
		struct nlmsghdr header;
		struct nlmsgerr result;
	} reply;
	if (send(netlink, &request, sizeof(request), 0) < 0 ||
	    recv(netlink, &reply, sizeof(reply), 0) < 0)
		return false;
	errno = -reply.result.error;
	return errno == 0 || errno == EEXIST;
}

/* Returns a netlink socket, or -1 with errno set. */
static int open_routes(const struct network_namespace *inside, const char *device, int *index)
{
	struct ifreq request = {0};
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", device);
	int netlink = namespace_socket(inside, AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
	/* A missing device leaves the index 0, for which every route is refused. */
	if (netlink >= 0)
		ioctl(netlink, SIOCGIFINDEX, &request);
	*index = request.ifr_ifindex;
	return netlink;
}

static bool finish(int fd, bool done, struct error *error)
{
	if (!done)
		error_set(error, ERROR_SYSTEM, "cannot set up the sandbox's network: %s",
		          strerror(errno));
	if (fd >= 0)
		close(fd);
	return done;
}

static bool add_own_address(const struct network_namespace *inside, struct error *error)
{
	struct ifreq request = {.ifr_name = "lo:1"};
	struct sockaddr_in address = {AF_INET, 0, {inet_addr(OWN_ADDRESS)}};
	memcpy(&request.ifr_addr, &address, sizeof(address));
	int fd = namespace_socket(inside, AF_INET, SOCK_DGRAM, 0);
	return finish(fd, fd >= 0 && ioctl(fd, SIOCSIFADDR, &request) == 0, error);
}

bool routes_keep_all(const struct network_namespace *inside, struct error *error)
{
	int device, netlink = open_routes(inside, "lo", &device);
	bool added = netlink >= 0 &&
	             add_route(netlink, RTN_LOCAL, address_range_parse("0.0.0.0", 0), device);
	return finish(netlink, added, error) && add_own_address(inside, error);
}

/*
 * These are not "unreachable" routes, and they name `device` and not the loopback. Any program may
 * bind its socket to a device. The kernel then passes over the routes of other devices, and takes
 * an address with no route to be a neighbour, whom pasta would answer for. That goes for
 * 127.0.0.0/8 too, which slirp4netns would then take to this machine's loopback.
 */
bool routes_keep(const struct network_namespace *inside, const char *device,
                 const struct address_ranges *ranges, struct address_range helper,
                 struct error *error)
{
	int index, netlink = open_routes(inside, device, &index);
	bool added = netlink >= 0 && add_route(netlink, RTN_UNICAST, helper, index);
	for (size_t i = 0; added && i < ranges->count; i++)
		if (IN6_IS_ADDR_V4MAPPED(&ranges->items[i].first))
			added = add_route(netlink, RTN_LOCAL, ranges->items[i], index);
	return finish(netlink, added, error);
}
