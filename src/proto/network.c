#include "proto/network.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "proto/json.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_."
#define HOST_ADVICE "write it like api.example.com, *.example.com or db.example.com:5432"

static bool parse_port(const char *text, int *port)
{
	uint64_t number = 0;
	bool valid = parse_number(span_of(text), UINT16_MAX, &number) && number > 0;
	*port = (int)number;
	return valid;
}

static bool is_made_of(const char *name, const char *characters)
{
	return name[0] && name[0] != '.' && name[0] != '-' && !strstr(name, "..") &&
	       !name[strspn(name, characters)];
}

bool host_name_is_plain(const char *name)
{
	return is_made_of(name, NAME_CHARACTERS);
}

/* Rewrites an address in its one usual form. */
static bool normalize_address(int family, char host[HOST_NAME_SIZE])
{
	struct in6_addr address;
	return inet_pton(family, host, &address) == 1 &&
	       inet_ntop(family, &address, host, HOST_NAME_SIZE);
}

static bool parse_host(struct span text, struct host_rule *rule)
{
	bool bracketed =
		text.length > 2 && text.data[0] == '[' && text.data[text.length - 1] == ']';
	if (bracketed)
		text = (struct span){text.data + 1, text.length - 2};
	else if (text.length > 1 && text.data[text.length - 1] == '.' &&
	         text.data[text.length - 2] != '.')
		text.length--;
	if (text.length >= sizeof(rule->host))
		return false;
	for (size_t i = 0; i < text.length; i++)
		rule->host[i] = (char)tolower((unsigned char)text.data[i]);
	if (text_equals(rule->host, "localhost"))
		snprintf(rule->host, sizeof(rule->host), "127.0.0.1");
	rule->is_address = normalize_address(bracketed ? AF_INET6 : AF_INET, rule->host);
	return rule->is_address || (!bracketed && is_made_of(rule->host, NAME_CHARACTERS "*"));
}

bool host_rule_parse(const char *text, struct host_rule *rule, struct error *error)
{
	*rule = (struct host_rule){0};
	const char *colon = strrchr(text, ':');
	if (colon && strchr(colon, ']'))
		colon = NULL;
	if (strchr(text, '/'))
		error_set(error, ERROR_USAGE,
		          "\"%s\" will not do: give one host, and not a URL or a range", text);
	else if (!parse_host((struct span){text, colon ? (size_t)(colon - text) : strlen(text)},
	                     rule))
		error_set(error, ERROR_USAGE, "\"%s\" is not a host's name or address", text);
	else if (colon && !parse_port(colon + 1, &rule->port))
		error_set(error, ERROR_USAGE, "\"%s\" has no port from 1 to 65535", text);
	else
		return true;
	return error_advise(error, HOST_ADVICE);
}

bool host_rule_check(const char *text, struct error *error)
{
	struct host_rule rule;
	return host_rule_parse(text, &rule, error) || error_wrap(error, "--allow-host");
}

bool host_port_check(const char *text, struct error *error)
{
	int port;
	if (parse_port(text, &port))
		return true;
	error_set(error, ERROR_USAGE, "--host-port cannot be \"%s\"", text);
	return error_advise(error, "give a number from 1 to 65535");
}

/* The error does not repeat it, since a value is easily given in its place. */
bool secret_name_check(const char *name, struct error *error)
{
	size_t length = 0;
	while (isalnum((unsigned char)name[length]) || name[length] == '_')
		length++;
	if (length > 0 && length < SECRET_NAME_SIZE && !name[length] &&
	    !isdigit((unsigned char)name[0]))
		return true;
	error_set(error, ERROR_USAGE, "a secret's name is that of a variable, with no value");
	return error_advise(error, "use letters, digits and _, as in ANTHROPIC_API_KEY");
}

bool secret_rule_parse(const char *text, char name[SECRET_NAME_SIZE], struct host_rule *rule,
                       struct error *error)
{
	const char *at = strchr(text, '@');
	if (!at || at - text >= SECRET_NAME_SIZE) {
		error_set(error, ERROR_USAGE, "--secret takes a variable's name, @, and a host");
		return error_advise(error, "write it like ANTHROPIC_API_KEY@api.anthropic.com");
	}
	snprintf(name, SECRET_NAME_SIZE, "%.*s", (int)(at - text), text);
	if (!secret_name_check(name, error) || !host_rule_parse(at + 1, rule, error))
		return false;
	/* Whoever registers a name that fits "*example.com" or "api.*" would get the secret. */
	const char *star = strrchr(rule->host, '*');
	if (!star || (star[1] == '.' && strchr(star + 2, '.')))
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" would give %s to strangers' hosts", at + 1, name);
	return error_advise(error, "name one host, or one domain's as in *.example.com");
}

bool secret_rule_check(const char *text, struct error *error)
{
	char name[SECRET_NAME_SIZE];
	struct host_rule rule;
	return secret_rule_parse(text, name, &rule, error);
}

bool host_rule_matches(const struct host_rule *rule, const char *host)
{
	struct in_addr address;
	if (rule->is_address)
		return text_equals(rule->host, host);
	return !strchr(host, ':') && inet_pton(AF_INET, host, &address) != 1 &&
	       fnmatch(rule->host, host, 0) == 0;
}

static bool is_web_port(int port)
{
	return port == HTTP_PORT || port == HTTPS_PORT;
}

bool host_rule_allows(const struct host_rule *rule, const char *host, int port)
{
	return (rule->port ? rule->port == port : is_web_port(port)) &&
	       host_rule_matches(rule, host);
}

struct host_text host_and_port(const char *host, int port)
{
	struct host_text both;
	snprintf(both.text, sizeof(both.text), strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
	return both;
}

struct host_text host_rule_for(const char *host, int port)
{
	struct host_text rule = host_and_port(host, port);
	if (is_web_port(port))
		*strrchr(rule.text, ':') = '\0';
	return rule;
}

json_t *traffic_to_json(const struct traffic *traffic)
{
	return json_pack("{ss si sb sI sI ss ss}", "host", traffic->host, "port", traffic->port,
	                 "allowed", traffic->allowed, "count", (json_int_t)traffic->count, "last",
	                 (json_int_t)traffic->last_ms, "problem", traffic->problem, "remedy",
	                 traffic->remedy.text);
}

bool traffic_from_json(const json_t *object, struct traffic *traffic)
{
	*traffic = (struct traffic){
		.port = (int)json_get_integer(object, "port", 0, UINT16_MAX, 0),
		.allowed = json_get_flag(object, "allowed"),
		.count = (uint64_t)json_get_integer(object, "count", 1, INT64_MAX, 0),
		.last_ms = (uint64_t)json_get_integer(object, "last", 0, INT64_MAX, 0),
	};
	json_get_printable(object, "host", traffic->host, sizeof(traffic->host));
	json_get_printable(object, "problem", traffic->problem, sizeof(traffic->problem));
	json_get_printable(object, "remedy", traffic->remedy.text, sizeof(traffic->remedy.text));
	return traffic->host[0] && traffic->count > 0;
}
