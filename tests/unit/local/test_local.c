/* The interface itself, with real sandboxes. What they can and cannot do is in tests/e2e/local. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "local/local.h"
#include "local/storage/settings.h"
#include "local/system/process.h"
#include "local/system/remove_tree.h"
#include "loop/loop.h"
#include "support/unit.h"

#define WITH(...) (&(struct sandbox_settings){__VA_ARGS__})

struct fixture {
	struct loop *loop;
	struct scope *scope;
	char root[32];
	char *agent;
	struct error error;
	struct buffer seen; /* "name:state " for each sandbox in the last result */
};

static void on_done(void *context, const struct error *error)
{
	struct fixture *fixture = context;
	fixture->error = error ? *error : (struct error){0};
	buffer_truncate(&fixture->seen, 0);
}

static void on_list(void *context, const struct error *error, const struct local_sandbox *sandboxes,
                    size_t count)
{
	struct fixture *fixture = context;
	on_done(fixture, error);
	for (const struct local_sandbox *each = sandboxes; count-- > 0; each++)
		buffer_printf(&fixture->seen, "%s:%s%s ", each->name,
		              each->running ? "running" : "stopped",
		              each->damaged ? ",damaged" : "");
}

static void on_sandbox(void *context, const struct error *error,
                       const struct local_sandbox *sandbox)
{
	on_list(context, error, sandbox, sandbox ? 1 : 0);
}

static enum error_kind outcome(struct fixture *fixture)
{
	loop_settle(fixture->loop);
	return fixture->error.kind;
}

static enum error_kind start(struct fixture *fixture, const char *name,
                             const struct sandbox_settings *wanted)
{
	local_start(fixture->scope, name, wanted, on_sandbox, fixture);
	return outcome(fixture);
}

static void assert_starts(struct fixture *fixture, const char *name,
                          const struct sandbox_settings *wanted)
{
	if (start(fixture, name, wanted) != ERROR_NONE)
		fail_msg("%s", fixture->error.cause);
}

static enum error_kind stop(struct fixture *fixture, const char *name)
{
	local_stop(fixture->scope, name, on_done, fixture);
	return outcome(fixture);
}

static enum error_kind discard(struct fixture *fixture, const char *name)
{
	local_remove(fixture->scope, name, on_done, fixture);
	return outcome(fixture);
}

static const char *listing(struct fixture *fixture)
{
	local_list(fixture->scope, on_list, fixture);
	assert_int_equal(outcome(fixture), ERROR_NONE);
	return buffer_text(&fixture->seen);
}

static void put(const char *path, const char *text, mode_t mode)
{
	struct error error;
	assert_true(file_replace(path, span_of(text), mode, &error));
}

static void use_script_as_agent(const char *script)
{
	put("agent", script, 0700);
	setenv("DUNEMUX_AGENT", "agent", 1);
}

static int set_up(void **state)
{
	struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));
	fixture->loop = loop_create_manual();
	fixture->scope = loop_scope(fixture->loop);
	fixture->agent = xstrdup(getenv("DUNEMUX_AGENT"));
	snprintf(fixture->root, sizeof(fixture->root), "/tmp/dunemux-local-XXXXXX");
	return !mkdtemp(fixture->root) || chdir(fixture->root) != 0 ||
	       setenv("XDG_DATA_HOME", fixture->root, 1) != 0 ||
	       setenv("XDG_RUNTIME_DIR", fixture->root, 1) != 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;
	stop(fixture, "a");
	stop(fixture, "b");
	loop_destroy(fixture->loop);
	bool removed = chdir("/") == 0 && tree_remove(fixture->root, &fixture->error);
	setenv("DUNEMUX_AGENT", fixture->agent, 1);
	buffer_finish(&fixture->seen);
	free(fixture->agent);
	free(fixture);
	return !removed;
}

TEST(a_sandbox_is_created_stopped_resumed_and_removed)
{
	struct fixture *fixture = *state;
	assert_string_equal(listing(fixture), "");
	assert_starts(fixture, "b", WITH(0));
	assert_starts(fixture, "a", WITH(.no_isolation = true));
	assert_string_equal(listing(fixture), "a:running b:running ");
	assert_int_equal(stop(fixture, "b"), ERROR_NONE);
	assert_int_equal(stop(fixture, "b"), ERROR_NONE);
	assert_string_equal(listing(fixture), "a:running b:stopped ");
	assert_starts(fixture, "b", NULL);
	assert_int_equal(discard(fixture, "a"), ERROR_NONE);
	assert_string_equal(listing(fixture), "b:running ");
	assert_int_not_equal(access("dunemux/sandboxes/a", F_OK), 0);
}

