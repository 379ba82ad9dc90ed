#include "proto/bucket.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"

#define SCHEME "s3://"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"

/* Without the slashes at its end. False unless it fits, is printable and has none of `refused`. */
static bool copy_plain(char *out, size_t size, const char *text, const char *refused)
{
	size_t length = strlen(text);
	while (length > 0 && text[length - 1] == '/')
		length--;
	snprintf(out, size, "%.*s", (int)length, text);
	char *printable = text_printable(text);
	bool plain = length < size && text_equals(printable, text) && !strpbrk(text, refused);
	free(printable);
	return plain;
}

/* Whether it starts with a slash, and has no empty part, "." or "..". */
static bool is_normal(const char *path)
{
	char *normal = path[0] == '/' ? path_absolute(path) : NULL;
	bool same = text_equals(normal, path);
	free(normal);
	return same;
}

bool bucket_mount_set_path(struct bucket_mount *mount, const char *path, struct error *error)
{
	if (copy_plain(mount->path, sizeof(mount->path), path, " =\\") && is_normal(mount->path))
		return true;
	error_set(error, ERROR_USAGE, "a bucket cannot be at \"%s\"", path);
	return error_advise(error,
	                    "give a full path such as /data, with no space, \"=\" or \"..\"");
}

static bool set_source(struct bucket_mount *mount, const char *source, struct error *error)
{
	const char *name = strncmp(source, SCHEME, strlen(SCHEME)) ? "" : source + strlen(SCHEME);
	size_t length = strspn(name, NAME_CHARACTERS);
	snprintf(mount->bucket, sizeof(mount->bucket), "%.*s", (int)length, name);
	if (length > 0 && length < sizeof(mount->bucket) && name[0] != '.' &&
	    copy_plain(mount->prefix, sizeof(mount->prefix), name + length, ",") &&
	    (!mount->prefix[0] || is_normal(mount->prefix)))
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" is not a bucket", source);
	return error_advise(error,
	                    "write s3://BUCKET[/PREFIX], with no comma; for R2 or GCS add --url");
}

/* The error does not repeat it, since it may hold a password. */
static bool set_url(struct bucket_mount *mount, const char *url, struct error *error)
{
	if (copy_plain(mount->url, sizeof(mount->url), url, " ,@?#") &&
	    (strstr(mount->url, "https://") == mount->url ||
	     strstr(mount->url, "http://") == mount->url))
		return true;
	error_set(error, ERROR_USAGE, "that is not the URL of an S3 server");
	return error_advise(error, "write https://HOST[:PORT], with no key or query");
}

bool bucket_mount_init(struct bucket_mount *mount, const char *source, const char *path,
                       const char *url, struct error *error)
{
	*mount = (struct bucket_mount){0};
	return set_source(mount, source, error) && bucket_mount_set_path(mount, path, error) &&
	       (!url || set_url(mount, url, error));
}

bool bucket_mount_parse(const char *text, struct bucket_mount *mount, struct error *error)
{
	char *copy = xstrdup(text), *rest = copy;
	const char *path = strsep(&rest, "="), *source = strsep(&rest, ",");
	bool valid = bucket_mount_init(mount, source ? source : text, path, NULL, error);
	for (const char *option; valid && (option = strsep(&rest, ","));)
		if (text_equals(option, "read-only"))
			mount->read_only = true;
		else if (strncmp(option, "url=", strlen("url=")) == 0)
			valid = set_url(mount, option + strlen("url="), error);
		else
			valid = error_set(error, ERROR_USAGE,
			                  "only url=URL and read-only may follow a bucket");
	if (valid && !text_equals(path, mount->path))
		valid = error_set(error, ERROR_USAGE, "write %s with no slash at its end", path);
	free(copy);
	return valid;
}

bool bucket_mount_check(const char *text, struct error *error)
{
	struct bucket_mount mount;
	return bucket_mount_parse(text, &mount, error);
}

char *bucket_mount_format(const struct bucket_mount *mount)
{
	return xasprintf("%s=" SCHEME "%s%s%s%s%s", mount->path, mount->bucket, mount->prefix,
	                 mount->url[0] ? ",url=" : "", mount->url,
	                 mount->read_only ? ",read-only" : "");
}
