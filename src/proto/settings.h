/*
 * What a user chooses about a sandbox. One table gives the struct's fields, the flags and their
 * help, the checks, and the JSON that is stored here and sent to the Worker.
 */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strv.h"
#include "base/units.h"

/*
 * A row is: type, field, who honours it, name, what help calls its value, help, key in JSON, and
 * any of the optional members of `struct setting`. The name is the flag without its dashes, and the
 * key in a config file.
 */
/* clang-format off */
#define GATEWAY_SETTING \
	.leads_out = true, .excludes = "host-network no-isolation", .change = SETTING_CHANGES_AT_ONCE
#define SANDBOX_SETTINGS(ROW) \
	ROW(NETWORK, network, BOTH, "internet", NULL, "give it a network of its own", \
	    "internet", .network = SANDBOX_NETWORK_INTERNET, .excludes = "no-isolation") \
	ROW(LIST, allowed_hosts, BOTH, "allow-host", "HOST[:PORT]", \
	    "let it reach this host; may be repeated", \
	    "allowHosts", .check = host_rule_check, .splits_at_commas = true, GATEWAY_SETTING) \
	ROW(TEXT, from, BOTH, "from", "SNAPSHOT", "start with this snapshot's files", \
	    "from", .check = snapshot_name_check, .change = SETTING_IS_FIXED) \
	ROW(NETWORK, network, LOCAL, "host-network", NULL, "share this machine's network", \
	    "hostNetwork", .network = SANDBOX_NETWORK_HOST) \
	ROW(LIST, host_ports, LOCAL, "host-port", "PORT", "let it reach this port of your localhost", \
	    "hostPorts", .check = host_port_check, .splits_at_commas = true, GATEWAY_SETTING) \
	ROW(LIST, secrets, LOCAL, "secret", "NAME@HOST", "let it use this key there, and not see it", \
	    "secrets", .check = secret_rule_check, .splits_at_commas = true, GATEWAY_SETTING) \
	ROW(TEXT, copy, ALL, "copy", "PATH", "work in a private copy of this folder", \
	    "copy", .is_path = true, .excludes = "dir from", .change = SETTING_IS_FIXED) \
	ROW(LIST, includes, ALL, "include", "GLOB", "copy these too, although git ignores them", \
	    "include", .change = SETTING_IS_FIXED) \
	ROW(TEXT, directory, LOCAL, "dir", "PATH", "work in this folder, live", \
	    "directory", .is_path = true) \
	ROW(SWITCH, writable_git, LOCAL, "writable-git", NULL, "let it write that folder's .git", \
	    "writableGit") \
	ROW(LIST, with, LOCAL, "with", "PATH", "show it this; yours stays as it is", \
	    "with", .is_path = true, .excludes = "no-isolation") \
	ROW(LIST, with_writable, LOCAL, "with-rw", "PATH", "show it this, and let it change yours", \
	    "withWritable", .is_path = true, .excludes = "no-isolation") \
	ROW(LIST, mounts, LOCAL, "mount", "PATH=BUCKET", "give it a bucket as a folder: see mount", \
	    "mounts", .check = bucket_mount_check, .has_names = true, .excludes = "no-isolation", \
	    .change = SETTING_CHANGES_AT_ONCE) \
	ROW(SWITCH, no_isolation, LOCAL, "no-isolation", NULL, "run it without bubblewrap", \
	    "noIsolation") \
	ROW(LIST, environment, LOCAL, "env", "NAME[=VALUE]", \
	    "set a variable; with no value, to yours", \
	    "env", .check = variable_check, .has_names = true, .change = SETTING_CHANGES_AT_ONCE) \
	ROW(NUMBER, memory, LOCAL, "memory", "SIZE", "limit its memory (half of this machine's)", \
	    "memory", .unit = &memory_size) \
	ROW(NUMBER, millicpus, LOCAL, "cpus", "N", "limit it to N processors' time", \
	    "millicpus", .unit = &processor_count) \
	ROW(NUMBER, tasks, LOCAL, "pids", "N", "limit its processes and threads (4096)", \
	    "pids", .unit = &task_count) \
	ROW(NUMBER, record_budget, BOTH, "record", "SIZE|off", \
	    "keep this much of what its sessions show (256M)", \
	    "record", .unit = &record_size) \
	ROW(TEXT, image, WORKER, "image", "NAME", "one of its images", \
	    "image", .change = SETTING_IS_FIXED) \
	ROW(TEXT, instance, WORKER, "instance", "SIZE", "lite, or standard-1 (the default) to -4", \
	    "instance") \
	ROW(NUMBER, idle_ms, WORKER, "idle", "TIME|never", "save and stop it when idle this long", \
	    "idle", .unit = &time_or_never) \
	ROW(NUMBER, max_life_ms, WORKER, "max-life", "TIME", "save and stop it after this long (24h)", \
	    "maxLife", .unit = &time_above_zero)
/* clang-format on */

enum sandbox_network {
	SANDBOX_NETWORK_UNSPECIFIED, /* not known, or not asked for */
	SANDBOX_NETWORK_NONE,
	SANDBOX_NETWORK_INTERNET, /* its own network, with a way out but none to our loopback */
	SANDBOX_NETWORK_HOST,     /* this machine's; always so without isolation */
};

