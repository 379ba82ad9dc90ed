#include "client/ports/login.h"

#include <string.h>

#include "base/encoding.h"
#include "base/units.h"
#include "term/urls.h"

enum {
	SEARCHED_HISTORY = 100
};

/* The port is in the URL itself, or in a parameter such as redirect_uri. 0 if there is none. */
static int port_named_in(const char *url)
{
	static const char *const hosts[] = {"//localhost:", "//127.0.0.1:"};
	struct buffer plain = {0};
	uint64_t port = 0;
	percent_decode(&plain, span_of(url));
	for (size_t i = 0; i < COUNT_OF(hosts) && port == 0; i++) {
		const char *found = strstr(buffer_text(&plain), hosts[i]);
		const char *digits = found ? found + strlen(hosts[i]) : "";
		if (!parse_number((struct span){digits, strspn(digits, "0123456789")}, UINT16_MAX,
		                  &port))
			port = 0;
	}
	buffer_finish(&plain);
	return (int)port;
}

static void consider(void *context, const char *url, struct range range)
{
	struct login *login = context;
	bool is_web = span_starts_with(span_of(url), "https://") ||
	              span_starts_with(span_of(url), "http://");
	int port = is_web ? port_named_in(url) : 0;
	if (port == 0)
		return;
	xstrset(&login->url, url);
	login->port = port;
}

struct login login_find(const struct terminal *terminal)
{
	struct login login = {0};
	int64_t screen = terminal_screen_line(terminal);
	int64_t first = terminal_clamp_line(terminal, screen - SEARCHED_HISTORY);
	urls_each(terminal, first, (int)(screen - first) + terminal_rows(terminal), consider,
	          &login);
	return login;
}
