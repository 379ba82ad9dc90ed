/*
 * A sandbox's settings, as people give them. The first part is an env file, and each further one is
 * NAME=VALUE for a flag, or -NAME[=VALUE] to unset one. What is accepted must survive being stored.
 */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "harness.h"
#include "proto/bucket.h"
#include "proto/network.h"
#include "proto/settings_edit.h"
#include "store/env_file.h"

static void check_stored(const struct sandbox_settings *settings)
{
	const enum setting_endpoints all = SETTINGS_OF_ALL | SETTINGS_OF_WORKER;
	struct sandbox_settings read = {0};
	json_t *object = sandbox_settings_to_json(settings, all);
	CHECK(sandbox_settings_from_json(object, all, &read) == json_object_size(object));
	json_t *again = sandbox_settings_to_json(&read, all);
	CHECK(json_equal(object, again));
	CHECK(read.environment.count == settings->environment.count);
	json_decref(again);
	json_decref(object);
	sandbox_settings_finish(&read);
}

static void check_mount(const char *text)
{
	struct bucket_mount mount, again;
	struct error error;
	CHECK(bucket_mount_parse(text, &mount, &error));
	CHECK(mount.path[0] == '/' && !strstr(mount.path, "/../"));
	char *written = bucket_mount_format(&mount);
	CHECK(bucket_mount_parse(written, &again, &error));
	CHECK(text_equals(mount.path, again.path) && text_equals(mount.bucket, again.bucket) &&
	      text_equals(mount.prefix, again.prefix) && text_equals(mount.url, again.url) &&
	      mount.read_only == again.read_only);
	free(written);
}

static void check_host(const char *text)
{
	struct host_rule rule, again;
	struct error error;
	CHECK(host_rule_parse(text, &rule, &error) && is_printable(rule.host));
	int port = rule.port ? rule.port : HTTPS_PORT;
	CHECK(host_rule_parse(host_and_port(rule.host, port).text, &again, &error));
	CHECK(text_equals(again.host, rule.host) && again.port == port);
	CHECK(strchr(rule.host, '*') || host_rule_allows(&rule, rule.host, port));
	CHECK(!host_rule_allows(&rule, "10.9.8.7", port) || rule.is_address);
}

static bool read_flag(char *word, struct settings_edit *edit, struct error *error)
{
	if (word[0] == '-') {
		strv_push(&edit->unset, word + 1);
		return true;
	}
	const char *name = strsep(&word, "=");
	const struct setting *setting = setting_named(name);
	if (!setting)
		return setting_refuse_name(name, error);
	bool takes_value = setting->type != SETTING_SWITCH && setting->type != SETTING_NETWORK;
	return setting_parse(setting, !takes_value ? NULL : word ? word : "", &edit->set, error);
}

void fuzz_settings(struct span input)
{
	struct settings_edit edit = {0};
	struct error error;
	struct span env_file;
	take_part(&input, &env_file);
	if (!env_file_parse(env_file, &edit.set, &error))
		check_error(&error);
	while (input.length > 0) {
		char *word = take_text(&input);
		if (!read_flag(word, &edit, &error))
			check_error(&error);
		free(word);
	}
	for (size_t i = 0; i < edit.set.mounts.count; i++)
		check_mount(edit.set.mounts.items[i]);
	for (size_t i = 0; i < edit.set.allowed_hosts.count; i++)
		check_host(edit.set.allowed_hosts.items[i]);
	check_stored(&edit.set);

	struct sandbox_settings changed = sandbox_settings_clone(&edit.set);
	if (!settings_edit_apply(&edit, &changed, &error) ||
	    !sandbox_settings_check(&changed, &error))
		check_error(&error);
	sandbox_settings_finish(&changed);
	settings_edit_finish(&edit);
}
