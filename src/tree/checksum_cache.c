#include "tree/checksum_cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	/* Room for half a million files, in 40 MiB. */
	BUCKETS = 16 * 1024,
	SLOTS_IN_BUCKET = 32,
};

struct cache_slot {
	uint64_t name_hash; /* 0 in a free slot */
	uint64_t proof;     /* a hash of the checksum, and of all that must be unchanged */
	char checksum[CHECKSUM_SIZE - 1];
};

/* Frees `text`. */
static uint64_t hash_text(char *text)
{
	char checksum[CHECKSUM_SIZE];
	digest_of(span_of(text), checksum);
	free(text);
	checksum[2 * sizeof(uint64_t)] = '\0';
	return strtoull(checksum, NULL, 16);
}

static uint64_t prove(const struct cache_slot *slot, const struct entry *file)
{
	return hash_text(xasprintf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 " %.64s",
	                           slot->name_hash, file->stamp, file->size, file->modified_ms,
	                           slot->checksum));
}

/* Reads the slot that the file has or would get. Returns where it lies, or -1 for none. */
static off_t find_slot(struct checksum_cache cache, const struct entry *file,
                       struct cache_slot *slot)
{
	/* A file in /proc has no size, and changes without being written. */
	if (!file->stamp || file->size == 0)
		return -1;
	uint64_t hash = hash_text(xasprintf("%s/%s", cache.place, file->name));
	struct cache_slot bucket[SLOTS_IN_BUCKET] = {0};
	off_t start = (off_t)(hash % BUCKETS * sizeof(bucket));
	if (pread(cache.fd, bucket, sizeof(bucket), start) < 0)
		return -1;
	size_t index = 0;
	while (index < SLOTS_IN_BUCKET && bucket[index].name_hash &&
	       bucket[index].name_hash != hash)
		index++;
	if (index == SLOTS_IN_BUCKET)
		index = hash / BUCKETS % SLOTS_IN_BUCKET;
	*slot = bucket[index];
	slot->name_hash = hash;
	return start + (off_t)(index * sizeof(*slot));
}

bool checksum_cache_find(struct checksum_cache cache, struct entry *file)
{
	struct cache_slot slot;
	if (find_slot(cache, file, &slot) < 0 || slot.proof != prove(&slot, file))
		return false;
	memcpy(file->checksum, slot.checksum, sizeof(slot.checksum));
	return true;
}

void checksum_cache_keep(struct checksum_cache cache, const struct entry *file)
{
	struct cache_slot slot;
	off_t offset = file->checksum[0] ? find_slot(cache, file, &slot) : -1;
	if (offset < 0)
		return;
	memcpy(slot.checksum, file->checksum, sizeof(slot.checksum));
	slot.proof = prove(&slot, file);
	(void)!pwrite(cache.fd, &slot, sizeof(slot), offset);
}
