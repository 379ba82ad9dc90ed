#include "fixture.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void turn_loop(struct loop *loop)
{
	loop_settle(loop);
	poll(NULL, 0, 1);
}

void fill_with_noise(struct buffer *out, size_t length)
{
	uint64_t seed = length;
	char *bytes = buffer_reserve(out, length + sizeof(seed));
	for (size_t at = 0; at < length; at += sizeof(seed))
		memcpy(bytes + at, &(uint64_t){rng_next(&seed)}, sizeof(seed));
	buffer_commit(out, length);
}

void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" is not in \"%s\"", part, text);
}

int loop_fixture_start(void **state)
{
	struct loop_fixture *fixture = *state = xmalloc(sizeof(*fixture));
	*fixture =
		(struct loop_fixture){loop_create_manual(), .folder = "/tmp/dunemux-loop-XXXXXX"};
	fixture->scope = scope_create(loop_scope(fixture->loop));
	return mkdtemp(fixture->folder) ? 0 : -1;
}

int loop_fixture_end(void **state)
{
	struct loop_fixture *fixture = *state;
	loop_destroy(fixture->loop);
	buffer_finish(&fixture->received);
	int result = rmdir(fixture->folder);
	free(fixture);
	return result;
}
