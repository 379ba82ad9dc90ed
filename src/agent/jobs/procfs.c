#include "agent/jobs/procfs.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"

/* Numbered as in proc(5). */
enum stat_field {
	FIELD_PARENT = 4,
	FIELD_SESSION = 6,
	FIELD_USER_TIME = 14,
	FIELD_SYSTEM_TIME = 15,
	FIELD_START_TIME = 22,
	FIELD_RESIDENT = 24,
};

enum {
	STAT_LIMIT = 4096,
};

static bool parse_status(const char *text, struct proc_status *status)
{
	/* The name may hold anything, brackets and spaces included. */
	const char *name = strchr(text, '('), *end = strrchr(text, ')');
	if (!name || !end || end < name || strlen(end) < strlen(") S "))
		return false;
	snprintf(status->name, sizeof(status->name), "%.*s", (int)(end - name - 1), name + 1);
	status->state = end[2];

	uint64_t fields[FIELD_RESIDENT + 1];
	const char *rest = end + strlen(") S");
	for (int field = FIELD_PARENT; field <= FIELD_RESIDENT; field++) {
		char *after;
		fields[field] = strtoull(rest, &after, 10);
		rest = after;
	}
	status->parent = (int)fields[FIELD_PARENT];
	status->session = (int)fields[FIELD_SESSION];
	status->cpu_ticks = fields[FIELD_USER_TIME] + fields[FIELD_SYSTEM_TIME];
	status->start_ticks = fields[FIELD_START_TIME];
	status->resident_pages = fields[FIELD_RESIDENT];
	return true;
}

bool proc_status_read(int pid, struct proc_status *status)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	struct buffer text = {0};
	struct error ignored;
	*status = (struct proc_status){.pid = pid};
	bool found = file_read(path, STAT_LIMIT, &text, &ignored) &&
	             parse_status(buffer_text(&text), status);
	buffer_finish(&text);
	return found;
}

char *proc_directory(int pid)
{
	char path[32], target[PATH_MAX];
	snprintf(path, sizeof(path), "/proc/%d/cwd", pid);
	ssize_t length = readlink(path, target, sizeof(target));
	return length > 0 ? xstrndup(target, (size_t)length) : NULL;
}

void proc_table_add(struct proc_table *table, const struct proc_status *status)
{
	table->items = xgrow(table->items, &table->capacity, table->count + 1, sizeof(*status));
	table->items[table->count++] = *status;
}

static int compare_pids(const void *left, const void *right)
{
	return ((const struct proc_status *)left)->pid - ((const struct proc_status *)right)->pid;
}

void proc_table_read(struct proc_table *table)
{
	DIR *folder = opendir("/proc");
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		uint64_t pid;
		struct proc_status status;
		if (parse_number(span_of(entry->d_name), INT_MAX, &pid) &&
		    proc_status_read((int)pid, &status))
			proc_table_add(table, &status);
	}
	closedir(folder);
	if (table->count > 0)
		qsort(table->items, table->count, sizeof(*table->items), compare_pids);
}

const struct proc_status *proc_table_find(const struct proc_table *table, int pid)
{
	const struct proc_status key = {.pid = pid};
	return table->count ? bsearch(&key, table->items, table->count, sizeof(key), compare_pids)
	                    : NULL;
}

void proc_table_finish(struct proc_table *table)
{
	free(table->items);
	*table = (struct proc_table){0};
}