TEST(only_a_start_with_settings_creates_and_no_name_leaves_the_folder)
{
	struct fixture *fixture = *state;
	assert_int_equal(start(fixture, "a", NULL), ERROR_NOT_FOUND);
	assert_int_equal(stop(fixture, "a"), ERROR_NOT_FOUND);
	assert_int_equal(discard(fixture, "a"), ERROR_NOT_FOUND);
	const char *const names[] = {"", ".", "..", "../a", "/tmp", "a/b"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assert_int_equal(start(fixture, names[i], WITH(0)), ERROR_USAGE);
		assert_int_equal(discard(fixture, names[i]), ERROR_USAGE);
	}
	assert_int_not_equal(access("dunemux", F_OK), 0);
}

TEST(settings_may_be_repeated_or_left_out_but_not_contradicted)
{
	struct fixture *fixture = *state;
	const char *odd = "not utf-8: \xff%41\n";
	assert_int_equal(mkdir(odd, 0700) | symlink(odd, "link") | mkdir("other", 0700), 0);
	assert_starts(fixture, "a", WITH(.network = SANDBOX_NETWORK_HOST, .directory = odd));
	assert_starts(fixture, "a", WITH(0));
	assert_starts(fixture, "a", WITH(.network = SANDBOX_NETWORK_HOST, .directory = "link/"));
	assert_int_equal(start(fixture, "a", WITH(.directory = "other")), ERROR_CONFLICT);
	assert_int_equal(start(fixture, "a", WITH(.no_isolation = true)), ERROR_CONFLICT);
	assert_int_equal(start(fixture, "a", WITH(SANDBOX_NETWORK_INTERNET)), ERROR_CONFLICT);
	assert_int_equal(start(fixture, "b", WITH(SANDBOX_NETWORK_INTERNET, .no_isolation = true)),
	                 ERROR_USAGE);
	assert_int_equal(start(fixture, "b", WITH(.directory = "dunemux/sandboxes/a/home")),
	                 ERROR_CONFLICT);
}

TEST(damaged_or_newer_settings_are_reported_and_kept)
{
	struct fixture *fixture = *state;
	const char *path = "dunemux/sandboxes/a/settings.json";
	const char *const texts[] = {
		"{\"version\":3}",
		"{\"version\":2,\"internet\":false,\"laterRestriction\":true}",
		"{\"version\":2}",
		"",
		"[1]",
		"{\"version\":1,\"network\":\"none\"}",
		"{\"version\":1,\"isolated\":true,\"network\":\"warp\"}",
		"{\"version\":1,\"isolated\":false,\"network\":\"none\"}",
		"{\"version\":1,\"isolated\":true,\"network\":\"none\",\"directory\":\"here\"}",
	};
	assert_starts(fixture, "a", WITH(0));
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		put(path, texts[i], 0600);
		assert_int_equal(start(fixture, "a", WITH(0)),
		                 i < 2 ? ERROR_UNSUPPORTED : ERROR_CORRUPT);
		assert_string_equal(listing(fixture), "a:running,damaged ");
		struct buffer kept = {0};
		assert_true(file_read(path, 1024, &kept, &fixture->error));
		assert_string_equal(buffer_text(&kept), texts[i]);
		buffer_finish(&kept);
	}
	assert_int_equal(unlink(path), 0);
	assert_int_equal(start(fixture, "a", WITH(0)), ERROR_CORRUPT);
	assert_int_equal(discard(fixture, "a"), ERROR_NONE);
	assert_string_equal(listing(fixture), "");
}

TEST(settings_of_version_1_still_open)
{
	struct fixture *fixture = *state;
	const struct {
		const char *stored;
		struct sandbox_settings meant;
	} cases[] = {
		{"\"isolated\":true,\"network\":\"none\"", {SANDBOX_NETWORK_NONE}},
		{"\"isolated\":true,\"network\":\"internet\",\"from\":\"base\"",
	         {SANDBOX_NETWORK_INTERNET, .from = "base"}},
		{"\"isolated\":true,\"network\":\"host\",\"directory\":\"/a%20%FF\"",
	         {SANDBOX_NETWORK_HOST, .directory = "/a \xff"}},
		{"\"isolated\":false,\"network\":\"host\"",
	         {SANDBOX_NETWORK_HOST, .no_isolation = true}},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *text = xasprintf("{\"version\":1,%s}", cases[i].stored);
		put("settings.json", text, 0600);
		struct sandbox_settings read;
		assert_true(settings_read(&(struct folder){.settings = "settings.json"}, &read,
		                          &fixture->error));
		assert_true(sandbox_settings_equal(&read, &cases[i].meant));
		sandbox_settings_finish(&read);
		free(text);
	}
}

