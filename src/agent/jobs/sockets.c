#include "agent/jobs/sockets.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	REPLY_SIZE = 32 * 1024,
	LINE_SIZE = 256,
};

static bool read_replies(int fd, struct listening_sockets *sockets)
{
	struct nlmsghdr replies[REPLY_SIZE / sizeof(struct nlmsghdr)];
	for (ssize_t left; (left = recv(fd, replies, sizeof(replies), MSG_DONTWAIT)) > 0;) {
		for (struct nlmsghdr *reply = replies; NLMSG_OK(reply, left);
		     reply = NLMSG_NEXT(reply, left)) {
			if (reply->nlmsg_type != SOCK_DIAG_BY_FAMILY)
				return reply->nlmsg_type == NLMSG_DONE &&
				       *(int *)NLMSG_DATA(reply) == 0;
			const struct inet_diag_msg *found = NLMSG_DATA(reply);
			listening_sockets_add(sockets, found->idiag_inode,
			                      ntohs(found->id.idiag_sport));
		}
	}
	return false;
}

static bool ask_kernel(int family, struct listening_sockets *sockets)
{
	const struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 query;
	} request = {
		{sizeof(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
		{(uint8_t)family, IPPROTO_TCP, .idiag_states = 1 << TCP_LISTEN},
	};
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	if (fd < 0)
		return false;
	bool answered = send(fd, &request, sizeof(request), 0) > 0 && read_replies(fd, sockets);
	close(fd);
	return answered;
}

static void read_table(const char *path, struct listening_sockets *sockets)
{
	FILE *table = fopen(path, "re");
	if (!table)
		return;
	for (char line[LINE_SIZE]; fgets(line, sizeof(line), table);)
		listening_sockets_add_line(sockets, line);
	fclose(table);
}

/* The tables in /proc cost milliseconds even when empty: they search all connections' buckets. */
void sockets_find_listening(struct listening_sockets *sockets)
{
	if (!ask_kernel(AF_INET, sockets))
		read_table("/proc/net/tcp", sockets);
	if (!ask_kernel(AF_INET6, sockets))
		read_table("/proc/net/tcp6", sockets);
}

bool sockets_digest_listening(uint64_t *digest)
{
	struct listening_sockets sockets = {0};
	bool answered = ask_kernel(AF_INET, &sockets);
	ask_kernel(AF_INET6, &sockets); /* which a kernel may lack */
	*digest = 0;
	for (size_t i = 0; i < sockets.count; i++)
		*digest = *digest * 65599 + sockets.items[i].inode;
	listening_sockets_finish(&sockets);
	return answered;
}
