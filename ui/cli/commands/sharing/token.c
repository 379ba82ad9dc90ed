#include <stdlib.h>

#include "backend/tokens.h"
#include "cli/starting.h"
#include "cli/table.h"
#include "proto/json.h"

static void print_new(void *context, const struct error *error, const struct token *tokens,
                      size_t count)
{
	if (!error) {
		output_line("%s", tokens->secret);
		output_remark("it is not shown again; \"token rm %s\" on this endpoint revokes it",
		              tokens->id);
		if (tokens->write && !tokens->allowed.instance)
			output_message(
				"this Worker is too old to limit a token, which can choose any "
				"size and network; upgrade it with: dunemux worker init");
	}
	outcome_set(context, error);
}

static bool create(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct grant grant = {.write = arguments_has(arguments, "write")};
	struct target target;
	if (!target_parse(arguments->operands[0], TARGET_WITH_PATTERN, &target, error) ||
	    !arguments_duration(arguments, "expires", &grant.lifetime_ms, error) ||
	    !starting_read_settings(invocation, FLAGS_OF_SANDBOX, &grant.allowed, error))
		return false;
	struct backend *backend = client_endpoint(invocation->client, target.endpoint, error);
	if (!backend)
		return false;
	struct outcome outcome = {0};
	backend_create_token(backend, invocation->scope, target.sandbox, grant, print_new,
	                     &outcome);
	return outcome_await(&outcome, invocation, error);
}

static json_t *token_as_json(const struct token *token)
{
	const struct sandbox_settings *allowed = &token->allowed;
	return json_pack("{s:o, s:o, s:o, s:b, s:o, s:b, s:o, s:o, s:o}", "id",
	                 output_json_text(token->id), "pattern", output_json_text(token->pattern),
	                 "session", output_json_text(token->session), "write", token->write,
	                 "instance", output_json_text(allowed->instance), "internet",
	                 allowed->network == SANDBOX_NETWORK_INTERNET, "allow_hosts",
	                 json_string_array(strv_items(&allowed->allowed_hosts)), "created",
	                 output_json_time(token->created_ms), "expires",
	                 output_json_time(token->expires_ms));
}

static void print_as_json(void *context, const struct error *error, const struct token *tokens,
                          size_t count)
{
	if (!error) {
		json_t *array = json_array();
		for (size_t i = 0; i < count; i++)
			json_array_append_new(array, token_as_json(&tokens[i]));
		output_json(array);
	}
	outcome_set(context, error);
}

static void add_allowed(struct table *table, const struct sandbox_settings *allowed)
{
	bool internet = allowed->network == SANDBOX_NETWORK_INTERNET;
	char *hosts = strv_join(&allowed->allowed_hosts, " ");
	if (!allowed->instance)
		table_add(table, EMPHASIS_NONE, "-");
	else
		table_add(table, EMPHASIS_NONE, "%s%s%s%s", allowed->instance,
		          internet   ? ", internet"
		          : hosts[0] ? ""
		                     : ", no network",
		          hosts[0] ? ", hosts " : "", hosts);
	free(hosts);
}

static void print_as_table(void *context, const struct error *error, const struct token *tokens,
                           size_t count)
{
	static const char *const headings[] = {"ID", "KIND", "OPENS", "MAY", "EXPIRES", "ALLOWS"};
	struct table table = {.columns = COUNT_OF(headings)};
	if (!error && count == 0)
		output_remark("no tokens yet; make one with: dunemux token create PATTERN");
	else if (!error)
		table_add_headings(&table, headings);
	for (size_t i = 0; !error && i < count; i++) {
		const char *session = tokens[i].session;
		table_add(&table, EMPHASIS_STRONG, "%s", tokens[i].id);
		table_add(&table, EMPHASIS_NONE, session ? "link" : "key");
		table_add(&table, EMPHASIS_NONE, "%s%s%s", tokens[i].pattern, session ? "/" : "",
		          session ? session : "");
		table_add(&table, EMPHASIS_NONE, tokens[i].write ? "write" : "read");
		table_add_time(&table, tokens[i].expires_ms);
		add_allowed(&table, &tokens[i].allowed);
	}
	table_print(&table);
	outcome_set(context, error);
}

static bool list(struct invocation *invocation, struct error *error)
{
	struct backend *backend = client_endpoint(invocation->client, NULL, error);
	if (!backend)
		return false;
	struct outcome outcome = {0};
	bool as_json = arguments_has(invocation->arguments, "json");
	backend_list_tokens(backend, invocation->scope, as_json ? print_as_json : print_as_table,
	                    &outcome);
	return outcome_await(&outcome, invocation, error);
}

static bool revoke_token(struct invocation *invocation, struct error *error)
{
	/* An id is spelled as a sandbox is. A token is not, and must not be repeated or sent. */
	struct target id;
	if (!target_parse(invocation->arguments->operands[0], TARGET_SANDBOX, &id, error) ||
	    !sandbox_name_check(id.sandbox, error)) {
		error_set(error, ERROR_USAGE, "that is not the id of a token");
		return error_advise(error, "give the first word of its line in: dunemux token ls");
	}
	struct backend *backend = client_endpoint(invocation->client, id.endpoint, error);
	if (!backend)
		return false;
	struct outcome outcome = {0};
	backend_revoke_token(backend, invocation->scope, id.sandbox, outcome_set, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static const struct flag create_flags[] = {
	{"write", 0, NULL, "let it type, write and start things, too"},
	{"expires", 0, "TIME", "end it after this long (30d)"},
	{"instance", 0, "SIZE", "let it choose sizes up to this (standard-1)"},
	{"internet", 0, NULL, "let it give a sandbox the internet"},
	{"allow-host", 0, "HOST", "let it allow a sandbox this host; may be repeated"},
	{0},
};

const struct command command_token_create = {
	.name = "token create",
	.operands = "PATTERN",
	.summary = "Print a key for some of the Worker's sandboxes",
	.details =
		"It is used wherever the endpoint's own key would be, and only reads unless\n"
		"--write. A sandbox that it creates has no network, unless the token allows one.\n"
		"\n"
		"  dunemux token create 'class-*@cloud'\n"
		"  dunemux token create class-ada@cloud --write --expires 90d\n"
		"  dunemux token create class-ada@cloud --write --allow-host pypi.org\n",
	.flags = create_flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = create,
};

const struct command command_token_ls = {
	.name = "token ls",
	.summary = "List the Worker's tokens and share links",
	.flags = listing_flags,
	.run = list,
};

const struct command command_token_rm = {
	.name = "token rm",
	.operands = "ID[@ENDPOINT]",
	.summary = "Revoke a token or link, and cut off who uses it",
	.min_operands = 1,
	.max_operands = 1,
	.run = revoke_token,
};
