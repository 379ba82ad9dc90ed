#include "local/launch/etc.h"

#include <stdlib.h>

#include "base/files.h"
#include "local/launch/internet.h"
#include "local/launch/populate.h"

enum {
	HOST_FILE_LIMIT = 16 * 1024 * 1024
};

/*
 * What the system's programs need. The rest stays out: it holds tokens and passwords that the user
 * can read, and for root every key of the machine.
 */
static const char *const shared_patterns[] = {
	"/etc/{alternatives,ld.so.cache,localtime,os-release,debian_version}",
	"/etc/{protocols,services,mime.types,inputrc,terminfo,manpath.config,groff,fonts}",
	"/etc/ssl/{certs,cert.pem,openssl.cnf}",
	"/etc/pki/{ca-trust,tls/certs,tls/cert.pem,tls/openssl.cnf}",
	"/etc/{ca-certificates/extracted,crypto-policies}",
	"/etc/{vim,vimrc,nanorc,emacs,R,texmf,java*,maven/m2.conf,maven/logging}",
};

static bool add_users(struct bubblewrap *command, struct error *error)
{
	/* Files of every other user show as nobody's. */
	static const char groups[] =
		"root:x:0:\n" SANDBOX_USER ":x:" SANDBOX_USER_ID ":\nnogroup:x:65534:\n";
	char *users = xasprintf("root:x:0:0::/root:/bin/sh\n"
	                        "%s:x:%s:%s::%s:%s\n"
	                        "nobody:x:65534:65534::/nonexistent:/bin/false\n",
	                        SANDBOX_USER, SANDBOX_USER_ID, SANDBOX_USER_ID, SANDBOX_HOME,
	                        default_shell());
	bool added = bubblewrap_write(command, "/etc/passwd", users, error) &&
	             bubblewrap_write(command, "/etc/group", groups, error);
	free(users);
	return added;
}

/* A file that this machine lacks is simply empty in the sandbox. */
static void append_host_file(struct buffer *text, const char *path)
{
	struct error ignored;
	file_read(path, HOST_FILE_LIMIT, text, &ignored);
}

static bool add_names(struct bubblewrap *command, const char *sandbox, enum sandbox_network network,
                      struct error *error)
{
	struct buffer hosts = {0}, resolver = {0};
	buffer_printf(&hosts, "127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %.63s\n", sandbox);
	if (network == SANDBOX_NETWORK_HOST) {
		append_host_file(&hosts, "/etc/hosts");
		append_host_file(&resolver, "/etc/resolv.conf");
	} else if (network == SANDBOX_NETWORK_INTERNET) {
		buffer_append_text(&resolver, "nameserver " INTERNET_RESOLVER "\n");
	}
	bool added = bubblewrap_write(command, "/etc/nsswitch.conf", "hosts: files dns\n", error) &&
	             bubblewrap_write(command, "/etc/hosts", buffer_text(&hosts), error) &&
	             bubblewrap_write(command, "/etc/resolv.conf", buffer_text(&resolver), error);
	buffer_finish(&hosts);
	buffer_finish(&resolver);
	return added;
}

bool etc_add(struct bubblewrap *command, const char *sandbox, enum sandbox_network network,
             struct error *error)
{
	if (!add_users(command, error) || !add_names(command, sandbox, network, error))
		return false;
	for (size_t i = 0; i < COUNT_OF(shared_patterns); i++)
		bubblewrap_share(command, shared_patterns[i]);
	BUBBLEWRAP_ADD(command, "--symlink", "/proc/self/mounts", "/etc/mtab");
	return true;
}
