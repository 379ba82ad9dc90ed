#include <arpa/inet.h>
#include <stdlib.h>

#include "gateway/outside/private_ranges.h"
#include "gateway/outside/proxy.h"
#include "support/mutate.h"

TEST(a_rule_allows_its_hosts_and_ports_alone)
{
	static const struct {
		const char *rule, *host;
		int port;
		bool allows;
	} cases[] = {
		{"A.example.", "a.example", 443, true}, {"a.example", "a.example", 80, true},
		{"a.example", "a.example", 22, false},  {"a.example:22", "a.example", 443, false},
		{"*.example", "b.a.example", 80, true}, {"*.example", "example", 80, false},
		{"*", "10.0.0.1", 80, false},           {"10.0.0.*", "10.0.0.1", 80, false},
		{"localhost:5", "127.0.0.1", 5, true},  {"[FD00:0::1]:5", "fd00::1", 5, true},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct host_rule rule;
		struct error error;
		assert_true(host_rule_parse(cases[i].rule, &rule, &error));
		assert_int_equal(host_rule_allows(&rule, cases[i].host, cases[i].port),
		                 cases[i].allows);
	}
}

TEST(a_damaged_rule_is_refused_or_reads_back_as_itself)
{
	static const char *const samples[] = {"*.Example.com:8080", "[::1]:53", "10.0.0.1:1"};
	struct buffer text = {0};
	uint64_t seed = 1;
	for (size_t round = 0; round < 20000; round++) {
		struct host_rule rule, again;
		struct error error;
		mutate(&text, samples[round % COUNT_OF(samples)], &seed);
		if (!host_rule_parse(buffer_text(&text), &rule, &error)) {
			assert_int_equal(error.kind, ERROR_USAGE);
			continue;
		}
		assert_true(host_rule_parse(host_and_port(rule.host, 7).text, &again, &error));
		assert_string_equal(again.host, rule.host);
	}
	buffer_finish(&text);
}

static bool is_private(const char *text)
{
	struct sockaddr_in6 address = {AF_INET6};
	struct address_ranges ranges = {0};
	struct error error;
	assert_int_equal(inet_pton(AF_INET6, text, &address.sin6_addr), 1);
	assert_true(private_ranges_list(&ranges, &error));
	bool held = address_ranges_hold(&ranges, (struct sockaddr *)&address);
	free(ranges.items);
	return held;
}

TEST(private_addresses_are_known_in_every_form)
{
	static const char *const private[] = {
		"::1",     "::",      "::ffff:127.0.0.1",  "::ffff:172.31.0.1", "fe80::1",
		"fd12::1", "ff02::1", "64:ff9b::10.0.0.1", "2002:a00:1::",      "::ffff:0.0.0.0"};
	for (size_t i = 0; i < COUNT_OF(private); i++)
		assert_true(is_private(private[i]));
	assert_false(is_private("::ffff:198.51.100.1"));
	assert_false(is_private("64:ff9b::198.51.100.1"));
	assert_false(is_private("2001:db8:5::1"));
}

static bool is_proxied(const char *host, int port)
{
	struct proxy proxy;
	struct error error;
	assert_true(proxy_choose(host, port, &proxy, &error));
	return proxy.host[0];
}

TEST(no_proxy_covers_domains_ports_and_ranges)
{
	setenv("https_proxy", "proxy.example:3128", 1);
	setenv("no_proxy", "corp.example, .b.example,,c.example:22,10.1.0.0/16", 1);
	assert_false(is_proxied("corp.example", 443) || is_proxied("a.corp.example", 443) ||
	             is_proxied("b.example", 443) || is_proxied("c.example", 22) ||
	             is_proxied("10.1.2.3", 443));
	assert_true(is_proxied("notcorp.example", 443) && is_proxied("c.example", 443) &&
	            is_proxied("10.2.0.1", 443));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_rule_allows_its_hosts_and_ports_alone),
		cmocka_unit_test(a_damaged_rule_is_refused_or_reads_back_as_itself),
		cmocka_unit_test(private_addresses_are_known_in_every_form),
		cmocka_unit_test(no_proxy_covers_domains_ports_and_ranges),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
