#include "proto/proc_text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

/* Numbered as in proc(5). */
enum stat_field {
	FIELD_PARENT = 4,
	FIELD_SESSION = 6,
	FIELD_USER_TIME = 14,
	FIELD_SYSTEM_TIME = 15,
	FIELD_CHILDREN_USER_TIME = 16,
	FIELD_CHILDREN_SYSTEM_TIME = 17,
	FIELD_START_TIME = 22,
	FIELD_RESIDENT = 24,
};

enum tcp_column {
	COLUMN_LOCAL_ADDRESS = 1,
	COLUMN_STATE = 3,
	COLUMN_INODE = 9,
};

enum {
	/* Fixed for user space, whatever the kernel's own tick is. */
	MS_PER_TICK = 10,
};

static const char listening_state[] = "0A";

static struct span next_word(const char **text)
{
	*text += strspn(*text, " ");
	struct span word = {*text, strcspn(*text, " \n")};
	*text += word.length;
	return word;
}

/* What is negative or absurd reads as 0. */
static uint64_t number_or_zero(struct span word, uint64_t max)
{
	uint64_t number;
	return parse_number(word, max, &number) ? number : 0;
}

static uint64_t ticks_as_ms(struct span word)
{
	return number_or_zero(word, INT64_MAX / MS_PER_TICK / 2) * MS_PER_TICK;
}

bool proc_text_parse_stat(const char *text, uint64_t page_size, struct process_info *process)
{
	/* The name may hold anything, brackets and spaces included. */
	const char *name = strchr(text, '('), *rest = strrchr(text, ')');
	*process = (struct process_info){.pid = (int)number_or_zero(next_word(&text), INT_MAX)};
	if (process->pid == 0 || !name || !rest || rest < name)
		return false;
	snprintf(process->name, sizeof(process->name), "%.*s", (int)(rest - name - 1), name + 1);
	rest++;
	process->state = next_word(&rest).data[0];

	struct span fields[FIELD_RESIDENT + 1];
	for (int field = FIELD_PARENT; field <= FIELD_RESIDENT; field++)
		fields[field] = next_word(&rest);
	process->parent = (int)number_or_zero(fields[FIELD_PARENT], INT_MAX);
	process->session = (int)number_or_zero(fields[FIELD_SESSION], INT_MAX);
	process->started_ms = ticks_as_ms(fields[FIELD_START_TIME]);
	process->cpu_ms =
		ticks_as_ms(fields[FIELD_USER_TIME]) + ticks_as_ms(fields[FIELD_SYSTEM_TIME]);
	process->children_cpu_ms = ticks_as_ms(fields[FIELD_CHILDREN_USER_TIME]) +
	                           ticks_as_ms(fields[FIELD_CHILDREN_SYSTEM_TIME]);
	process->memory = number_or_zero(fields[FIELD_RESIDENT], INT64_MAX / page_size) * page_size;
	return isalpha((unsigned char)process->state) && fields[FIELD_RESIDENT].length > 0;
}

uint64_t proc_text_parse_uptime(const char *text)
{
	struct span seconds = next_word(&text);
	char *copy = xstrndup(seconds.data, seconds.length);
	uint64_t milliseconds;
	bool valid = parse_duration(copy, &milliseconds);
	free(copy);
	return valid ? milliseconds : 0;
}

void listening_sockets_finish(struct listening_sockets *sockets)
{
	free(sockets->items);
	*sockets = (struct listening_sockets){0};
}

/* They are kept in the order of their inodes. */
static size_t position_of(const struct listening_sockets *sockets, uint64_t inode)
{
	size_t low = 0, high = sockets->count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (sockets->items[middle].inode < inode)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void listening_sockets_add(struct listening_sockets *sockets, uint64_t inode, int port)
{
	if (sockets->count == PROCESS_LIST_MAX_PORTS)
		return;
	sockets->items = xgrow(sockets->items, &sockets->capacity, sockets->count + 1,
	                       sizeof(*sockets->items));
	size_t at = position_of(sockets, inode);
	memmove(&sockets->items[at + 1], &sockets->items[at],
	        (sockets->count++ - at) * sizeof(*sockets->items));
	sockets->items[at] = (struct listening_socket){inode, port};
}

void listening_sockets_add_line(struct listening_sockets *sockets, const char *line)
{
	struct span columns[COLUMN_INODE + 1];
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		columns[i] = next_word(&line);
	struct span address = columns[COLUMN_LOCAL_ADDRESS];
	const char *colon = memchr(address.data, ':', address.length);
	unsigned long port = colon ? strtoul(colon + 1, NULL, 16) : 0;
	if (span_equals(columns[COLUMN_STATE], listening_state) && port > 0 && port <= UINT16_MAX)
		listening_sockets_add(sockets, number_or_zero(columns[COLUMN_INODE], UINT64_MAX),
		                      (int)port);
}

int listening_sockets_claim(struct listening_sockets *sockets, const char *target)
{
	static const char prefix[] = "socket:[";
	if (!span_starts_with(span_of(target), prefix))
		return 0;
	const char *digits = target + strlen(prefix);
	uint64_t inode = number_or_zero((struct span){digits, strcspn(digits, "]")}, UINT64_MAX);
	size_t at = position_of(sockets, inode);
	if (at == sockets->count || sockets->items[at].inode != inode)
		return 0;
	sockets->items[at].claimed = true;
	return sockets->items[at].port;
}

void listening_sockets_add_unclaimed(const struct listening_sockets *sockets,
                                     struct process_list *list)
{
	for (size_t i = 0; i < sockets->count; i++) {
		if (!sockets->items[i].claimed)
			process_list_add_port(list, (struct port_info){sockets->items[i].port, 0});
	}
}