enum {
	SETTING_LIST_LIMIT = 1000,
	DEFAULT_TASKS = 4096,
};

/* A number that was lifted, as by "never". It is 0 in JSON. */
#define SETTING_NO_LIMIT UINT64_MAX

enum setting_type {
	SETTING_SWITCH,
	SETTING_NETWORK, /* these rows share one field, and so exclude each other */
	SETTING_NUMBER,
	SETTING_TEXT,
	SETTING_LIST,
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot have them */
#define SETTING_FIELD_SWITCH(field) bool field;
#define SETTING_FIELD_NETWORK(field)
#define SETTING_FIELD_NUMBER(field) uint64_t field;
#define SETTING_FIELD_TEXT(field) const char *field;
#define SETTING_FIELD_LIST(field) struct strv field;
#define SETTING_FIELD(type, field, ...) SETTING_FIELD_##type(field)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A zero-filled field is unset: the default for a new sandbox, and whatever an existing one has. */
struct sandbox_settings {
	enum sandbox_network network;
	SANDBOX_SETTINGS(SETTING_FIELD)
};

enum setting_endpoints {
	SETTINGS_OF_LOCAL = 1 << 0,
	SETTINGS_OF_WORKER = 1 << 1,
	SETTINGS_OF_BOTH = SETTINGS_OF_LOCAL | SETTINGS_OF_WORKER,
	/* The client acts on these itself, on any endpoint. A local sandbox also stores them. */
	SETTINGS_OF_ALL = SETTINGS_OF_LOCAL | 1 << 2,
};

enum setting_change {
	SETTING_CHANGES_AT_START, /* a new value can hold from the sandbox's next start */
	SETTING_CHANGES_AT_ONCE,  /* with no restart */
	SETTING_IS_FIXED,         /* for the sandbox's life */
};

/* How people write a number. */
struct setting_unit {
	bool (*parse)(const char *text, uint64_t *number);
	const char *advice; /* for text that it refuses */
	struct short_text (*format)(uint64_t number);
	const char *lifted; /* what SETTING_NO_LIMIT means, if not "no limit" */
};

struct setting {
	size_t offset; /* of its field */
	enum setting_type type;
	enum setting_endpoints endpoints;
	const char *name, *key;

	enum setting_change change;
	enum sandbox_network network;    /* of a NETWORK: the one that it chooses */
	const char *excludes;            /* names of settings that it cannot go with, spaced */
	const struct setting_unit *unit; /* of a NUMBER */
	/* Of a TEXT, and of each item of a LIST. A path may start with ~, and hold any bytes. */
	bool is_path;
	bool (*check)(const char *text, struct error *error);
	/* Of a LIST. */
	bool splits_at_commas;
	bool has_names; /* its items are NAME[=VALUE], and it holds each NAME once */
	bool leads_out; /* it opens a way out of the sandbox, as each NETWORK does */
};

/* In the order of the rows. A NULL name ends it. */
extern const struct setting setting_table[];

/* NULL if there is none of that name. */
const struct setting *setting_named(const char *name);
bool setting_is_set(const struct setting *setting, const struct sandbox_settings *settings);
/* Sets it to what a user wrote (NULL for a flag with no value), or adds to its list. ERROR_USAGE.
 */
bool setting_parse(const struct setting *setting, const char *text,
                   struct sandbox_settings *settings, struct error *error);
/* A new reference, or NULL if nothing is said of it. A network that was not chosen is false. */
json_t *setting_to_json(const struct setting *setting, const struct sandbox_settings *settings);
/* Adds its values as a user would write them: "" for a flag with no value, none if it is unset. */
void setting_to_texts(const struct setting *setting, const struct sandbox_settings *settings,
                      struct strv *texts);
void setting_clear(const struct setting *setting, struct sandbox_settings *settings);
/* Whether the two cannot go together. */
bool setting_excludes(const struct setting *one, const struct setting *other);
/* ERROR_USAGE unless it is NAME or NAME=VALUE. */
bool variable_check(const char *text, struct error *error);

/* For settings that this module filled in, which own their strings. */
void sandbox_settings_finish(struct sandbox_settings *settings);
struct sandbox_settings sandbox_settings_clone(const struct sandbox_settings *settings);
bool sandbox_settings_equal(const struct sandbox_settings *left,
                            const struct sandbox_settings *right);
/* What `later` sets replaces what `settings` has, but lists are joined. */
void sandbox_settings_merge(struct sandbox_settings *settings,
                            const struct sandbox_settings *later);
/* ERROR_USAGE if two of them cannot go together. */
bool sandbox_settings_check(const struct sandbox_settings *settings, struct error *error);

/* Whether it has --allow-host, --host-port or --secret. */
bool sandbox_has_gateway(const struct sandbox_settings *settings);
/* The folder of this machine that is its project, or NULL. */
const char *sandbox_folder(const struct sandbox_settings *settings);

/* A new object, of the settings that those endpoints honour. */
json_t *sandbox_settings_to_json(const struct sandbox_settings *settings,
                                 enum setting_endpoints endpoints);
/* Fills in empty `settings`. Returns how many of the keys it knew and could read. */
size_t sandbox_settings_from_json(const json_t *object, enum setting_endpoints endpoints,
                                  struct sandbox_settings *settings);
