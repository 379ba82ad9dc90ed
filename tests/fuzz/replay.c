/* Without libFuzzer: runs a target on each file of a folder, and on seeded changes to each. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/paths.h"
#include "harness.h"
#include "support/unit.h"

enum {
	LONGEST_SEED = 1 << 20,
	VARIANTS = 12,
};

/* In memory of exactly its size, so that a sanitizer sees any read past the end. */
static void replay(struct span input, uint64_t *seed)
{
	uint8_t *bytes = xmalloc(input.length + (input.length == 0));
	memcpy(bytes, input.data, input.length);
	if (seed && input.length > 0)
		bytes[rng_below(seed, input.length)] = (uint8_t)rng_next(seed);
	LLVMFuzzerTestOneInput(bytes, input.length);
	free(bytes);
}

static void replay_file(const char *path)
{
	struct buffer contents = {0};
	struct error error;
	uint64_t seed = 1;
	fprintf(stderr, "%s\n", path);
	CHECK(file_read(path, LONGEST_SEED, &contents, &error));
	replay(buffer_span(&contents), NULL);
	for (int i = 0; i < VARIANTS; i++)
		replay(buffer_span(&contents), &seed);
	buffer_finish(&contents);
}

int main(int argc, char **argv)
{
	struct dirent **entries = NULL;
	int count = argc == 2 ? scandir(argv[1], &entries, NULL, alphasort) : 0;
	CHECK(count > 2);
	for (int i = 0; i < count; i++) {
		char *path = path_join(argv[1], entries[i]->d_name);
		if (entries[i]->d_name[0] != '.')
			replay_file(path);
		free(path);
		free(entries[i]);
	}
	free(entries);
	return EXIT_SUCCESS;
}
