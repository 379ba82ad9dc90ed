/* What a connector says on its control socket. Each part is one read; each prompt is answered. */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/paths.h"
#include "base/version.h"
#include "harness.h"
#include "loop/loop.h"
#include "remote/near/remote_connection.h"
#include "remote/service.h"

/* The other targets get a stand-in. */
__typeof__(remote_connection_await) __real_remote_connection_await;

/* Where a connection with the identity "a" and no command looks for its connector. */
static int listen_as_connector(void)
{
	static const char identity[] = DUNEMUX_VERSION "\0a";
	char key[CHECKSUM_SIZE];
	struct error error;
	digest_of((struct span){identity, sizeof(identity) - 1}, key);
	char *folder = path_runtime_directory(&error);
	char *path = xasprintf("%s/connector-%.16s", folder, key);
	int listener = service_listen(path, &error);
	free(path);
	free(folder);
	return listener;
}

static void on_connected(void *context, const struct error *error, const char *socket_path)
{
	check_outcome(NULL, error);
	CHECK(error || socket_path);
}

static void on_prompts_changed(void *prompts)
{
	const struct login_prompt *prompt = login_prompts_find(prompts, NULL);
	if (prompt)
		check_lines(span_of(prompt->text));
}

void fuzz_connector(struct span input)
{
	struct loop *loop = loop_create_manual();
	struct scope *scope = scope_create(loop_scope(loop));
	struct login_prompts prompts;
	login_prompts_init(&prompts);
	prompts.changed = input.length % 4 ? on_prompts_changed : NULL;
	prompts.context = &prompts;
	const struct remote_connection_options options = {"far", (const char *const[]){NULL}, "a",
	                                                  &prompts};
	int listener = listen_as_connector();
	__real_remote_connection_await(remote_connection_create(scope, &options), scope, true,
	                               on_connected, NULL);
	loop_settle(loop);
	int fd = accept(listener, NULL, NULL);
	CHECK(fd >= 0);
	for (struct span part; take_part(&input, &part);) {
		send(fd, part.data, part.length, MSG_NOSIGNAL | MSG_DONTWAIT);
		loop_settle(loop);
		struct login_prompt *prompt = login_prompts_find(&prompts, NULL);
		if (prompt)
			prompt->answer(prompt, part.length % 8 ? "yes" : NULL);
	}
	close(fd);
	loop_settle(loop);
	scope_destroy(scope);
	CHECK(!login_prompts_find(&prompts, NULL));
	loop_destroy(loop);
	close(listener);
}
