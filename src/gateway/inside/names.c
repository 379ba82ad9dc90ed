#include "gateway/inside/names.h"

#include "base/text.h"

static const uint32_t first_address = 198U << 24 | 19U << 16;

const char *name_table_find(const struct name_table *table, struct in_addr address)
{
	for (size_t i = 0; i < table->count; i++)
		if (table->items[i].address.s_addr == address.s_addr)
			return table->items[i].host;
	return NULL;
}

/* Numbers go round, so that a program which holds on to a forgotten one meets no other host. */
static struct in_addr unused_address(struct name_table *table)
{
	struct in_addr address;
	do
		address.s_addr = htonl(first_address | ++table->last_number);
	while (name_table_find(table, address));
	return address;
}

struct in_addr name_table_assign(struct name_table *table, const char *host,
                                 struct in_addr *forgotten)
{
	forgotten->s_addr = 0;
	struct known_name *oldest = table->items;
	for (struct known_name *name = table->items; name < table->items + table->count; name++) {
		if (text_equals(name->host, host)) {
			name->used = ++table->clock;
			return name->address;
		}
		if (name->used < oldest->used)
			oldest = name;
	}
	struct in_addr address = unused_address(table);
	struct known_name *name =
		table->count < NAME_LIMIT ? &table->items[table->count++] : oldest;
	*forgotten = name->address;
	xstrset(&name->host, host);
	name->address = address;
	name->used = ++table->clock;
	return address;
}
