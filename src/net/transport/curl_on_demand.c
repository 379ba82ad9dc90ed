/*
 * Stands in for libcurl at link time, and loads it when it is first called. It brings some thirty
 * libraries, and loading them is half of a local sandbox's start unless the two overlap.
 *
 * A function of libcurl that the link reports as missing takes one more line here.
 */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define LIBRARY "libcurl.so.4"

static void *library;

static void *or_abort(void *found)
{
	if (!found) {
		fprintf(stderr, "dunemux: %s\n  install libcurl\n", dlerror());
		abort();
	}
	return found;
}

static void load(void)
{
	library = or_abort(dlopen(LIBRARY, RTLD_LAZY));
}

static void *look_up(void *_Atomic *known, const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (!*known) {
		pthread_once(&once, load);
		*known = or_abort(dlsym(library, name));
	}
	return *known;
}

/* Begins a function that links as `name`. Its header's types differ from release to release. */
#define STAND_IN(type, name, parameters) \
	type stand_in_##name parameters __asm__(#name); \
	static void *_Atomic known_##name; \
	type stand_in_##name parameters

#define REAL(name) ((__typeof__(&(name)))look_up(&known_##name, #name))

#define FORWARD(type, name, parameters, ...) \
	STAND_IN(type, name, parameters) \
	{ \
		return REAL(name)(__VA_ARGS__); \
	}

#define FORWARD_VOID(name, parameters, ...) \
	STAND_IN(void, name, parameters) \
	{ \
		REAL(name)(__VA_ARGS__); \
	}

/* An option's number tells the type of its value. */
#define FORWARD_SETTER(type, name, parameters) \
	STAND_IN(type, name, parameters) \
	{ \
		va_list rest; \
		va_start(rest, option); \
		type result; \
		if (option < CURLOPTTYPE_OBJECTPOINT) \
			result = REAL(name)(handle, option, va_arg(rest, long)); \
		else if (option >= CURLOPTTYPE_OFF_T && option < CURLOPTTYPE_BLOB) \
			result = REAL(name)(handle, option, va_arg(rest, curl_off_t)); \
		else \
			result = REAL(name)(handle, option, va_arg(rest, void *)); \
		va_end(rest); \
		return result; \
	}

/* clang-format off */
FORWARD(CURLcode, curl_global_init, (long flags), flags)
FORWARD_VOID(curl_global_cleanup, (void))
FORWARD(curl_version_info_data *, curl_version_info, (CURLversion age), age)
FORWARD_VOID(curl_free, (void *p), p)
FORWARD(time_t, curl_getdate, (const char *p, const time_t *unused), p, unused)
FORWARD(struct curl_slist *, curl_slist_append, (struct curl_slist *list, const char *data),
        list, data)
FORWARD_VOID(curl_slist_free_all, (struct curl_slist *list), list)

FORWARD(CURL *, curl_easy_init, (void))
FORWARD_VOID(curl_easy_cleanup, (CURL *curl), curl)
FORWARD_SETTER(CURLcode, curl_easy_setopt, (CURL *handle, CURLoption option, ...))
FORWARD(CURLcode, curl_easy_pause, (CURL *handle, int bitmask), handle, bitmask)
FORWARD(CURLcode, curl_easy_recv, (CURL *curl, void *buffer, size_t buflen, size_t *n),
        curl, buffer, buflen, n)
FORWARD(CURLcode, curl_easy_send, (CURL *curl, const void *buffer, size_t buflen, size_t *n),
        curl, buffer, buflen, n)
FORWARD(const char *, curl_easy_strerror, (CURLcode code), code)

FORWARD(CURLM *, curl_multi_init, (void))
FORWARD(CURLMcode, curl_multi_cleanup, (CURLM *multi), multi)
FORWARD_SETTER(CURLMcode, curl_multi_setopt, (CURLM *handle, CURLMoption option, ...))
FORWARD(CURLMcode, curl_multi_add_handle, (CURLM *multi, CURL *curl), multi, curl)
FORWARD(CURLMcode, curl_multi_remove_handle, (CURLM *multi, CURL *curl), multi, curl)
FORWARD(CURLMcode, curl_multi_assign, (CURLM *multi, curl_socket_t fd, void *data), multi, fd, data)
FORWARD(CURLMsg *, curl_multi_info_read, (CURLM *multi, int *left), multi, left)
FORWARD(CURLMcode, curl_multi_socket_action, (CURLM *multi, curl_socket_t fd, int mask, int *left),
        multi, fd, mask, left)

FORWARD(CURLU *, curl_url, (void))
FORWARD_VOID(curl_url_cleanup, (CURLU *handle), handle)
FORWARD(CURLUcode, curl_url_get, (CURLU *url, CURLUPart what, char **part, unsigned flags),
        url, what, part, flags)
FORWARD(CURLUcode, curl_url_set, (CURLU *url, CURLUPart what, const char *part, unsigned flags),
        url, what, part, flags)
FORWARD(const char *, curl_url_strerror, (CURLUcode code), code)
/* clang-format on */

STAND_IN(CURLcode, curl_easy_getinfo, (CURL * curl, CURLINFO info, ...))
{
	va_list rest;
	va_start(rest, info);
	CURLcode result = REAL(curl_easy_getinfo)(curl, info, va_arg(rest, void *));
	va_end(rest);
	return result;
}
