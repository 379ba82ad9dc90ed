#include "cli/lookup.h"
#include "cli/table.h"
#include "client/manage/manage.h"

static void add_row(struct table *table, const struct bucket_mount *mount)
{
	table_add(table, EMPHASIS_STRONG, "%s", mount->path);
	table_add(table, EMPHASIS_NONE, "s3://%s%s", mount->bucket, mount->prefix);
	table_add(table, EMPHASIS_NONE, "%s", mount->read_only ? "read-only" : "read-write");
	table_add(table, EMPHASIS_FAINT, "%s", mount->url[0] ? mount->url : "-");
}

static void print_as_table(void *context, const struct error *error, const struct sandbox *sandbox)
{
	static const char *const headings[] = {"PATH", "BUCKET", "ACCESS", "URL"};
	struct table table = {.columns = COUNT_OF(headings)};
	struct bucket_mount mount;
	if (!error && sandbox->settings.mounts.count == 0)
		output_remark("no buckets; add one with: dunemux mount SANDBOX s3://BUCKET PATH");
	else if (!error)
		table_add_headings(&table, headings);
	for (size_t i = 0; !error && i < sandbox->settings.mounts.count; i++)
		if (bucket_mount_parse(sandbox->settings.mounts.items[i], &mount,
		                       &(struct error){0}))
			add_row(&table, &mount);
	table_print(&table);
	outcome_set(context, error);
}

static json_t *to_json(const struct bucket_mount *mount)
{
	return json_pack("{s:o, s:o, s:o, s:o, s:b}", "path", output_json_text(mount->path),
	                 "bucket", output_json_text(mount->bucket), "prefix",
	                 output_json_text(mount->prefix), "url", output_json_text(mount->url),
	                 "readOnly", mount->read_only);
}

static void print_as_json(void *context, const struct error *error, const struct sandbox *sandbox)
{
	json_t *array = error ? NULL : json_array();
	struct bucket_mount mount;
	for (size_t i = 0; array && i < sandbox->settings.mounts.count; i++)
		if (bucket_mount_parse(sandbox->settings.mounts.items[i], &mount,
		                       &(struct error){0}))
			json_array_append_new(array, to_json(&mount));
	if (array)
		output_json(array);
	outcome_set(context, error);
}

static bool mount_or_list(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const char *url = arguments_value(arguments, "url");
	bool read_only = arguments_has(arguments, "read-only");
	bool lists = arguments->operand_count == 1 && !url && !read_only;
	struct bucket_mount mount;
	struct sandbox_ref sandbox;
	struct outcome outcome = {0};
	if (!lists && arguments->operand_count < 3) {
		error_set(error, ERROR_USAGE, "mount needs a bucket and a path");
		return error_advise(error, "such as: dunemux mount web s3://photos /data");
	}
	if ((!lists && !bucket_mount_init(&mount, arguments->operands[1], arguments->operands[2],
	                                  url, error)) ||
	    !lookup_sandbox(invocation, arguments->operands[0], &sandbox, error))
		return false;
	mount.read_only = read_only;
	if (lists)
		client_list_buckets(invocation->client, invocation->scope, &sandbox,
		                    arguments_has(arguments, "json") ? print_as_json
		                                                     : print_as_table,
		                    &outcome);
	else
		client_mount_bucket(invocation->client, invocation->scope, &sandbox, &mount,
		                    outcome_set, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static bool unmount_one(struct invocation *invocation, struct error *error)
{
	struct sandbox_ref sandbox;
	struct outcome outcome = {0};
	if (!lookup_sandbox(invocation, invocation->arguments->operands[0], &sandbox, error))
		return false;
	client_unmount_bucket(invocation->client, invocation->scope, &sandbox,
	                      invocation->arguments->operands[1], outcome_set, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static const struct flag flags[] = {
	{"url", 0, "URL", "the S3 server, if it is not AWS: R2, GCS or your own"},
	{"read-only", 0, NULL, "let the sandbox change nothing in it"},
	{"json", 0, NULL, "print the list as JSON"},
	{0},
};

const struct command command_mount = {
	.name = "mount",
	.operands = "SANDBOX [s3://BUCKET[/PREFIX] PATH]",
	.summary = "Give a sandbox a bucket as a folder, or list its buckets",
	.details =
		"The keys are " BUCKET_KEY_ID " and " BUCKET_SECRET_KEY ", from the environment\n"
		"or from \"secret set\". They never enter the sandbox.\n"
		"\n"
		"  dunemux mount web s3://photos/2026 /data --read-only\n"
		"  dunemux mount web s3://logs /logs --url https://ID.r2.cloudflarestorage.com\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 3,
	.run = mount_or_list,
};

const struct command command_unmount = {
	.name = "unmount",
	.operands = "SANDBOX PATH",
	.summary = "Take a bucket away from a sandbox",
	.details = "It waits until all that was written is in the bucket, and deletes nothing.\n",
	.min_operands = 2,
	.max_operands = 2,
	.run = unmount_one,
};
