/* The functions of libcurl that we call, such as libcurl.easy_init for curl_easy_init. */
#pragma once

#include <curl/curl.h>

#include "base/library.h"

/* clang-format off */
#define LIBCURL_FUNCTIONS(X) \
	X(curl_, global_init) X(curl_, global_cleanup) X(curl_, version_info) X(curl_, free) \
	X(curl_, getdate) X(curl_, slist_append) X(curl_, slist_free_all) \
	X(curl_, easy_init) X(curl_, easy_cleanup) X(curl_, easy_setopt) X(curl_, easy_getinfo) \
	X(curl_, easy_pause) X(curl_, easy_recv) X(curl_, easy_send) X(curl_, easy_strerror) \
	X(curl_, multi_init) X(curl_, multi_cleanup) X(curl_, multi_setopt) X(curl_, multi_assign) \
	X(curl_, multi_add_handle) X(curl_, multi_remove_handle) X(curl_, multi_info_read) \
	X(curl_, multi_socket_action) \
	X(curl_, url) X(curl_, url_cleanup) X(curl_, url_get) X(curl_, url_set) X(curl_, url_strerror)
/* clang-format on */

extern struct libcurl {
	LIBCURL_FUNCTIONS(LIBRARY_POINTER)
} libcurl;

/* Call it before any of them. */
bool libcurl_load(struct error *error);
