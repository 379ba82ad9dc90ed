/* Asks the kernel for the peer's socket by its addresses: see sock_diag(7). */
#include "client/ports/peer.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

enum {
	/* Naming it also finds a socket that is bound to that device. */
	LOOPBACK_INTERFACE = 1
};

static enum peer_lookup ask_kernel(int netlink, struct inet_diag_sockid id, uid_t *owner)
{
	struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 request;
	} question = {
		{sizeof(question), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
		{.sdiag_family = AF_INET, .sdiag_protocol = IPPROTO_TCP, .id = id},
	};
	struct {
		struct nlmsghdr header;
		struct inet_diag_msg socket;
	} answer;
	/* The answer is queued before send returns. */
	if (send(netlink, &question, sizeof(question), 0) < 0 ||
	    recv(netlink, &answer, sizeof(answer), MSG_DONTWAIT) < 0)
		return PEER_LOOKUP_FAILED;
	if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
		return PEER_UNKNOWN;
	*owner = answer.socket.idiag_uid;
	/* For a socket that no program holds any more, the kernel may name root. */
	return *owner == 0 && answer.socket.idiag_inode == 0 ? PEER_UNKNOWN : PEER_FOUND;
}

enum peer_lookup peer_find_owner(int fd, uid_t *owner)
{
	struct sockaddr_in ours = {0}, theirs = {0};
	if (getsockname(fd, (struct sockaddr *)&ours, &(socklen_t){sizeof(ours)}) != 0 ||
	    getpeername(fd, (struct sockaddr *)&theirs, &(socklen_t){sizeof(theirs)}) != 0)
		return PEER_UNKNOWN;
	int netlink = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	if (netlink < 0)
		return errno == EAFNOSUPPORT || errno == EPROTONOSUPPORT ? PEER_UNKNOWN
		                                                         : PEER_LOOKUP_FAILED;
	const struct inet_diag_sockid id = {
		.idiag_sport = theirs.sin_port,
		.idiag_dport = ours.sin_port,
		.idiag_src = {theirs.sin_addr.s_addr},
		.idiag_dst = {ours.sin_addr.s_addr},
		.idiag_if = LOOPBACK_INTERFACE,
		.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE},
	};
	enum peer_lookup result = ask_kernel(netlink, id, owner);
	close(netlink);
	return result;
}
