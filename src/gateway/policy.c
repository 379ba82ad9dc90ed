#include "gateway/policy.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "proto/json.h"

static bool parse_rule(const char *text, const json_t *values, struct policy_rule *rule)
{
	char name[SECRET_NAME_SIZE];
	struct error ignored;
	*rule = (struct policy_rule){0};
	if (!strchr(text, '@'))
		return host_rule_parse(text, &rule->where, &ignored);
	if (!secret_rule_parse(text, name, &rule->where, &ignored))
		return false;
	rule->secret = (struct substitution){placeholder_for(name), json_get_string(values, name)};
	return rule->secret.value != NULL;
}

struct policy policy_create(const struct strv *texts, const json_t *values)
{
	struct policy policy = {xcalloc(texts->count, sizeof(*policy.rules))};
	for (size_t i = 0; i < texts->count; i++)
		if (parse_rule(texts->items[i], values, &policy.rules[policy.count]))
			policy.rules[policy.count++].text = xstrdup(texts->items[i]);
	return policy;
}

void policy_finish(struct policy *policy)
{
	for (size_t i = 0; i < policy->count; i++)
		free(policy->rules[i].text);
	free(policy->rules);
	*policy = (struct policy){0};
}

bool policy_names(const struct policy *policy, const char *host)
{
	for (size_t i = 0; i < policy->count; i++)
		if (host_rule_matches(&policy->rules[i].where, host))
			return true;
	return false;
}

bool policy_allows(const struct policy *policy, const char *host, int port)
{
	for (size_t i = 0; i < policy->count; i++)
		if (host_rule_allows(&policy->rules[i].where, host, port))
			return true;
	return false;
}

struct permit policy_permit(const struct policy *policy, const char *host, int port)
{
	struct permit permit = {.secrets = xcalloc(policy->count, sizeof(*permit.secrets))};
	for (size_t i = 0; i < policy->count; i++) {
		const struct policy_rule *rule = &policy->rules[i];
		const struct host_rule *where = &rule->where;
		bool allows = host_rule_allows(where, host, port);
		bool names = where->is_address && (!where->port || where->port == port);
		if (allows || names)
			strv_push(&permit.rules, rule->text);
		if (names)
			strv_push(&permit.named, where->host);
		if (allows && rule->secret.value && (where->port || port == HTTPS_PORT))
			permit.secrets[permit.secret_count++] = rule->secret;
	}
	return permit;
}

bool policy_upholds(const struct policy *policy, const struct permit *permit)
{
	for (size_t i = 0; i < permit->rules.count; i++) {
		size_t found = 0;
		while (found < policy->count &&
		       !text_equals(policy->rules[found].text, permit->rules.items[i]))
			found++;
		if (found == policy->count)
			return false;
	}
	return true;
}

void permit_finish(struct permit *permit)
{
	strv_finish(&permit->rules);
	strv_finish(&permit->named);
	free(permit->secrets);
}
