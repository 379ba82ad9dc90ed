#include <stdlib.h>
#include <string.h>

#include "gateway/requests.h"
#include "support/mutate.h"

#define HOST "Host: a.example\r\n"
#define PLACEHOLDER "stand-in"

static const struct substitution secret = {{PLACEHOLDER}, "REAL"};
static const struct request_rules to_host = {"a.example", HTTPS_PORT, &secret, 1};

/* Feeds it in pieces of up to `piece` bytes. Returns false if it was refused. */
static bool rewrite(const struct request_rules *rules, struct span text, size_t piece,
                    struct buffer *out)
{
	struct request_rewriter *rewriter = request_rewriter_create(rules);
	struct error error;
	bool passed = true;
	buffer_truncate(out, 0);
	for (; passed && text.length > 0; text = span_after(text, piece))
		passed = request_rewriter_feed(rewriter, span_first(text, piece), out, &error);
	request_rewriter_destroy(rewriter);
	return passed;
}

static void assert_becomes(const struct request_rules *rules, const char *text, const char *wanted)
{
	struct buffer out = {0};
	for (size_t piece = 1; piece <= strlen(text); piece++) {
		assert_true(rewrite(rules, span_of(text), piece, &out));
		assert_string_equal(buffer_text(&out), wanted);
	}
	buffer_finish(&out);
}

TEST(a_request_is_the_same_wherever_it_is_split)
{
	assert_becomes(&to_host,
	               "POST /p HTTP/1.1\r\n" HOST "Content-Length: 8\r\nEmpty:\r\n"
	               "X-Api-Key:  " PLACEHOLDER " \r\n\r\n" PLACEHOLDER,
	               "POST /p HTTP/1.1\r\n" HOST "Empty: \r\nX-Api-Key: REAL\r\n"
	               "Content-Length: 8\r\n\r\n" PLACEHOLDER);
}

TEST(what_follows_an_upgrade_passes_with_no_secret)
{
#define UPGRADE "GET / HTTP/1.1\r\n" HOST "Connection: Upgrade\r\nUpgrade: websocket\r\n"
#define NEXT "GET / HTTP/1.1\r\nHost: b.example\r\nAuthorization: " PLACEHOLDER "\r\n\r\n"
	assert_becomes(&to_host, UPGRADE "Authorization: " PLACEHOLDER "\r\n\r\n" NEXT,
	               UPGRADE "Authorization: REAL\r\n\r\n" NEXT);

	struct request_rules to_proxy = {"a.example", HTTP_PORT, .proxy = &(struct proxy){"proxy"}};
	struct buffer out = {0};
	assert_false(rewrite(&to_proxy, span_of(UPGRADE "\r\n" NEXT), SIZE_MAX, &out));
	assert_null(strstr(buffer_text(&out), "b.example"));
	buffer_finish(&out);
}

TEST(doubtful_framing_is_refused)
{
	static const char *const heads[] = {
		"Content-Length: 1\r\nContent-Length: 2\r\n",
		"Content-Length: +1\r\n",
		"Transfer-Encoding: gzip, chunked\r\n",
		"Transfer-Encoding : chunked\r\n",
		"Transfer-Encoding: identity\r\n",
		"Host: b.example\r\n",
		"A: b\rContent-Length: 5\r\n",
		"A: b\r\n Content-Length: 5\r\nB C: d\r\n",
		"Connection: Upgrade\r\nUpgrade: x\r\nContent-Length: 5\r\n",
	};
	struct buffer out = {0};
	for (size_t i = 0; i < COUNT_OF(heads); i++) {
		char *text = xasprintf("POST / HTTP/1.1\r\n" HOST "%s\r\n", heads[i]);
		assert_false(rewrite(&to_host, span_of(text), SIZE_MAX, &out));
		assert_int_equal(out.length, 0);
		free(text);
	}
	buffer_finish(&out);
}

TEST(an_endless_head_is_refused)
{
	struct buffer text = {0}, out = {0};
	buffer_append_text(&text, "GET / HTTP/1.1\r\n");
	while (text.length < 100 * 1024UL)
		buffer_append_text(&text, "A: b\r\n");
	assert_false(rewrite(&to_host, buffer_span(&text), 1000, &out));
	buffer_finish(&text);
	buffer_finish(&out);
}

TEST(a_damaged_request_puts_the_secret_only_in_its_header)
{
	static const char sample[] =
		"POST /" PLACEHOLDER " HTTP/1.1\r\n" HOST "Authorization: " PLACEHOLDER "\r\n"
		"Transfer-Encoding: chunked\r\n\r\n8\r\n" PLACEHOLDER "\r\n0\r\n\r\n"
		"PUT / HTTP/1.1\r\n" HOST "Content-Length: 8\r\n\r\n" PLACEHOLDER;
	struct buffer text = {0}, out = {0}, again = {0};
	uint64_t seed = 1;
	int passed = 0;
	for (int round = 0; round < 20000; round++) {
		mutate(&text, sample, &seed);
		bool passes =
			rewrite(&to_host, buffer_span(&text), 1 + rng_below(&seed, 200), &out);
		const char *real = strstr(buffer_text(&out), "REAL");
		if (real) {
			const char *line = memrchr(out.data, '\n', (size_t)(real - out.data));
			assert_true(line && strncasecmp(line, "\nAuthorization: ", 16) == 0);
			assert_true(real < strstr(out.data, "\r\n\r\n"));
		}
		/* What we send must read, to a strict reader, as what we read. */
		if (passes) {
			assert_true(rewrite(&to_host, buffer_span(&out), SIZE_MAX, &again));
			assert_string_equal(buffer_text(&again), buffer_text(&out));
			passed++;
		}
	}
	assert_in_range(passed, 1000, 19000);
	buffer_finish(&text);
	buffer_finish(&out);
	buffer_finish(&again);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_request_is_the_same_wherever_it_is_split),
		cmocka_unit_test(what_follows_an_upgrade_passes_with_no_secret),
		cmocka_unit_test(doubtful_framing_is_refused),
		cmocka_unit_test(an_endless_head_is_refused),
		cmocka_unit_test(a_damaged_request_puts_the_secret_only_in_its_header),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