TEST(a_failed_start_says_why_and_keeps_only_a_sandbox_that_was_there)
{
	struct fixture *fixture = *state;
	assert_starts(fixture, "a", WITH(0));
	stop(fixture, "a");
	use_script_as_agent("#!/bin/sh\nprintf 'no \\033[2Jgood\\n' >&2\n");
	const char *const names[] = {"a", "b"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assert_int_equal(start(fixture, names[i], WITH(0)), ERROR_SYSTEM);
		assert_non_null(strstr(fixture->error.cause, "no \\x1b[2Jgood"));
	}
	assert_string_equal(listing(fixture), "a:stopped ");
}

TEST(a_cancelled_start_leaves_no_process_and_no_sandbox)
{
	struct fixture *fixture = *state;
	use_script_as_agent("#!/bin/sh\necho $$ > pid.new; mv pid.new pid; exec sleep 1000\n");
	struct scope *scope = scope_create(fixture->scope);
	local_start(scope, "a", WITH(.no_isolation = true, .directory = "."), on_sandbox, fixture);
	struct buffer pid = {0};
	while (!file_read("pid", 32, &pid, &fixture->error))
		poll_pause();
	struct process agent = process_identify(atoi(buffer_text(&pid)));
	assert_true(process_alive(agent));
	scope_destroy(scope);
	loop_settle(fixture->loop);
	assert_false(process_alive(agent));
	assert_string_equal(listing(fixture), "");
	buffer_finish(&pid);
}

TEST(a_record_never_reaches_a_process_that_took_over_the_id)
{
	struct fixture *fixture = *state;
	assert_starts(fixture, "a", WITH(.no_isolation = true));
	stop(fixture, "a");
	struct process self = process_identify(getpid());
	struct buffer boot = {0};
	assert_true(file_read("/proc/sys/kernel/random/boot_id", 64, &boot, &fixture->error));
	for (int same_boot = 0; same_boot < 2; same_boot++) {
		char *record = xasprintf("{\"version\":1,\"boot\":\"%.36s\",\"socket\":\"gone\","
		                         "\"ready\":true,\"agent\":{\"pid\":%d,\"started\":%ju}}",
		                         same_boot ? boot.data : "earlier", self.pid,
		                         (uintmax_t)(self.started - (uint64_t)same_boot));
		put("dunemux/sandboxes/a/run.json", record, 0600);
		assert_string_equal(listing(fixture), "a:stopped ");
		assert_int_equal(stop(fixture, "a"), ERROR_NONE);
		free(record);
	}
	buffer_finish(&boot);
}

TEST(a_check_really_starts_one_and_leaves_nothing)
{
	struct fixture *fixture = *state;
	local_check(fixture->scope, WITH(0), on_sandbox, fixture);
	assert_int_equal(outcome(fixture), ERROR_NONE);
	use_script_as_agent("#!/bin/sh\n");
	local_check(fixture->scope, WITH(0), on_sandbox, fixture);
	assert_int_equal(outcome(fixture), ERROR_SYSTEM);
	assert_int_equal(rmdir("dunemux/checks"), 0);
}

#define INSTALLED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		INSTALLED(a_sandbox_is_created_stopped_resumed_and_removed),
		INSTALLED(only_a_start_with_settings_creates_and_no_name_leaves_the_folder),
		INSTALLED(settings_may_be_repeated_or_left_out_but_not_contradicted),
		INSTALLED(damaged_or_newer_settings_are_reported_and_kept),
		INSTALLED(settings_of_version_1_still_open),
		INSTALLED(a_failed_start_says_why_and_keeps_only_a_sandbox_that_was_there),
		INSTALLED(a_cancelled_start_leaves_no_process_and_no_sandbox),
		INSTALLED(a_record_never_reaches_a_process_that_took_over_the_id),
		INSTALLED(a_check_really_starts_one_and_leaves_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
