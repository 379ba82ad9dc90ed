#include "net/transport/libcurl.h"

struct libcurl libcurl;

bool libcurl_load(struct error *error)
{
	static const char *const names[] = {LIBCURL_FUNCTIONS(LIBRARY_NAME) NULL};
	return library_load(LIBCURL_FILE, names, &libcurl, error);
}
