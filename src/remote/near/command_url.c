#include "remote/near/command_url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "base/words.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ssh may put a host or a user into its config's ProxyCommand, which a shell reads. */
static bool is_plain(const char *word, const char *punctuation)
{
	for (const char *at = word; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr(punctuation, *at))
			return false;
	return word[0] && word[0] != '-';
}

/* Ends `text` at the last `separator`, and returns what followed it, or NULL. */
static char *cut_last(char *text, char separator)
{
	char *at = strrchr(text, separator);
	if (at)
		*at++ = '\0';
	return at;
}

/* The options are scp's: they turn off what is meant for a login, and no check. */
static bool parse_ssh(char *rest, struct command_url *parsed)
{
	char *after_user = cut_last(rest, '@');
	const char *user = after_user ? rest : NULL;
	char *host = after_user ? after_user : rest;
	char *bracket = host[0] == '[' ? strchr(host, ']') : NULL;
	const char *port = cut_last(bracket ? bracket : host, ':');
	if (bracket && !bracket[1]) {
		*bracket = '\0';
		host++;
	}
	uint64_t number;
	if (!is_plain(host, bracket ? ".:" : "._-") || (user && !is_plain(user, "._-@+")) ||
	    (port && (!parse_number(span_of(port), UINT16_MAX, &number) || number == 0)))
		return false;
	strv_extend(&parsed->run,
	            WORDS("ssh", "-T", "-x", "-oClearAllForwardings=yes", "-oRemoteCommand=none",
	                  "-oPermitLocalCommand=no", "-oControlMaster=no"));
	if (user)
		strv_extend(&parsed->run, WORDS("-l", user));
	if (port)
		strv_extend(&parsed->run, WORDS("-p", port));
	strv_extend(&parsed->run, WORDS("--", host));
	return true;
}

static bool parse_docker(char *rest, struct command_url *parsed)
{
	parsed->noun = "container";
	strv_extend(&parsed->run, WORDS("docker", "exec", "-i"));
	strv_extend(&parsed->listing, WORDS("docker", "ps", "--format", "{{.Names}} {{.ID}}"));
	return !rest[0];
}

/* Podman looks for its detach keys in any input, with or without a terminal. */
static bool parse_podman(char *rest, struct command_url *parsed)
{
	parsed->noun = "container";
	strv_extend(&parsed->run, WORDS("podman", "exec", "-i", "--detach-keys="));
	strv_extend(&parsed->listing, WORDS("podman", "ps", "--format", "{{.Names}} {{.ID}}"));
	return !rest[0];
}

/* A context's name may hold slashes, as EKS's do. */
static bool parse_kubernetes(char *rest, struct command_url *parsed)
{
	const char *namespace = cut_last(rest, '/');
	if (!namespace || !is_plain(namespace, "-"))
		return false;
	parsed->noun = "pod";
	parsed->after_name = "--";
	strv_push(&parsed->run, "kubectl");
	if (rest[0])
		strv_pushf(&parsed->run, "--context=%s", rest);
	strv_pushf(&parsed->run, "--namespace=%s", namespace);
	strv_extend(&parsed->listing, strv_items(&parsed->run));
	strv_extend(&parsed->run, WORDS("exec", "-i"));
	strv_extend(&parsed->listing,
	            WORDS("get", "pods", "--field-selector=status.phase=Running", "--no-headers",
	                  "--output=custom-columns=:.metadata.name,:.metadata.uid"));
	return true;
}

static bool parse_command(char *rest, struct command_url *parsed)
{
	return words_split(span_of(rest), &parsed->run) && parsed->run.count > 0 &&
	       parsed->run.items[0][0];
}

static const struct url_form {
	const char *scheme;
	bool (*parse)(char *rest, struct command_url *parsed);
	const char *advice;
} forms[] = {
	{"ssh://", parse_ssh, "write it like ssh://HOST or ssh://USER@HOST:PORT, with no password"},
	{"docker://", parse_docker, "write docker:// alone: its containers are the sandboxes"},
	{"podman://", parse_podman, "write podman:// alone: its containers are the sandboxes"},
	{"k8s://", parse_kubernetes, "write it like k8s://CONTEXT/NAMESPACE, or k8s:///NAMESPACE"},
	{COMMAND_SCHEME, parse_command,
         "give a program and its arguments, with every quote closed: 'docker exec -i NAME'"},
};

static const struct url_form *find_form(const char *url)
{
	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if (strncasecmp(url, forms[i].scheme, strlen(forms[i].scheme)) == 0)
			return &forms[i];
	return NULL;
}

bool command_url_is(const char *url)
{
	return find_form(url) != NULL;
}

bool command_url_parse(const char *url, struct command_url *parsed, struct error *error)
{
	const struct url_form *form = find_form(url);
	char *rest = xstrdup(url + strlen(form->scheme));
	bool valid = form->parse(rest, parsed);
	free(rest);
	if (valid)
		return true;
	error_set(error, ERROR_USAGE, "the endpoint's %s makes no sense",
	          form->parse == parse_command ? "command" : "URL");
	return error_advise(error, "%s", form->advice);
}

void command_url_finish(struct command_url *parsed)
{
	strv_finish(&parsed->run);
	strv_finish(&parsed->listing);
}
