#include <stdlib.h>
#include <string.h>

#include "proto/json.h"
#include "proto/settings.h"
#include "support/unit.h"

/* Each word is "name" or "name=value". */
#define PARSE(settings, error, ...) parse(settings, error, (const char *[]){__VA_ARGS__, NULL})

static bool parse(struct sandbox_settings *settings, struct error *error, const char *const *words)
{
	bool valid = true;
	for (; valid && *words; words++) {
		char *name = xstrdup(*words), *value = name;
		strsep(&value, "=");
		valid = setting_parse(setting_named(name), value, settings, error);
		free(name);
	}
	return valid && sandbox_settings_check(settings, error);
}

static void assert_json(const struct sandbox_settings *settings, enum setting_endpoints endpoints,
                        const char *expected)
{
	struct buffer text = {0};
	json_append_and_release(&text, sandbox_settings_to_json(settings, endpoints));
	assert_string_equal(buffer_text(&text), expected);
	buffer_finish(&text);
}

TEST(every_row_is_whole_and_has_its_own_name_and_key)
{
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		assert_ptr_equal(setting_named(setting->name), setting);
		char *names = xstrdup(setting->excludes);
		for (char *rest = names, *name; (name = strsep(&rest, " "));)
			assert_non_null(setting_named(name));
		free(names);
		assert_int_equal(setting->unit != NULL, setting->type == SETTING_NUMBER);
		assert_string_not_equal(setting->key, "version");
		for (const struct setting *other = setting_table; other < setting; other++)
			assert_string_not_equal(other->key, setting->key);
	}
}

TEST(every_row_is_set_copied_and_compared_alone)
{
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		struct sandbox_settings settings = {0};
		struct error error;
		assert_true(setting_parse(setting, "77", &settings, &error) ||
		            setting_parse(setting, "77M", &settings, &error) ||
		            setting_parse(setting, "A@b", &settings, &error) ||
		            setting_parse(setting, "/data=s3://photos", &settings, &error));
		struct sandbox_settings clone = sandbox_settings_clone(&settings);
		assert_true(sandbox_settings_equal(&settings, &clone));
		sandbox_settings_finish(&settings);
		assert_false(sandbox_settings_equal(&settings, &clone));
		for (const struct setting *other = setting_table; other->name; other++)
			assert_int_equal(setting_is_set(other, &clone), other == setting);
		sandbox_settings_finish(&clone);
	}
}

TEST(each_endpoint_gets_its_own_settings)
{
	struct sandbox_settings settings = {0};
	struct error error;
	setenv("HOME", "/home/me", 1);
	assert_true(PARSE(&settings, &error, "internet", "dir=~/a \xff", "image=old", "image=new",
	                  "allow-host=a", "allow-host=b", "idle=never", "max-life=2m"));
	assert_json(&settings, SETTINGS_OF_LOCAL,
	            "{\"internet\":true,\"allowHosts\":[\"a\",\"b\"],\"hostNetwork\":false,"
	            "\"directory\":\"/home/me/a%20%FF\"}");
	assert_json(&settings, SETTINGS_OF_WORKER,
	            "{\"internet\":true,\"allowHosts\":[\"a\",\"b\"],\"image\":\"new\","
	            "\"idle\":0,\"maxLife\":120000}");
	sandbox_settings_finish(&settings);
}

TEST(mistakes_are_named)
{
	static const char *const cases[][4] = {
		{"--internet and --host-network", "internet", "host-network"},
		{"--internet and --no-isolation", "no-isolation", "internet"},
		{"--with and --no-isolation", "no-isolation", "with=."},
		{"cannot name a snapshot", "from=../x"},
		{"not a URL", "allow-host=https://a"},
		{"--max-life cannot be \"0\"", "max-life=0"},
		{"--idle cannot be \"soon\"", "idle=soon"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct sandbox_settings settings = {0};
		struct error error;
		assert_false(parse(&settings, &error, &cases[i][1]));
		assert_non_null(strstr(error.cause, cases[i][0]));
		sandbox_settings_finish(&settings);
	}
}

TEST(a_server_sets_nothing_with_wrong_types_or_local_settings)
{
	json_t *object =
		json_parse(span_of("{\"internet\":1,\"image\":[],\"allowHosts\":[2],"
	                           "\"idle\":-1,\"noIsolation\":true,\"directory\":\"/\"}"));
	struct sandbox_settings settings = {0};
	assert_int_equal(sandbox_settings_from_json(object, SETTINGS_OF_WORKER, &settings), 0);
	assert_json(&settings, SETTINGS_OF_BOTH, "{}");
	json_decref(object);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_row_is_whole_and_has_its_own_name_and_key),
		cmocka_unit_test(every_row_is_set_copied_and_compared_alone),
		cmocka_unit_test(each_endpoint_gets_its_own_settings),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(a_server_sets_nothing_with_wrong_types_or_local_settings),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
