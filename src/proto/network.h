/* What a sandbox may reach, as users write it, and the count of what it has tried to. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

enum {
	HOST_NAME_SIZE = 254,
	SECRET_NAME_SIZE = 128,
	HTTP_PORT = 80,
	HTTPS_PORT = 443,
	/* Of `struct traffic`s for one sandbox. */
	TRAFFIC_LIMIT = 1024,
};

/* HOST[:PORT]. */
struct host_rule {
	char host[HOST_NAME_SIZE]; /* in lower case: a name, a pattern with stars, or an address */
	int port;                  /* 0 stands for 80 and 443 */
	bool is_address;
};

/* Each of these fails with ERROR_USAGE. */
bool host_rule_parse(const char *text, struct host_rule *rule, struct error *error);
bool host_rule_check(const char *text, struct error *error);
bool host_port_check(const char *text, struct error *error);
/* NAME@HOST[:PORT]. */
bool secret_rule_parse(const char *text, char name[SECRET_NAME_SIZE], struct host_rule *rule,
                       struct error *error);
bool secret_rule_check(const char *text, struct error *error);
bool secret_name_check(const char *name, struct error *error);

/* A pattern matches only names, and never an address. */
bool host_rule_matches(const struct host_rule *rule, const char *host);
bool host_rule_allows(const struct host_rule *rule, const char *host, int port);
/* Whether it is made of what a host's name may hold, in lower case. */
bool host_name_is_plain(const char *name);

struct host_text {
	char text[HOST_NAME_SIZE + sizeof("[]:65535")];
};

/* HOST:PORT, with brackets round an IPv6 address. */
struct host_text host_and_port(const char *host, int port);
/* The same, with no port if that is 80 or 443: the rule that a user would write. */
struct host_text host_rule_for(const char *host, int port);

/* The connections to one host and port that were allowed, or those that were refused. */
struct traffic {
	char host[HOST_NAME_SIZE];
	int port;
	bool allowed;
	uint64_t count;
	uint64_t last_ms; /* since 1970 */
	/* Why the last one failed, if not simply for want of a rule. Printable, or empty. */
	char problem[256];
	/* What --allow-host would let it through. Empty if none would, or if it has been given. */
	struct host_text remedy;
};

json_t *traffic_to_json(const struct traffic *traffic);
bool traffic_from_json(const json_t *object, struct traffic *traffic);
