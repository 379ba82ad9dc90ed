#include "cli/url_target.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/prompt.h"
#include "client/endpoints/credentials.h"
#include "client/endpoints/url.h"
#include "store/secret.h"

bool url_target_is(const char *operand)
{
	return strcmp(operand, "-") == 0 || strstr(operand, "://");
}

/* A byte at a time, since what follows the line is for the session. */
static char *read_first_line(void)
{
	char *line = secret_allocate(SECRET_MAX_SIZE);
	for (char *at = line; at < line + SECRET_MAX_SIZE - 1; at++)
		if (read(STDIN_FILENO, at, 1) != 1 || *at == '\n')
			break;
	return line;
}

/* For secret_free: a link holds its token. */
static char *read_url(const char *operand, struct error *error)
{
	if (strcmp(operand, "-") != 0)
		return secret_copy(span_of(operand));
	bool can_ask = prompt_possible() && prompt_secret_possible();
	char *line = can_ask ? prompt_secret("URL", error) : read_first_line();
	char *url = line ? secret_copy(span_trim(span_of(line))) : NULL;
	secret_free(line);
	return url;
}

static char *read_key(struct error *error)
{
	const char *key = getenv("SANDBOX_API_KEY");
	if (key)
		return credentials_clean_key(span_of(key), error);
	error_set(error, ERROR_USAGE, "--send-key sends SANDBOX_API_KEY, which is not set");
	return NULL;
}

static bool read_headers(const char *path, struct header_list *headers, struct error *error)
{
	char *text = credentials_read_headers(path, error);
	bool found = text != NULL;
	header_list_merge(headers, text);
	secret_free(text);
	return found;
}

static bool add_url(struct invocation *invocation, const char *url, struct job_ref *session,
                    struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const char *header_file = arguments_value(arguments, "header-file");
	bool sends_key = arguments_has(arguments, "send-key");
	char *key = sends_key ? read_key(error) : NULL;
	struct header_list headers = {0};
	bool added =
		(key || !sends_key) && (!header_file || read_headers(header_file, &headers, error));
	if (added) {
		struct backend_config config = {
			.url = url,
			.key = key,
			.key_advice = sends_key ? "check SANDBOX_API_KEY"
		                                : "if it needs SANDBOX_API_KEY, add --send-key",
			.headers = (const char *const *)headers.items,
			.ca_file = arguments_value(arguments, "ca-file"),
		};
		added = client_add_terminal_url(invocation->client, &config,
		                                arguments_has(arguments, "allow-http"), session,
		                                error);
	}
	header_list_finish(&headers);
	secret_free(key);
	return added;
}

bool url_target_open(struct invocation *invocation, const char *operand, struct found_job *session,
                     struct error *error)
{
	char *url = read_url(operand, error);
	bool opened = url && add_url(invocation, url, &session->ref, error);
	secret_free(url);
	session->is_url = true;
	return opened;
}
