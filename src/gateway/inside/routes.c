#include "gateway/inside/routes.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* With no address but 127.0.0.1, the C library takes the machine to be without IPv4. */
#define OWN_ADDRESS "198.18.0.1"

enum {
	CREATING = NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE,
	FILTER_STEPS = 11,
};

/* A queueing discipline ends before `options_tag`. A filter has all of it. */
struct traffic_control_request {
	struct nlmsghdr header;
	struct tcmsg where;
	struct rtattr kind_tag;
	char kind[8];
	struct rtattr options_tag;
	struct rtattr flags_tag;
	uint32_t flags;
	struct rtattr count_tag;
	uint16_t count, padding;
	struct rtattr steps_tag;
	struct sock_filter steps[FILTER_STEPS];
};

struct route_request {
	struct nlmsghdr header;
	struct rtmsg route;
	struct rtattr destination_tag;
	uint32_t destination;
	struct rtattr device_tag;
	int device;
};

/* Sets errno. What exists already is no failure. */
static bool netlink_ask(int netlink, const struct nlmsghdr *request)
{
	struct {
		struct nlmsghdr header;
		struct nlmsgerr result;
	} reply;
	if (send(netlink, request, request->nlmsg_len, 0) < 0 ||
	    recv(netlink, &reply, sizeof(reply), 0) < 0)
		return false;
	errno = -reply.result.error;
	return errno == 0 || errno == EEXIST;
}

/* To the local table, where the kernel looks for its own addresses. Sets errno. */
static bool add_route(int netlink, unsigned char type, struct address_range range, int device)
{
	struct route_request request = {
		{sizeof(request), RTM_NEWROUTE, CREATING | NLM_F_APPEND},
		{AF_INET, (unsigned char)(range.bits - MAPPED_PREFIX_BITS),
	         .rtm_table = RT_TABLE_LOCAL, .rtm_protocol = RTPROT_STATIC,
	         .rtm_scope = type == RTN_LOCAL ? RT_SCOPE_HOST : RT_SCOPE_LINK, .rtm_type = type},
		{RTA_LENGTH(sizeof(uint32_t)), RTA_DST},
		range.first.s6_addr32[3],
		{RTA_LENGTH(sizeof(int)), RTA_OIF},
		device,
	};
	return netlink_ask(netlink, &request.header);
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
 * Drops what no route can stop: multicast and broadcast from a socket that is bound to the device,
 * and all but DNS to the resolver. A kernel without the modules for this has only the routes.
 */
static void filter_device(int netlink, int device, uint32_t resolver)
{
	size_t options_at = offsetof(struct traffic_control_request, options_tag);
	struct traffic_control_request discipline = {
		{(uint32_t)options_at, RTM_NEWQDISC, CREATING},
		{.tcm_ifindex = device,
	         .tcm_handle = TC_H_MAJ(TC_H_CLSACT),
	         .tcm_parent = TC_H_CLSACT},
		{RTA_LENGTH(sizeof(discipline.kind)), TCA_KIND},
		"clsact",
	};
	struct traffic_control_request filter = {
		{sizeof(filter), RTM_NEWTFILTER, CREATING},
		{.tcm_ifindex = device,
	         .tcm_parent = TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS),
	         .tcm_info = htons(ETH_P_ALL)},
		discipline.kind_tag,
		"bpf",
		{(unsigned short)(sizeof(filter) - options_at), TCA_OPTIONS},
		{RTA_LENGTH(sizeof(filter.flags)), TCA_BPF_FLAGS},
		TCA_BPF_FLAG_ACT_DIRECT,
		{RTA_LENGTH(sizeof(filter.count)), TCA_BPF_OPS_LEN},
		FILTER_STEPS,
		.steps_tag = {RTA_LENGTH(sizeof(filter.steps)), TCA_BPF_OPS},
		/* Every jump that decides leads to one of the last two steps. */
		.steps =
			{
				BPF_STMT(BPF_LD | BPF_H | BPF_ABS,
	                                 offsetof(struct ethhdr, h_proto)),
				BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETH_P_ARP, 7, 0),
				BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETH_P_IP, 0, 7),
				BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
	                                 ETH_HLEN + offsetof(struct iphdr, daddr)),
				BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, INADDR_UNSPEC_GROUP, 5, 0),
				BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, resolver, 0, 3),
				BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, ETH_HLEN),
				BPF_STMT(BPF_LD | BPF_H | BPF_IND, ETH_HLEN + sizeof(in_port_t)),
				BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NS_DEFAULTPORT, 0, 1),
				BPF_STMT(BPF_RET | BPF_K, TC_ACT_OK),
				BPF_STMT(BPF_RET | BPF_K, TC_ACT_SHOT),
			},
	};
	if (netlink_ask(netlink, &discipline.header))
		netlink_ask(netlink, &filter.header);
}

/*
 * These are not "unreachable" routes, and they name `device` and not the loopback. Any program may
 * bind its socket to a device. The kernel then passes over the routes of other devices, and takes
 * an address with no route to be a neighbour, whom pasta would answer for. That goes for
 * 127.0.0.0/8 too, which slirp4netns would then take to this machine's loopback.
 */
bool routes_keep(const struct network_namespace *inside, const char *device,
                 const struct address_ranges *ranges, struct address_range resolver,
                 struct error *error)
{
	int index, netlink = open_routes(inside, device, &index);
	bool added = netlink >= 0 && add_route(netlink, RTN_UNICAST, resolver, index);
	for (size_t i = 0; added && i < ranges->count; i++)
		if (IN6_IS_ADDR_V4MAPPED(&ranges->items[i].first))
			added = add_route(netlink, RTN_LOCAL, ranges->items[i], index);
	if (added)
		filter_device(netlink, index, ntohl(resolver.first.s6_addr32[3]));
	return finish(netlink, added, error);
}
