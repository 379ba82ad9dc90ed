#include "tty/intern.h"

#include <stdlib.h>

enum {
	MAX_BYTES = 8 << 20,
	/* Far more than one frame uses, or every frame would start afresh and be painted whole. */
	CROWDED_BYTES = MAX_BYTES / 2,
	ENTRY_OVERHEAD = 32,
	FIRST_SLOT_COUNT = 64,
};

void intern_finish(struct intern_table *table)
{
	strv_finish(&table->texts);
	free(table->slots);
	*table = (struct intern_table){0};
}

const char *intern_text(const struct intern_table *table, uint32_t number)
{
	return table->texts.items[number - 1];
}

static uint32_t *find_slot(const struct intern_table *table, struct span text)
{
	uint32_t hash = 2166136261U;
	for (size_t i = 0; i < text.length; i++)
		hash = (hash ^ (unsigned char)text.data[i]) * 16777619U;
	for (;; hash++) {
		uint32_t *slot = &table->slots[hash & (table->slot_count - 1)];
		if (*slot == 0 || span_equals(text, intern_text(table, *slot)))
			return slot;
	}
}

static void grow(struct intern_table *table)
{
	free(table->slots);
	table->slot_count = table->slot_count ? table->slot_count * 2 : FIRST_SLOT_COUNT;
	table->slots = xcalloc(table->slot_count, sizeof(*table->slots));
	for (uint32_t number = 1; number <= table->texts.count; number++)
		*find_slot(table, span_of(intern_text(table, number))) = number;
}

uint32_t intern(struct intern_table *table, struct span text)
{
	if (table->texts.count * 2 >= table->slot_count)
		grow(table);
	uint32_t *slot = find_slot(table, text);
	if (*slot == 0 && table->bytes < MAX_BYTES) {
		strv_pushf(&table->texts, "%.*s", (int)text.length, text.data);
		table->bytes += text.length + ENTRY_OVERHEAD;
		*slot = (uint32_t)table->texts.count;
	}
	return *slot;
}

bool intern_is_crowded(const struct intern_table *table)
{
	return table->bytes > CROWDED_BYTES;
}
