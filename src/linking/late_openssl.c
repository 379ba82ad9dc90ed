/*
 * Stands in for each function of OpenSSL that our programs call, themselves or through
 * libwebsockets: it loads the system's library, and passes the call on. Only TLS and certificates
 * come here: a share's, a listening agent's, and those of the gateway's secrets.
 *
 * base/library.h needs the callers to name its table, which libwebsockets cannot. So the stand-ins
 * have the functions' own names, and one signature for all: these take and return only integers
 * and pointers, which Linux on x86-64 and arm64 passes alike, and they ignore what is left over.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/library.h"
#include "openssl_functions.h"

typedef uintptr_t word;

#define POINTER(name) word (*(name))(word, ...);
#define NAME(name) #name,

static struct {
	OPENSSL_FUNCTIONS(POINTER)
} openssl;

/* The callers have no way to fail, as when memory runs out. libssl brings libcrypto with it. */
static void load(void)
{
	static const char *const names[] = {OPENSSL_FUNCTIONS(NAME) NULL};
	struct error error;
	if (library_load(LIBSSL_FILE, names, &openssl, &error))
		return;
	fprintf(stderr, "dunemux: %s\n  %s\n", error.cause, error.next_step);
	abort();
}

#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j
/*
 * Hidden, so that libcurl and OpenSSL itself go on calling the real ones. Weak, since the parts of
 * libcrypto that come with SHA-256 may define one.
 */
#define STAND_IN(name) \
	__attribute__((weak, visibility("hidden"))) word name(PARAMETERS); \
	word name(PARAMETERS) \
	{ \
		load(); \
		return openssl.name(a, b, c, d, e, f, g, h, i, j); \
	}

OPENSSL_FUNCTIONS(STAND_IN)
