#include "gateway/inside/resets.h"

#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <stddef.h>

struct reset_packet {
	struct iphdr ip; /* the kernel's own resets have no options */
	struct tcphdr tcp;
};

/* The answer to a SYN for a closed port has RST and ACK, and the sequence number 0. */
int resets_open(const struct network_namespace *inside)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offsetof(struct reset_packet, tcp.th_flags)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_RST | TH_ACK, 0, 5),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct reset_packet, tcp.th_seq)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 3),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offsetof(struct reset_packet, ip.saddr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, IN_LOOPBACKNET, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, sizeof(struct reset_packet)),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog filter = {COUNT_OF(steps), steps};
	int fd = namespace_socket(inside, AF_INET, SOCK_RAW | SOCK_NONBLOCK, IPPROTO_TCP);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) != 0)
		return -1;
	/* What came before the filter did. */
	while (recv(fd, NULL, 0, 0) >= 0)
		;
	return fd;
}

bool resets_read(int fd, struct in_addr *address, int *port)
{
	struct reset_packet packet;
	/* One from another machine, behind --internet, is no refusal of ours. */
	while (recv(fd, &packet, sizeof(packet), 0) == sizeof(packet))
		if (packet.ip.saddr == packet.ip.daddr) {
			address->s_addr = packet.ip.saddr;
			*port = ntohs(packet.tcp.th_sport);
			return true;
		}
	return false;
}
