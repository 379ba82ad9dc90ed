/*
 * What a gateway reads. The first part is a DNS question or HTTP requests, in which <KEY> stands
 * for a secret's placeholder. Then come https_proxy, no_proxy, the proxy's answer, and rules.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "gateway/inside/dns.h"
#include "gateway/outside/proxy.h"
#include "gateway/policy.h"
#include "gateway/requests.h"
#include "harness.h"

#define HOST "api.example"
/* It has a byte that no header may have, so that no input can be mistaken for it. */
#define SECRET "\177secret"

enum {
	VARIABLE_SIZE = 4096
};

static void answer_question(struct span bytes)
{
	struct dns_message message = {.length = MIN(bytes.length, sizeof(message.bytes))};
	struct dns_question question;
	memcpy(message.bytes, bytes.data, message.length);
	if (!dns_read_question(&message, &question))
		return;
	CHECK(message.length <= bytes.length && is_printable(question.name));
	dns_answer(&message, ns_r_noerror, &(struct in_addr){1});
	CHECK(message.length <= sizeof(message.bytes));
}

static bool rewrite(const struct request_rules *rules, struct span requests, size_t piece_length,
                    struct buffer *out)
{
	struct request_rewriter *rewriter = request_rewriter_create(rules);
	struct error error;
	bool passed = true;
	for (; passed && requests.length > 0; requests = span_after(requests, piece_length))
		passed = request_rewriter_feed(rewriter, span_first(requests, piece_length), out,
		                               &error);
	if (!passed)
		check_error(&error);
	request_rewriter_destroy(rewriter);
	return passed;
}

/* What passes is in our own form, which passes again unchanged: so the host cannot misread it. */
static void check_framing(struct span requests)
{
	const struct request_rules rules = {HOST, HTTPS_PORT};
	struct buffer whole = {0}, cut = {0};
	rewrite(&rules, requests, requests.length, &whole);
	rewrite(&rules, requests, 1 + requests.length % 5, &cut);
	const struct buffer *results[] = {&whole, &cut};
	for (size_t i = 0; i < COUNT_OF(results); i++) {
		struct buffer again = {0};
		CHECK(rewrite(&rules, buffer_span(results[i]), results[i]->length, &again));
		CHECK(same_bytes(results[i], &again));
		buffer_finish(&again);
	}
	buffer_finish(&whole);
	buffer_finish(&cut);
}

/* The secret is only ever in a header's value, and in none that a host would send back. */
static void check_secret(struct span requests, const struct substitution *secret)
{
	static const struct proxy proxy = {"proxy.example", 3128};
	const struct request_rules rules = {HOST, HTTPS_PORT, secret, 1,
	                                    requests.length % 2 ? &proxy : NULL};
	struct buffer out = {0};
	rewrite(&rules, requests, requests.length, &out);
	const char *text = buffer_text(&out), *found = strstr(text, SECRET);
	if (found && !memchr(requests.data, SECRET[0], requests.length)) {
		const char *line = memrchr(text, '\n', (size_t)(found - text));
		CHECK(line);
		char *name = xstrndup(line, strcspn(line, ":"));
		CHECK(strcasestr(name, "key") || strcasestr(name, "token") ||
		      strcasestr(name, "authorization"));
		free(name);
	}
	buffer_finish(&out);
}

/* setenv would keep every value that it was ever given. */
static void take_variable(struct span *input, const char *name, char entry[VARIABLE_SIZE])
{
	char *value = take_text(input);
	snprintf(entry, VARIABLE_SIZE, "%s=%s", name, value);
	putenv(entry);
	free(value);
}

static void use_proxy(struct span *input)
{
	static char entries[2][VARIABLE_SIZE];
	struct proxy proxy;
	struct error error;
	struct span answer;
	int ends[2];
	take_variable(input, "https_proxy", entries[0]);
	take_variable(input, "no_proxy", entries[1]);
	take_part(input, &answer);
	if (!proxy_choose("10.1.2.3", HTTPS_PORT, &proxy, &error) ||
	    !proxy_choose(HOST, HTTPS_PORT, &proxy, &error))
		check_error(&error);
	if (!proxy.host[0])
		return;
	CHECK(strcspn(proxy.authorization, "\r\n") + 2 >= strlen(proxy.authorization));
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && write_all(ends[1], answer));
	shutdown(ends[1], SHUT_WR);
	if (!proxy_tunnel(&proxy, ends[0], HOST, HTTPS_PORT, &error))
		check_error(&error);
	close(ends[0]);
	close(ends[1]);
}

static void use_rules(struct span input)
{
	struct strv rules = {0};
	while (input.length > 0) {
		char *rule = take_text(&input);
		strv_push(&rules, rule);
		free(rule);
	}
	json_t *values = json_pack("{ss}", "KEY", SECRET);
	struct policy policy = policy_create(&rules, values);
	struct permit permit = policy_permit(&policy, HOST, HTTPS_PORT);
	CHECK(policy_upholds(&policy, &permit));
	CHECK(policy_allows(&policy, HOST, HTTPS_PORT) || permit.secret_count == 0);
	permit_finish(&permit);
	policy_finish(&policy);
	json_decref(values);
	strv_finish(&rules);
}

void fuzz_gateway(struct span input)
{
	const struct substitution secret = {placeholder_for("KEY"), SECRET};
	struct buffer requests = {0};
	struct span first;
	take_part(&input, &first);
	answer_question(first);
	append_substituted(&requests, first, "<KEY>", secret.placeholder.text);
	check_framing(buffer_span(&requests));
	check_secret(buffer_span(&requests), &secret);
	buffer_finish(&requests);
	use_proxy(&input);
	use_rules(input);
}
