/* What a gateway lets through now: its sandbox's --allow-host, --host-port and --secret. */
#pragma once

#include "base/strv.h"
#include "gateway/secrets/placeholder.h"
#include "proto/network.h"

struct policy_rule {
	char *text; /* as it was given, by which a connection remembers it */
	struct host_rule where;
	struct substitution secret; /* its value is NULL in a rule that is not a secret's */
};

/* Zero-filled allows nothing. */
struct policy {
	struct policy_rule *rules;
	size_t count;
};

/*
 * `texts` are HOST[:PORT] or NAME@HOST[:PORT]. `values` is an object from NAME to the value, and is
 * borrowed. A rule that makes no sense, or has no value, allows nothing.
 */
struct policy policy_create(const struct strv *texts, const json_t *values);
void policy_finish(struct policy *policy);

bool policy_names(const struct policy *policy, const char *host);
bool policy_allows(const struct policy *policy, const char *host, int port);

/* All that one connection may do. It stays valid when the policy is replaced. */
struct permit {
	struct strv rules; /* that it rests on */
	struct strv named; /* the private addresses that its host may lead to */
	struct substitution *secrets;
	size_t secret_count;
};

struct permit policy_permit(const struct policy *policy, const char *host, int port);
/* Whether every rule that it rests on is still there. */
bool policy_upholds(const struct policy *policy, const struct permit *permit);
void permit_finish(struct permit *permit);
