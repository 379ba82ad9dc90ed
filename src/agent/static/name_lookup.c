/*
 * Linked into the static agent alone. glibc would look names up with the plug-ins that the
 * machine's /etc/nsswitch.conf lists, and those crash a static program unless they come from the
 * very same glibc. This keeps it to the two sources that it has built in.
 */
#include <stdlib.h>

#ifdef __GLIBC__
#include <nss.h>

__attribute__((constructor)) static void use_built_in_sources(void)
{
	__nss_configure_lookup("hosts", "files dns");
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
	__nss_configure_lookup("services", "files");
}
#endif
